package pane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"ralph/internal/flock"
	"ralph/internal/runner"
	"ralph/internal/text"
)

// Order is a turn, as it is handed to the process that runs it in the pane.
type Order struct {
	Turn    runner.Turn
	Environ Environ

	Checkout, Scope, Task string // where the outcome is recorded
}

var unsafeInShell = text.Regexp(`[^A-Za-z0-9._-]`)

// token is a turn's id as it is typed.
func token(id string) string { return unsafeInShell().ReplaceAllString(id, "_") }

func (p Pane) orderFile(id string) string { return p.file(token(id) + ".order") }

// turnFile is locked by the process that runs the turn. It holds that process's
// id once it has its order, and then a second line once the agent has started.
func (p Pane) turnFile(id string) string { return p.file(token(id) + ".turn") }

func (p Pane) turnLines(id string) []string {
	data, _ := os.ReadFile(p.turnFile(id)) // not there until the turn is
	return strings.Fields(string(data))
}

// Dispatch types the command for a turn at the pane's prompt, and returns when
// the turn has been taken up. Nothing but the turn's id meets the shell.
func (p Pane) Dispatch(ctx context.Context, o Order) error {
	id, w := o.Turn.ID, p.window()
	withdraw, err := offer(p.orderFile(id), o)
	if err != nil {
		return err
	}
	defer withdraw()

	// Someone may have left it scrolled back, or with a key sequence or a line half typed.
	if _, err := tmux(w.Socket, "copy-mode", "-q", "-t", w.Pane, ";",
		"send-keys", "-t", w.Pane, "C-g", "C-e", "C-u", ";",
		"send-keys", "-t", w.Pane, "-l", " ralph turn run "+token(id), ";",
		"send-keys", "-t", w.Pane, "Enter"); err != nil {
		return err
	}
	taken := func() bool { return len(p.turnLines(id)) > 0 }
	await(ctx, 30*time.Second, func() bool { return taken() || !alive(w.PID) })
	if !taken() {
		return errors.New("its pane did not take the turn up")
	}
	return nil
}

func alive(pid string) bool {
	n, err := strconv.Atoi(pid)
	return err == nil && syscall.Kill(n, 0) == nil
}

// Await returns when a turn's process has ended, and reports whether there ever
// was one. It serves a turn that another ralph dispatched too. Ending ctx ends
// the turn.
func (p Pane) Await(ctx context.Context, id string, started func()) (ran bool) {
	running, end := context.WithCancel(context.Background())
	go func() {
		defer end()
		if f, err := flock.Take(p.turnFile(id), syscall.LOCK_SH); err == nil {
			_ = f.Close()
		}
	}()
	over := func() bool { return running.Err() != nil }
	await(ctx, time.Minute, func() bool { return len(p.turnLines(id)) > 1 || over() })
	started()
	select {
	case <-running.Done():
	case <-ctx.Done():
		// The lock is still held, so the id is still that process's.
		await(context.Background(), time.Minute, func() bool { return len(p.turnLines(id)) > 0 || over() })
		if lines := p.turnLines(id); len(lines) > 0 && !over() {
			if pid, err := strconv.Atoi(lines[0]); err == nil {
				_ = syscall.Kill(pid, syscall.SIGTERM)
			}
		}
		<-running.Done()
	}
	// Until the prompt is back, the shell would pass for one that a person is using.
	back := func() bool { return p.idle() || !alive(p.window().PID) }
	if !await(context.Background(), 2*time.Second, back) { // a run that is ending waits no longer
		await(ctx, promptLimit, back)
	}
	return len(p.turnLines(id)) > 0
}

// Take is the pane's side of Dispatch. It returns the order, whose Started is
// set, and a file to keep open for as long as the turn lasts.
func (p Pane) Take(id string) (o Order, held *flock.Lock, err error) {
	if held, err = flock.Take(p.turnFile(id), syscall.LOCK_EX); err != nil {
		return o, nil, err
	}
	if accept(p.orderFile(id), &o) != nil {
		err = fmt.Errorf("no build is waiting for turn %s; to start one, use: ralph turn send", id)
		return o, nil, errors.Join(err, held.Close())
	}
	o.Turn.Started = func() { fmt.Fprintln(held, "started") }
	_, err = fmt.Fprintln(held, os.Getpid())
	return o, held, err
}
