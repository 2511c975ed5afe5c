// Package flock takes locks that the kernel drops when their last holder dies,
// so that none is ever stale.
package flock

import (
	"context"
	"errors"
	"os"
	"syscall"
)

// Lock is a locked file.
type Lock struct{ *os.File }

// Take makes the file if need be and locks it, until it is closed. How is as
// for flock(2).
func Take(path string, how int) (*Lock, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if errors.Is(err, os.ErrPermission) { // a ralph in the sandbox can still read, in turn with the others
		f, err = os.Open(path)
	}
	if err != nil {
		return nil, err
	}
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = syscall.Flock(int(f.Fd()), how)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &Lock{f}, nil
}

// Close unlocks first, since every child that is just being started has a copy
// of the file, which would keep the lock for a moment longer.
func (l *Lock) Close() error {
	return errors.Join(syscall.Flock(int(l.Fd()), syscall.LOCK_UN), l.File.Close())
}

// Held reports whether someone's lock keeps out one of this kind. It closes f.
func Held(f *os.File, how int) bool {
	probe := Lock{f}
	defer probe.Close()
	return errors.Is(syscall.Flock(int(f.Fd()), how|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// Await is Take that gives up when ctx ends.
func Await(ctx context.Context, path string, how int) (*Lock, error) {
	type result struct {
		lock *Lock
		err  error
	}
	taken := make(chan result)
	go func() {
		lock, err := Take(path, how)
		select {
		case taken <- result{lock, err}:
		case <-ctx.Done():
			if err == nil {
				_ = lock.Close()
			}
		}
	}()
	select {
	case r := <-taken:
		return r.lock, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
