package journal

import (
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// NewsFolder has a file event after each append, and when a scope is taken.
// The database's own files will not do: they change before a commit can be read.
func (j *Journal) NewsFolder() string { return filepath.Join(j.dir, "runs") }

func (o *Owner) announce() {
	now := time.Now()
	_ = os.Chtimes(filepath.Join(o.journal.dir, runFile(o.scope, ".lock")), now, now) // only onlookers would miss it
}

// Released returns a channel that is closed once no live process owns the scope.
func (j *Journal) Released(scope string) <-chan struct{} {
	released := make(chan struct{})
	if earlier, waiting := j.releases.LoadOrStore(scope, released); waiting { // one wait serves all, since none can be cut short
		return earlier.(chan struct{})
	}
	go func() {
		defer close(released)
		defer j.releases.Delete(scope)
		if lock, err := j.lockFile(runFile(scope, ".lock"), syscall.LOCK_SH); err == nil {
			_ = lock.Close()
		}
	}()
	return released
}
