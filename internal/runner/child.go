package runner

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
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

func (c chunk) writeTo(stdout, stderr io.Writer) {
	if c.stderr {
		_, _ = stderr.Write(c.data)
	} else {
		_, _ = stdout.Write(c.data)
	}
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
		if turn, ok := strings.CutPrefix(entry, proc.TurnVariable+"="); ok {
			spec.Turn = turn
		}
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
	return spec
}

// startChild runs a program. With no input, all its output counts as stdout.
func startChild(spec proc.Spec, input <-chan []byte) (*child, error) {
	mask.Learn(spec.Env)
	process, pipes, err := proc.StartPiped(spec, input != nil)
	if err != nil {
		return nil, err
	}
	c := &child{Process: process, output: make(chan chunk)}

	var pumps sync.WaitGroup
	dead := make(chan struct{})
	pumps.Go(func() { c.read(pipes.Out, false) })
	if input != nil {
		pumps.Go(func() { c.read(pipes.Err, true) })
		pumps.Go(func() { feed(pipes.In, input, dead) })
	}
	go func() {
		c.exit, c.err = c.Wait()
		close(dead)
		for _, pipe := range []*os.File{pipes.In, pipes.Out, pipes.Err} {
			_ = pipe.SetDeadline(time.Now().Add(drainLimit))
		}
		pumps.Wait()
		pipes.Close()
		close(c.output)
	}()
	return c, nil
}

func (c *child) read(pipe *os.File, stderr bool) {
	// The listener has one buffer while the other fills.
	buf, lent := make([]byte, chunkSize), make([]byte, chunkSize)
	var garbage collector
	for last := false; !last; {
		n, err := pipe.Read(buf)
		last = err != nil
		if errors.Is(err, os.ErrDeadlineExceeded) {
			// If it was the listener that was slow, the pipe still holds output.
			n = proc.ReadWaiting(pipe, buf)
		}
		if n > 0 {
			c.output <- chunk{data: buf[:n], stderr: stderr}
			buf, lent = lent, buf
			garbage.add(n)
		}
	}
}

// A collector counts output, which is garbage as soon as it is logged. A flood
// outruns Go's own collector, so the reader stops now and then to collect. It
// does so sooner at first, while the heap holds what starting up has left.
type collector struct{ read, total, limit uint64 }

func (c *collector) add(n int) {
	c.read += uint64(n)
	c.total += uint64(n)
	if c.read < max(min(c.total/4, 512<<10), chunkSize, c.limit) {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	c.limit = live[0].Value.Uint64() / 8 // a large heap costs more to collect
	if c.read >= c.limit {
		runtime.GC()
		c.read = 0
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
