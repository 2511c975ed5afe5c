// Package runner runs turns and commands as child processes, each under a
// keeper, with time limits and a bounded log. All that they print comes out masked.
package runner

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"ralph/internal/agent"
	"ralph/internal/mask"
	"ralph/internal/proc"
)

const (
	chunkSize = 64 << 10 // what a pipe holds

	// drainLimit bounds the wait for a pipe that is held open by a process out
	// of the keeper's reach.
	drainLimit = 500 * time.Millisecond
)

// A chunk is a piece of a child's output, valid until the next is received.
type chunk struct {
	data   []byte
	stderr bool
}

// A child is a running program. Its output must be read to the end.
type child struct {
	*proc.Process
	output chan chunk // closed when the program and all its descendants are dead
	exit   proc.Exit  // valid from then on
	err    error      // likewise; set if it could not start
}

// specFor describes a program that runs in dir, with additions to the environment.
// An entry with no "=" removes a variable instead.
func specFor(id, dir string, argv, env []string, hold *os.File) proc.Spec {
	spec := proc.Spec{Argv: argv, Dir: dir, Turn: id, Hold: hold, Env: agent.Environ()}
	for _, entry := range env {
		if strings.Contains(entry, "=") {
			spec.Env = append(spec.Env, entry)
		} else {
			spec.Env = slices.DeleteFunc(spec.Env, func(old string) bool { return strings.HasPrefix(old, entry+"=") })
		}
	}
	if dir != "" {
		pwd, _ := filepath.Abs(dir)
		spec.Env = append(spec.Env, "PWD="+pwd)
	}
	for _, entry := range env {
		if turn, ok := strings.CutPrefix(entry, proc.TurnVariable+"="); ok {
			spec.Turn = turn
		}
	}
	return spec
}

// startChild runs a program. With no input, stdin is the null device and stderr
// shares the pipe of stdout, which keeps the two in order.
func startChild(spec proc.Spec, input <-chan []byte) (*child, error) {
	mask.Learn(spec.Env)
	var pipes pipeSet
	var stdin, stderr *os.File
	stdout := pipes.from(&spec.Stdout)
	spec.Stderr = spec.Stdout
	if input != nil {
		stdin, stderr = pipes.to(&spec.Stdin), pipes.from(&spec.Stderr)
	}
	defer closeAll(pipes.theirs)

	c := &child{output: make(chan chunk)}
	err := pipes.err
	if err == nil {
		c.Process, err = proc.Start(spec)
	}
	if err != nil {
		closeAll(pipes.ours)
		return nil, err
	}

	var pumps sync.WaitGroup
	dead := make(chan struct{})
	pumps.Go(func() { c.read(stdout, false) })
	if input != nil {
		pumps.Go(func() { c.read(stderr, true) })
		pumps.Go(func() { feed(stdin, input, dead) })
	}
	go func() {
		c.exit, c.err = c.Wait()
		close(dead)
		for _, pipe := range pipes.ours {
			_ = pipe.SetDeadline(time.Now().Add(drainLimit))
		}
		pumps.Wait()
		closeAll(pipes.ours)
		close(c.output)
	}()
	return c, nil
}

func (c *child) read(pipe *os.File, stderr bool) {
	// The listener has one buffer while the other fills.
	buf, lent := make([]byte, chunkSize), make([]byte, chunkSize)
	for last := false; !last; {
		n, err := pipe.Read(buf)
		last = err != nil
		if errors.Is(err, os.ErrDeadlineExceeded) {
			// If it was the listener that was slow, the pipe still holds output.
			_ = pipe.SetDeadline(time.Now().Add(drainLimit / 10))
			n, _ = pipe.Read(buf)
		}
		if n > 0 {
			c.output <- chunk{data: buf[:n], stderr: stderr}
			buf, lent = lent, buf
		}
	}
}

func feed(stdin *os.File, input <-chan []byte, dead <-chan struct{}) {
	defer stdin.Close()
	for {
		select {
		case data, open := <-input:
			if !open {
				return
			}
			_, _ = stdin.Write(data) // an agent need not read its prompt
		case <-dead:
			return
		}
	}
}

// A pipeSet makes pipes, and remembers their ends and any error.
type pipeSet struct {
	ours, theirs []*os.File
	err          error
}

// from makes a pipe that the child writes to through *end.
func (s *pipeSet) from(end **os.File) *os.File {
	r, w, err := os.Pipe()
	*end = w
	s.ours, s.theirs, s.err = append(s.ours, r), append(s.theirs, w), errors.Join(s.err, err)
	return r
}

// to makes a pipe that the child reads from through *end.
func (s *pipeSet) to(end **os.File) *os.File {
	r, w, err := os.Pipe()
	*end = r
	s.ours, s.theirs, s.err = append(s.ours, w), append(s.theirs, r), errors.Join(s.err, err)
	return w
}

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
