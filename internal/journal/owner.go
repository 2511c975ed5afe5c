package journal

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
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
	insert  *sql.Stmt
}

// Holder describes a scope's owner to those who find it taken.
type Holder struct {
	PID   int  `json:"pid"`
	Build bool `json:"build"` // false: a short command that is worth waiting for
}

func (h *Holder) Error() string { return fmt.Sprintf("process %d has it", h.PID) }

const lockSuffix, wakeSuffix = ".lock", ".wake"

func (j *Journal) runFile(scope, suffix string) string {
	return filepath.Join(j.NewsFolder(), fmt.Sprintf("%.8x%s", sha256.Sum256([]byte(scope)), suffix))
}

// Own takes a scope. If another process has it, the error is a *Holder.
func (j *Journal) Own(scope string, build bool) (*Owner, error) {
	name := j.runFile(scope, lockSuffix)
	lock, err := flock.Take(name, syscall.LOCK_EX|syscall.LOCK_NB)
	for errors.Is(err, syscall.EWOULDBLOCK) && !j.Owned(scope) { // someone was only asking
		lock, err = flock.Take(name, syscall.LOCK_EX|syscall.LOCK_NB)
	}
	if errors.Is(err, syscall.EWOULDBLOCK) {
		holder := &Holder{} // stays empty while the owner is coming or going
		if data, err := os.ReadFile(name); err == nil {
			_ = json.Unmarshal(data, holder)
		}
		return nil, holder
	}
	if err != nil {
		return nil, err
	}
	o := &Owner{journal: j, scope: scope, lock: lock}
	if o.insert, err = j.db.Prepare(insertEvent); err != nil {
		return nil, errors.Join(j.db.noting(err), lock.Close())
	}
	if err := o.begin(Holder{os.Getpid(), build}); err != nil {
		return nil, errors.Join(err, o.insert.Close(), lock.Close())
	}
	return o, nil
}

func (o *Owner) begin(h Holder) error {
	if err := errors.Join(o.lock.Truncate(0), json.NewEncoder(o.lock).Encode(h)); err != nil {
		return err
	}
	// What the last owner left unanswered is sent again, if its sender still cares.
	if _, err := o.journal.db.Exec("DELETE FROM intents WHERE scope = ? AND reply IS NULL", o.scope); err != nil {
		return o.journal.db.noting(err)
	}
	return os.WriteFile(o.WakeFile(), []byte{0}, 0o600)
}

// WakeFile is written to when another process wants the owner's attention.
func (o *Owner) WakeFile() string { return o.journal.runFile(o.scope, wakeSuffix) }

// EndBuild makes the owner one that is worth waiting for, as a short command is.
func (o *Owner) EndBuild() error { return o.lock.Truncate(0) }

// Close gives the scope up.
func (o *Owner) Close() error {
	return errors.Join(o.insert.Close(), o.lock.Truncate(0), o.lock.Close())
}

// Owned reports whether a live process owns the scope.
func (j *Journal) Owned(scope string) bool {
	lock, err := os.Open(j.runFile(scope, lockSuffix))
	return err == nil && flock.Held(lock, syscall.LOCK_SH)
}

// NewsFolder has a file event after each append, and when a scope is taken.
// The database's own files will not do: they change before a commit can be read.
func (j *Journal) NewsFolder() string { return filepath.Join(j.dir, "runs") }

// Released returns a channel that is closed once no live process owns the scope.
func (j *Journal) Released(scope string) <-chan struct{} {
	released := make(chan struct{})
	// One wait serves all, since none can be cut short.
	if earlier, waiting := j.releases.LoadOrStore(scope, released); waiting {
		return earlier.(chan struct{})
	}
	go func() {
		defer close(released)
		defer j.releases.Delete(scope)
		if lock, err := flock.Take(j.runFile(scope, lockSuffix), syscall.LOCK_SH); err == nil {
			_ = lock.Close()
		}
	}()
	return released
}
