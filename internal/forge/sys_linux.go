package forge

import "syscall"

// endsWithRalph keeps a gh from writing after a crash, when the next run has already looked.
func endsWithRalph() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
