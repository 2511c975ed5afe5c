package disk

import "golang.org/x/sys/unix"

func reflink(from, to string) bool { return unix.Clonefile(from, to, unix.CLONE_NOFOLLOW) == nil }
