package flock

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestALockEndsAtCloseThoughItsFileHasACopy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	held := func() bool {
		f, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		return Held(f, syscall.LOCK_EX)
	}
	lock, err := Take(path, syscall.LOCK_SH)
	if err != nil {
		t.Fatal(err)
	}
	inherited, err := syscall.Dup(int(lock.Fd())) // as a child has, between fork and exec
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Close(inherited) }()

	if !held() {
		t.Error("it is not held before Close")
	}
	if err := lock.Close(); err != nil || held() {
		t.Errorf("it is held after Close, which gave %v", err)
	}
}
