package engine

import (
	"fmt"
	"syscall"
)

// diskReserve is the free space below which a disk counts as full.
const diskReserve = 16 << 20

// roomOnDisk fails if a disk that a run writes to is full. A turn or a check
// that fails there says nothing about the work, so its result is not recorded.
func (p *Project) roomOnDisk() error {
	for _, dir := range []string{p.Repo.Common, p.Repo.Checkout, p.pool.Dir} {
		var disk syscall.Statfs_t
		// Some virtual file systems report no size at all.
		if syscall.Statfs(dir, &disk) == nil && disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < diskReserve {
			return fmt.Errorf("the disk that holds %s is full (under %d MB free); make room, for instance with: ralph clean", dir, diskReserve>>20)
		}
	}
	return nil
}
