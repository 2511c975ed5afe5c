package git

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
)

// batch keeps a git command running that answers one request after another. A
// new process costs about thirty times what an answer does.
type batch struct {
	shell shell
	args  []string
	file  *os.File // if set, the command has it as descriptor 3

	mu     sync.Mutex
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr bytes.Buffer
}

func (s shell) batch(args ...string) *batch { return &batch{shell: s, args: args} }

// ask sends a request that is safe to repeat, and has read take the whole answer.
func (b *batch) ask(request string, read func(*bufio.Reader) error) error {
	return patiently(func() error { return b.askOnce(request, read) })
}

// askOnce is ask that does not wait for another git to get out of the way.
func (b *batch) askOnce(request string, read func(*bufio.Reader) error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	wasRunning := b.cmd != nil
	err := b.exchange(request, read)
	if err != nil && wasRunning { // someone may have killed it while it waited
		err = b.exchange(request, read)
	}
	return err
}

// tell sends a request that follows from the last, and so is not for a new process.
func (b *batch) tell(request string, read func(*bufio.Reader) error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cmd == nil {
		return &Error{b.args[0], -1, "it was ended in mid-request"}
	}
	return b.exchange(request, read)
}

// until reads an answer whose last line is known.
func until(last string) func(*bufio.Reader) error {
	return func(out *bufio.Reader) error {
		for {
			if line, err := out.ReadString('\n'); err != nil || line == last+"\n" {
				return err
			}
		}
	}
}

func (b *batch) exchange(request string, read func(*bufio.Reader) error) error {
	if err := b.start(); err != nil {
		return err
	}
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
func (b *batch) warm() {
	b.mu.Lock()
	go func() {
		defer b.mu.Unlock()
		_ = b.start()
	}()
}

func (b *batch) start() error {
	if b.cmd != nil {
		return nil
	}
	b.stderr.Reset()
	cmd := b.shell.command(b.args...)
	cmd.Stderr, cmd.ExtraFiles = &b.stderr, []*os.File{b.file}
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	b.cmd, b.in, b.out = cmd, in, bufio.NewReader(out)
	return nil
}

func (b *batch) stop() error {
	if b.cmd == nil {
		return nil
	}
	defer func() { b.cmd = nil }()
	_ = b.in.Close()
	_, _ = io.Copy(io.Discard, b.out)
	return explain(b.cmd.Wait(), b.args[0], &b.stderr)
}

// restart has the next request go to a new process.
func (b *batch) restart() {
	b.mu.Lock()
	defer b.mu.Unlock()
	_ = b.stop()
}

// close ends the command. How it ends no longer matters: each request has had its answer.
func (b *batch) close() {
	b.restart()
	_ = b.file.Close()
}
