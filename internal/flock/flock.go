// Package flock takes locks that the kernel drops when their last holder dies,
// so that none is ever stale.
package flock

import (
	"errors"
	"os"
	"syscall"
)

// Take makes the file if need be and locks it, until it is closed. How is as
// for flock(2).
func Take(path string, how int) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = syscall.Flock(int(f.Fd()), how)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
