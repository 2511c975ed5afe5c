package pane

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"ralph/internal/mask"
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
	mask.Learn(os.Environ())
}

// offer makes a value available to one process, until it is withdrawn. The file
// at path names the FIFO, which the repository's file system may be unable to hold.
func offer(path string, value any) (withdraw func(), err error) {
	_ = os.Remove(path) // left by a ralph that was killed
	dir, err := os.MkdirTemp("", "ralph-pane-")
	if err != nil {
		return nil, err
	}
	name := filepath.Join(dir, "fifo")
	var fifo *os.File
	withdraw = func() { _, _, _ = os.Remove(path), os.RemoveAll(dir), fifo.Close() }
	if err = errors.Join(syscall.Mkfifo(name, 0o600), os.WriteFile(path, []byte(name), 0o600)); err == nil {
		fifo, err = os.OpenFile(name, os.O_RDWR, 0)
	}
	if err != nil {
		withdraw()
		return nil, fmt.Errorf("cannot make a FIFO in %s; set TMPDIR to a folder that can hold one: %w", os.TempDir(), err)
	}
	go func() { _ = json.NewEncoder(fifo).Encode(value) }() // it may be more than a pipe holds
	return withdraw, nil
}

// accept reads what is on offer. With no ralph at the other end, it fails
// rather than waits.
func accept(path string, value any) error {
	name, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	fifo, err := os.OpenFile(string(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer fifo.Close()
	if err := syscall.SetNonblock(int(fifo.Fd()), false); err != nil {
		return err
	}
	return json.NewDecoder(fifo).Decode(value)
}
