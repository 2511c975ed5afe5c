package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"ralph/internal/proc"
	"ralph/internal/text"
)

// Program is the companion that speaks to Temporal.
const Program = "ralph-fleet"

// Hello is the first line that a bridge writes.
type Hello struct {
	Protocol int     `json:"protocol"`
	Server   string  `json:"server,omitempty"`
	Workers  []Offer `json:"workers"` // heard from lately; null if the server does not say
	Error    string  `json:"error,omitempty"`
}

// Op is what a build asks of its bridge.
type Op string

// The ops. Start and Attach are answered with News until the job ends.
const (
	Start  Op = "start"
	Attach Op = "attach" // to a job that an earlier build started
	Cancel Op = "cancel" // end it, and save its work
	Drop   Op = "drop"   // end it; nobody waits for the result
)

// Request is a line to a bridge.
type Request struct {
	Op  Op  `json:"op"`
	Job Job `json:"job"`
}

// News is a line from a bridge: how a job stands. Each replaces the one before.
type News struct {
	Job      string    `json:"job"`
	Progress *Progress `json:"progress,omitempty"`
	Unplaced bool      `json:"unplaced,omitempty"` // it has waited for a worker for a while
	Trouble  string    `json:"trouble,omitempty"`  // Temporal cannot be reached; the bridge keeps trying
	Stranded bool      `json:"stranded,omitempty"` // so the job cannot be cancelled
	Result   *Result   `json:"result,omitempty"`
	Gone     bool      `json:"gone,omitempty"` // Temporal has no such job, or ended it with no result
}

// Bridge is a ralph-fleet process that serves one build, over its stdio.
type Bridge struct {
	Hello

	process *proc.Process
	pipes   proc.Pipes
	dead    chan struct{}
	err     error // why, once dead is closed

	listeners sync.Map // by job, a chan News
}

func findProgram() (string, error) {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), Program)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(Program)
	if err != nil {
		return "", fmt.Errorf(
			"runner = \"temporal\" needs the program %s, which is neither beside ralph nor on the PATH.\n"+
				"It comes with ralph's releases, and `go install ./cmd/...` builds it from the source", Program)
	}
	return path, nil
}

// Connect starts a bridge to the named fleet, under a keeper, and returns once
// it has reached Temporal.
func Connect(ctx context.Context, queue string) (*Bridge, error) {
	path, err := findProgram()
	if err != nil {
		return nil, err
	}
	spec := proc.Spec{Argv: []string{path, "bridge", "--queue=" + queue}, Env: os.Environ()}
	b := &Bridge{dead: make(chan struct{})}
	if b.process, b.pipes, err = proc.StartPiped(spec, true); err != nil {
		return nil, err
	}
	greeted := make(chan Hello, 1)
	go b.listen(path, greeted)

	defer context.AfterFunc(ctx, b.process.Stop)()
	switch hello, ok := <-greeted; {
	case !ok:
		<-b.dead
		err = cmp.Or(ctx.Err(), b.err)
	case hello.Protocol != Protocol:
		err = fmt.Errorf("%s speaks protocol %d and this ralph speaks %d; install both from one release",
			path, hello.Protocol, Protocol)
	case hello.Error != "":
		err = errors.New(text.Clean(hello.Error))
	default:
		b.Hello = hello
		return b, nil
	}
	b.Close()
	return nil, err
}

func (b *Bridge) listen(path string, greeted chan<- Hello) {
	defer close(b.dead)
	defer b.pipes.Close()
	stderrTail := proc.Tail{Limit: 2 << 10}
	var reading sync.WaitGroup
	reading.Go(func() { _, _ = b.pipes.Err.WriteTo(&stderrTail) })

	lines := json.NewDecoder(b.pipes.Out)
	var hello Hello
	err := lines.Decode(&hello)
	if err == nil {
		greeted <- hello
	}
	close(greeted)
	for err == nil {
		var news News
		if err = lines.Decode(&news); err == nil {
			b.pass(news)
		}
	}
	b.process.Stop()
	exit, err := b.process.Wait()
	reading.Wait()
	ended := fmt.Sprintf("%s has ended (%s)\n%s", path, exit, text.Clean(string(stderrTail.Bytes())))
	b.err = cmp.Or(err, errors.New(strings.TrimSpace(ended)))
}

// pass never waits for a listener: newer news takes the place of what it has not read.
func (b *Bridge) pass(news News) {
	stored, _ := b.listeners.Load(news.Job)
	listener, followed := stored.(chan News)
	if !followed {
		return
	}
	select {
	case <-listener:
	default:
	}
	listener <- news
}

// Send asks, and does not wait. Follow reports a bridge that has died.
func (b *Bridge) Send(op Op, job Job) {
	_ = json.NewEncoder(b.pipes.In).Encode(Request{op, job}) // one write, which os.File does not interleave
}

// Follow starts a job or attaches to it, and returns its last news. When ctx ends
// it sends the other op, Cancel or Drop, and only after Cancel goes on waiting.
func (b *Bridge) Follow(ctx context.Context, job Job, begin, end Op, hear func(News)) (News, error) {
	listener := make(chan News, 1)
	b.listeners.Store(job.ID, listener)
	defer b.listeners.Delete(job.ID)

	b.Send(begin, job)
	for cancelled := ctx.Done(); ; {
		select {
		case news := <-listener:
			if news.Stranded {
				return news, errors.New(news.Trouble)
			} else if news.Gone || news.Result != nil {
				return news, nil
			}
			hear(news)
		case <-cancelled:
			cancelled = nil
			if b.Send(end, job); end == Drop {
				return News{}, ctx.Err()
			}
		case <-b.dead:
			return News{}, b.err
		}
	}
}

// Close ends the bridge, once it has had a moment to pass on its last requests.
// Jobs go on without it.
func (b *Bridge) Close() {
	_ = b.pipes.In.Close()
	defer time.AfterFunc(3*time.Second, b.process.Stop).Stop()
	<-b.dead
}
