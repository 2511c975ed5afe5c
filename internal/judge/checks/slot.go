package checks

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"ralph/internal/flock"
)

// Two checks can fail each other, as when both bind one port. So each check of
// the repository, whichever ralph runs it, holds a lock: shared as a rule, and
// exclusive if it must run alone.

// checkSlot is a check's hold on that lock.
type checkSlot struct {
	lock       *flock.Lock
	mark       string // written to the lock's file, until a later check writes its own
	overlapped bool
}

// admit waits until a check may start.
func admit(ctx context.Context, dir string, alone bool) (*checkSlot, error) {
	// One that waits to be alone holds up those behind it, or it might wait for ever.
	queue, err := flock.Await(ctx, filepath.Join(dir, "checks-queue.lock"), syscall.LOCK_EX)
	if err != nil {
		return nil, err
	}
	defer queue.Close()
	file, how := filepath.Join(dir, "checks.lock"), syscall.LOCK_EX
	slot := &checkSlot{mark: rand.Text()}
	if !alone {
		probe, err := os.Open(file)
		slot.overlapped = err == nil && flock.Held(probe, syscall.LOCK_EX)
		how = syscall.LOCK_SH
	}
	if slot.lock, err = flock.Await(ctx, file, how); err != nil {
		return nil, err
	}
	if _, err := slot.lock.WriteAt([]byte(slot.mark), 0); err != nil {
		return nil, errors.Join(err, slot.lock.Close())
	}
	return slot, nil
}

// leave reports whether any other check ran at the same time.
func (s *checkSlot) leave() (overlapped bool) {
	defer s.lock.Close()
	last := make([]byte, len(s.mark))
	_, _ = s.lock.ReadAt(last, 0)
	return s.overlapped || string(last) != s.mark
}
