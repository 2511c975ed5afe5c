package clash

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"ralph/internal/flock"
)

// Two commands can fail each other, as when both bind one port. So each command of the repository,
// whichever ralph runs it, holds a lock: shared as a rule, and exclusive if it must run alone.

// Group names a lock.
type Group string

// Setup has its own, or an agent would wait for its workspace while a check runs alone.
const (
	ChecksAndHooks Group = "checks"
	Setup          Group = "setup"
)

// Slot is a command's hold on that lock.
type Slot struct {
	lock       *flock.Lock
	mark       string // written to the lock's file, until a later command writes its own
	overlapped bool
}

// Admit waits until a command may start.
func Admit(ctx context.Context, dir string, group Group, alone bool) (*Slot, error) {
	name := filepath.Join(dir, string(group))
	// One that waits to be alone holds up those behind it, or it might wait for ever.
	queue, err := flock.Await(ctx, name+"-queue.lock", syscall.LOCK_EX)
	if err != nil {
		return nil, err
	}
	defer queue.Close()
	file, how := name+".lock", syscall.LOCK_EX
	slot := &Slot{mark: rand.Text()}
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

// Leave reports whether any other of its group ran at the same time.
func (s *Slot) Leave() (overlapped bool) {
	defer s.lock.Close()
	last := make([]byte, len(s.mark))
	_, _ = s.lock.ReadAt(last, 0)
	return s.overlapped || string(last) != s.mark
}
