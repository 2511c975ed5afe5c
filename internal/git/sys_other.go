//go:build !linux

package git

import "syscall"

// dieWithParent cannot be had here; an orphaned git finishes its one short job.
func dieWithParent(*syscall.SysProcAttr) {}
