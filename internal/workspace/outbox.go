package workspace

import (
	"io"
	"os"
	"path/filepath"
	"syscall"

	"ralph/internal/mask"
	"ralph/internal/text"
)

// Outbox is the file, at the top of a workspace, through which an agent talks back.
const Outbox = ".ralph-outbox"

// outboxSize bounds what one turn can say.
const outboxSize = 64 << 10

// TakeOutbox reads and removes a workspace's outbox, and returns it masked.
func TakeOutbox(dir string) string {
	path := filepath.Join(dir, Outbox)
	defer func() { _ = os.Remove(path) }()
	// An agent could leave a link or a FIFO here.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, outboxSize))
	said, _ := text.Decode(data)
	return mask.Output(said)
}
