package delegate

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"ralph/internal/proc"
)

// Bridge runs another orchestrator, which asks on its stdout and listens on its
// stdin, and puts its requests to the operator as files.
type Bridge struct {
	Folder  Folder
	Timeout time.Duration
	Dir     string // where the program runs
	Stdout  io.Writer
	Stderr  *os.File
	Signals <-chan os.Signal // to pass on
	Notice  func(string)
}

// Run returns how the program ended. Requests that are then open are withdrawn.
func (b Bridge) Run(ctx context.Context, argv []string) (syscall.WaitStatus, error) {
	attendance, err := b.Folder.Attend()
	if err != nil {
		return 0, err
	}
	defer attendance.Close()

	cmd := exec.Command(argv[0], argv[1:]...)
	stdin, stdinErr := cmd.StdinPipe()
	stdout, theirs, stdoutErr := os.Pipe()
	if err := errors.Join(stdinErr, stdoutErr); err != nil {
		return 0, err
	}
	defer stdout.Close()
	// In a group of its own it gets a Ctrl-C once, from here, and not twice.
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = b.Dir, theirs, b.Stderr, &syscall.SysProcAttr{Setpgid: true}
	if err := errors.Join(cmd.Start(), theirs.Close()); err != nil {
		return 0, fmt.Errorf("cannot run %s: %w", argv[0], err)
	}

	running, exited := context.WithCancel(ctx)
	go func() {
		defer exited()
		_ = cmd.Wait() // its status is read below
	}()
	go b.forwardSignals(running, cmd.Process.Pid)
	var relays sync.WaitGroup
	lines := &lineFilter{out: b.Stdout, take: func(line []byte) bool {
		request, ok := parseRequest(line)
		if ok {
			relays.Go(func() { _, _ = stdin.Write(b.relay(running, request)) }) // it may have stopped listening
		}
		return ok
	}}
	if lines.drain(running, stdout) != nil {
		_ = stdout.Close() // nobody reads, and the program should know, as in any pipeline
	}
	<-running.Done()
	relays.Wait()
	status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus)
	return status, nil
}

func (b Bridge) forwardSignals(running context.Context, group int) {
	for {
		select {
		case sig := <-b.Signals:
			_ = syscall.Kill(-group, sig.(syscall.Signal))
		case <-running.Done():
			return
		}
	}
}

// foreignRequest is a request line, whose fields may be of any JSON type.
type foreignRequest map[string]json.RawMessage

func parseRequest(line []byte) (request foreignRequest, ok bool) {
	err := json.Unmarshal(line, &request)
	return request, err == nil && textOf(request["type"]) == typeRequest
}

// relay returns the line that answers a request.
func (b Bridge) relay(ctx context.Context, request foreignRequest) []byte {
	q := Question{
		ID:        IDOf(rand.Text()), // the program's own id need be neither unique nor safe in a file's name
		Agent:     textOf(request["agent"]),
		Task:      textOf(request["task_id"]),
		Prompt:    textOf(request["prompt"]),
		Workspace: textOf(request["workspace"]),
	}
	if !filepath.IsAbs(q.Workspace) {
		q.Workspace = filepath.Join(b.Dir, q.Workspace)
	}
	answer, err := b.ask(ctx, q)
	if err != nil {
		answer.Error = err.Error()
	}
	if answer.Error != "" && ctx.Err() == nil {
		b.Notice(cmp.Or(q.Task, q.ID) + ": " + answer.Error)
	}
	id := request["request_id"]
	if id == nil {
		id = Said(q.ID).Result
	}
	return encode(struct {
		Type string          `json:"type"`
		ID   json.RawMessage `json:"request_id"`
		Answer
	}{typeResponse, id, answer}, "")
}

func (b Bridge) ask(ctx context.Context, q Question) (Answer, error) {
	if q.Prompt == "" {
		return Answer{}, errors.New("the request has no prompt")
	}
	pending, err := b.Folder.Post(q)
	if err != nil {
		return Answer{}, err
	}
	defer pending.Remove()
	b.Notice("waiting for the operator to answer " + pending.File())
	ctx, cancel := Within(ctx, b.Timeout)
	defer cancel()
	return pending.Await(ctx)
}

// A lineFilter passes a program's output on unchanged, less the lines that take wants.
// It holds back only a line that could be a JSON object, so that a prompt or a
// progress bar shows at once.
type lineFilter struct {
	out  io.Writer
	take func(line []byte) bool

	held    []byte
	passing bool // the start of this line has gone out
}

// lingerFor is how long a pipe may be silent after its program has exited. A
// process that the program left behind may hold it open for ever.
var lingerFor = 200 * time.Millisecond

// drain filters the pipe to its end, and returns any error in passing it on.
func (f *lineFilter) drain(running context.Context, pipe *os.File) error {
	wait := lingerFor
	linger := func() { _ = pipe.SetReadDeadline(time.Now().Add(wait)) }
	defer context.AfterFunc(running, linger)()
	for buffer := make([]byte, 64<<10); ; {
		if running.Err() != nil {
			linger()
		}
		n, ended := pipe.Read(buffer)
		if errors.Is(ended, os.ErrDeadlineExceeded) {
			if n = proc.ReadWaiting(pipe, buffer); n > 0 {
				ended = nil
			}
		}
		for piece := range bytes.Lines(buffer[:n]) {
			if err := f.add(piece); err != nil {
				return err
			}
		}
		if ended != nil {
			return f.release(true)
		}
	}
}

// add takes a line, or a part of one.
func (f *lineFilter) add(piece []byte) error {
	f.held = append(f.held, piece...)
	whole, start := bytes.HasSuffix(piece, []byte("\n")), bytes.TrimLeft(f.held, " \t")
	if whole || f.passing || len(f.held) > maxMessage || len(start) > 0 && start[0] != '{' {
		return f.release(whole)
	}
	return nil
}

func (f *lineFilter) release(whole bool) (err error) {
	if f.passing || !whole || !f.take(f.held) {
		_, err = f.out.Write(f.held)
	}
	f.held, f.passing = f.held[:0], !whole
	return err
}
