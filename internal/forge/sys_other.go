//go:build !linux

package forge

import "syscall"

// endsWithRalph has no means outside Linux.
func endsWithRalph() *syscall.SysProcAttr { return nil }
