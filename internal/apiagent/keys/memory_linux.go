package keys

import "golang.org/x/sys/unix"

// hideMemory stops the user's other processes from tracing this one or reading its memory.
func hideMemory() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
