package journal

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"ralph/internal/flock"
)

// Owner is the one process that may append to a scope. The kernel ends the
// ownership when that process dies, so there is no stale lock to clear.
type Owner struct {
	journal *Journal
	scope   string
	lock    *flock.Lock
	bell    *os.File
	rung    chan struct{}
	insert  *sql.Stmt
}

// Holder describes a scope's owner to those who find it taken.
type Holder struct {
	PID   int  `json:"pid"`
	Build bool `json:"build"` // false: a short command that is worth waiting for
}

func (h *Holder) Error() string { return fmt.Sprintf("process %d has it", h.PID) }

func runFile(scope, suffix string) string {
	return filepath.Join("runs", fmt.Sprintf("%.8x%s", sha256.Sum256([]byte(scope)), suffix))
}

// Own takes a scope. If another process has it, the error is a *Holder.
func (j *Journal) Own(scope string, build bool) (*Owner, error) {
	name := runFile(scope, ".lock")
	lock, err := j.lockFile(name, syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		holder := &Holder{} // stays empty while the owner is coming or going
		if data, err := os.ReadFile(filepath.Join(j.dir, name)); err == nil && j.Owned(scope) {
			_ = json.Unmarshal(data, holder)
		}
		return nil, holder
	}
	if err != nil {
		return nil, err
	}
	o := &Owner{journal: j, scope: scope, lock: lock, rung: make(chan struct{}, 1)}
	if o.insert, err = j.db.Prepare(insertEvent); err != nil {
		return nil, errors.Join(j.noting(err), lock.Close())
	}
	if err := o.moveIn(Holder{os.Getpid(), build}); err != nil {
		return nil, errors.Join(err, o.insert.Close(), lock.Close())
	}
	go o.listen()
	return o, nil
}

func (o *Owner) moveIn(h Holder) error {
	if err := errors.Join(o.lock.Truncate(0), json.NewEncoder(o.lock).Encode(h)); err != nil {
		return err
	}
	// What the last owner left unanswered is sent again, if its sender still cares.
	if _, err := o.journal.db.Exec("DELETE FROM intents WHERE scope = ? AND reply IS NULL", o.scope); err != nil {
		return o.journal.noting(err)
	}
	fifo := filepath.Join(o.journal.dir, runFile(o.scope, ".bell"))
	err := syscall.Mkfifo(fifo, 0o666)
	if err == nil || errors.Is(err, fs.ErrExist) {
		o.bell, err = os.OpenFile(fifo, os.O_RDWR, 0)
	}
	return err
}

func (o *Owner) listen() {
	buf := make([]byte, 512)
	for {
		if _, err := o.bell.Read(buf); err != nil {
			return
		}
		select {
		case o.rung <- struct{}{}:
		default:
		}
	}
}

// Rung receives when another process wants the owner's attention.
func (o *Owner) Rung() <-chan struct{} { return o.rung }

// Close gives the scope up.
func (o *Owner) Close() error {
	// Where a FIFO cannot be polled, only a write ends the listener's read.
	o.journal.Ring(o.scope)
	return errors.Join(o.insert.Close(), o.bell.Close(), o.lock.Close())
}

// Owned reports whether a live process owns the scope. It does not touch the
// lock, so asking never makes a would-be owner fail.
func (j *Journal) Owned(scope string) bool { return j.reach(scope, nil) }

// Ring wakes the scope's owner, and reports whether there is one.
func (j *Journal) Ring(scope string) bool { return j.reach(scope, []byte{1}) }

func (j *Journal) reach(scope string, message []byte) bool {
	// Opening a FIFO like this fails unless some process has it open to read.
	fd, err := syscall.Open(filepath.Join(j.dir, runFile(scope, ".bell")), syscall.O_WRONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	if message != nil {
		_, _ = syscall.Write(fd, message) // a full FIFO has rung already
	}
	return syscall.Close(fd) == nil
}
