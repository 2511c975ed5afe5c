package journal

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"ralph/internal/flock"
)

// Journal is an open journal.
type Journal struct {
	// Notice says that the last journal was lost or set aside, if it was.
	Notice string

	db       *database
	dir      string
	releases sync.Map // a scope → the channel of Released
}

// Open opens the journal in dir. It makes a new one if there is none, or if
// that one is damaged.
func Open(dir string) (*Journal, error) {
	if err := os.MkdirAll(filepath.Join(dir, "runs"), 0o700); err != nil {
		return nil, err
	}
	j := &Journal{dir: dir, db: &database{dir: dir}}
	// Neither switching to WAL nor setting aside waits for others, so take turns.
	lock, err := flock.Take(filepath.Join(dir, "journal.lock"), syscall.LOCK_EX)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	_, noFlag := os.Stat(filepath.Join(dir, damagedFlag))
	damaged := noFlag == nil
	if !damaged {
		err = j.db.connect()
	}
	if damaged || isDamage(err) {
		if err = j.db.setAside(); err == nil {
			err = j.db.connect()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", j.db.file(), err)
	}
	j.Notice = j.db.notice
	return j, nil
}

// Close closes the journal.
func (j *Journal) Close() error { return j.db.Close() }
