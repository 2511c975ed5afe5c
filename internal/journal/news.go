package journal

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// NewsFolder has a file event after each append, and when a scope is taken.
// The database's own files will not do: they change before a commit can be read.
func (j *Journal) NewsFolder() string { return filepath.Join(j.dir, "runs") }

func (o *Owner) announce() {
	now := time.Now()
	_ = os.Chtimes(filepath.Join(o.journal.dir, runFile(o.scope, ".lock")), now, now) // only onlookers would miss it
}

// AwaitRelease returns once no live process owns the scope, or some seconds
// after ctx has ended.
func (j *Journal) AwaitRelease(ctx context.Context, scope string) {
	const patience = 5000 // ms
	for ctx.Err() == nil {
		fd, err := unix.Open(filepath.Join(j.dir, runFile(scope, ".bell")), unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		if err != nil {
			return
		}
		// A FIFO that has lost its reader is in error, which ends a poll for no event.
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd)}}, patience)
		_ = unix.Close(fd)
		time.Sleep(10 * time.Millisecond) // lest a system that will not wait on a FIFO spin
	}
}
