package pane

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
)

// Environ is a whole environment, keys and all. It reaches a pane through a
// FIFO, so it is never on a disk, on a screen or in a tmux command.
type Environ []byte // JSON would mangle a string that is not UTF-8

// EnvironOf packs variables in the form of os.Environ.
func EnvironOf(pairs []string) Environ { return Environ(strings.Join(pairs, "\x00")) }

// Adopt makes it this process's environment.
func (e Environ) Adopt() {
	os.Clearenv()
	for pair := range strings.SplitSeq(string(e), "\x00") {
		name, value, _ := strings.Cut(pair, "=")
		_ = os.Setenv(name, value) // it refuses only a nameless one
	}
}

// offer makes a value available to one process, until it is withdrawn.
func offer(path string, value any) (withdraw func(), err error) {
	_ = os.Remove(path) // left by a ralph that was killed
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	fifo, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	go func() { _ = json.NewEncoder(fifo).Encode(value) }() // it may be more than a pipe holds
	return func() { _, _ = os.Remove(path), fifo.Close() }, nil
}

// accept reads what is on offer. With no ralph at the other end, it fails
// rather than waits.
func accept(path string, value any) error {
	fifo, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer fifo.Close()
	if err := syscall.SetNonblock(int(fifo.Fd()), false); err != nil {
		return err
	}
	return json.NewDecoder(fifo).Decode(value)
}
