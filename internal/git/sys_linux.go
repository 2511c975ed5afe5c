package git

import "syscall"

// dieWithParent uses SIGTERM, on which git removes its lock files.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGTERM }
