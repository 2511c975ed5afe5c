//go:build !linux

package forges

import "syscall"

func unprivileged() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
