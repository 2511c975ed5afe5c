package engine

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
)

// The free space that a run needs.
const (
	diskToStart = 100 << 20
	diskToGoOn  = 16 << 20
)

// freeDisk returns the bytes free for workspaces or for git, whichever is less,
// with an error if that is less than needed.
func (p *Project) freeDisk(needed uint64) (uint64, error) {
	least := ^uint64(0)
	for _, dir := range []string{p.pool.Dir, p.Repo.Common} {
		var disk syscall.Statfs_t
		for syscall.Statfs(dir, &disk) != nil && strings.Count(dir, "/") > 1 {
			dir = filepath.Dir(dir)
		}
		if disk.Blocks == 0 { // the file system does not say
			continue
		}
		free := disk.Bavail * uint64(disk.Bsize)
		if free < needed {
			return free, fmt.Errorf("only %d MB of disk is free at %s, and ralph needs %d MB.\nFree some; `ralph clean` removes idle workspaces", free>>20, dir, diskToStart>>20)
		}
		least = min(least, free)
	}
	return least, nil
}
