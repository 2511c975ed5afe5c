package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// Batch keeps a git command running that answers one request after another. A
// new process costs about thirty times what an answer does.
type Batch struct {
	how  Cmd
	args []string
	file *os.File // if set, the command has it as descriptor 3
	// packs, if set, is the folder of the repository's packs. Git goes on trusting a pack that gc has
	// deleted, and does not store again what was in it. So a change there is the end of a process.
	packs string

	mu      sync.Mutex
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	stderr  bytes.Buffer
	asked   int       // of this process
	packsAt time.Time // their last change before it started
}

// mostRequests bounds what one process is asked. Git keeps each tree that it has parsed until it ends, so a
// reader would grow by the width of the repository with every task.
const mostRequests = 500

// NewBatch prepares a command, which starts at the first request.
func NewBatch(c Cmd, args ...string) *Batch { return &Batch{how: c, args: args} }

// Ask sends a request that is safe to repeat, and has read take the whole answer.
func (b *Batch) Ask(request string, read func(*bufio.Reader) error) error {
	return Patiently(func() error { return b.AskOnce(request, read) })
}

// AskOnce is Ask that does not wait for another git to get out of the way.
func (b *Batch) AskOnce(request string, read func(*bufio.Reader) error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.asked >= mostRequests || !b.packsChanged().Equal(b.packsAt) {
		_ = b.stop() // each request has had its answer
	}
	wasRunning := b.cmd != nil
	err := b.exchange(request, read)
	if err != nil && wasRunning { // someone may have killed it while it waited
		err = b.exchange(request, read)
	}
	return err
}

func (b *Batch) packsChanged() (at time.Time) {
	if info, err := os.Stat(b.packs); err == nil {
		at = info.ModTime()
	}
	return at
}

// Tell sends a request that follows from the last, and so is not for a new process.
func (b *Batch) Tell(request string, read func(*bufio.Reader) error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cmd == nil {
		return &Error{b.args[0], -1, "it was ended in mid-request"}
	}
	return b.exchange(request, read)
}

// Until reads an answer whose last line is known.
func Until(last string) func(*bufio.Reader) error {
	return func(out *bufio.Reader) error {
		for {
			if line, err := out.ReadString('\n'); err != nil || line == last+"\n" {
				return err
			}
		}
	}
}

func (b *Batch) exchange(request string, read func(*bufio.Reader) error) error {
	if err := b.start(); err != nil {
		return err
	}
	b.asked++
	_, err := io.WriteString(b.in, request)
	if err == nil {
		err = read(b.out)
	}
	if err != nil {
		return cmp.Or(b.stop(), error(&Error{b.args[0], -1, err.Error()}))
	}
	return nil
}

// warm starts the command while the caller goes on. A fault shows at the first request.
func (b *Batch) warm() {
	b.mu.Lock()
	go func() {
		defer b.mu.Unlock()
		_ = b.start()
	}()
}

func (b *Batch) start() error {
	if b.cmd != nil {
		return nil
	}
	b.stderr.Reset()
	b.packsAt = b.packsChanged()
	cmd := b.how.command(context.Background(), b.args...)
	cmd.Stderr, cmd.ExtraFiles = &b.stderr, []*os.File{b.file}
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	b.cmd, b.in, b.out, b.asked = cmd, in, bufio.NewReader(out), 0
	return nil
}

func (b *Batch) stop() error {
	if b.cmd == nil {
		return nil
	}
	defer func() { b.cmd = nil }()
	_ = b.in.Close()
	_, _ = io.Copy(io.Discard, b.out)
	return explain(b.cmd.Wait(), b.args[0], &b.stderr)
}

// Restart has the next request go to a new process.
func (b *Batch) Restart() {
	b.mu.Lock()
	defer b.mu.Unlock()
	_ = b.stop()
}

// Close ends the command. How it ends no longer matters: each request has had its answer.
func (b *Batch) Close() {
	b.Restart()
	_ = b.file.Close()
}
