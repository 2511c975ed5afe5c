package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// damagedFlag marks a journal for the next Open to set aside. Checking every
// page at every start would take longer the more history there is.
const damagedFlag = "journal.damaged"

const whatIsLost = "Ticks, commits and the work under refs/ralph/ are safe; attempts and costs count from zero."

func isDamage(err error) bool {
	failed, ok := errors.AsType[*sqlite.Error](err)
	return ok && (failed.Code()&0xff == codes.SQLITE_CORRUPT || failed.Code() == codes.SQLITE_NOTADB)
}

// noting passes an error on, and flags the journal if it shows damage.
func (d *database) noting(err error) error {
	if !isDamage(err) || os.WriteFile(filepath.Join(d.dir, damagedFlag), nil, 0o600) != nil {
		return err
	}
	return fmt.Errorf("%w\nThe journal is damaged. Run the same command again, which sets it aside and carries on", err)
}

func (d *database) flagged() bool {
	_, err := os.Stat(filepath.Join(d.dir, damagedFlag))
	return err == nil
}

// setAside moves the journal's files to a name of their own.
func (d *database) setAside() error {
	aside := filepath.Join(d.dir, time.Now().Format("journal-damaged-20060102-150405.000.db"))
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(d.file()+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	d.notice = "the journal was damaged, and is set aside as " + aside + ". " + whatIsLost
	return os.RemoveAll(filepath.Join(d.dir, damagedFlag))
}

// noticeLoss says so if a new journal is not the repository's first.
func (d *database) noticeLoss() {
	if runs, _ := os.ReadDir(filepath.Join(d.dir, "runs")); len(runs) > 0 && d.notice == "" {
		d.notice = "the journal was lost, so a new one is started. " + whatIsLost
	}
}
