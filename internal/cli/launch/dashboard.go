package launch

import (
	"context"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/cli/show"
	"ralph/internal/render"
	"ralph/internal/tui"
)

// coveredLines drops a build's lines while the dashboard shows. Once that has
// gone, the notices that it had are printed, and the lines go on.
type coveredLines struct {
	lines io.Writer

	mu        sync.Mutex
	dashboard *tui.Dashboard // nil once it has gone
	notices   []func()       // each prints one
}

func (c *coveredLines) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dashboard != nil {
		return len(p), nil
	}
	return c.lines.Write(p)
}

// divert reports whether the dashboard has taken a notice.
func (c *coveredLines) divert(words string, later func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dashboard != nil {
		c.dashboard.Notice(words)
		c.notices = append(c.notices, later)
	}
	return c.dashboard != nil
}

func (c *coveredLines) uncover() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, later := range c.notices {
		later()
	}
	c.dashboard, c.notices = nil, nil
}

// showDashboard puts the dashboard in front of a run's lines, from when the run
// has begun until the person leaves it or done is called.
func showDashboard(
	abort context.Context, inv *command.Invocation, run *app.Run, lines *render.Stream, foreword string,
) (_ *show.Progress, done func()) {
	dashboard := tui.New(tui.Options{
		Out: inv.Out, View: inv.Project.Of(run.Scope()), Lend: inv.Signals.Lend, Abort: abort,
		Interrupt: func() { _ = syscall.Kill(os.Getpid(), syscall.SIGINT) }, // raw mode has kept the terminal from it
	})
	// These have been printed, and are about to be covered.
	for _, words := range append([]string{inv.Project.Journal.Notice, foreword}, run.Warnings...) {
		if words != "" {
			dashboard.Notice(words)
		}
	}
	c := &coveredLines{lines: lines, dashboard: dashboard}
	p := show.NewProgress(lines.Through(c), run.Wait)
	p.Divert = func(task, label, words string) bool {
		later := func() { lines.HangStyled(label, render.Dim, render.Yellow, words) }
		return c.divert(strings.TrimPrefix(task+": "+words, ": "), later)
	}

	ctx, end := context.WithCancel(context.Background())
	began := make(chan struct{})
	run.Began = func() { close(began) }
	var showing sync.WaitGroup
	showing.Go(func() {
		defer c.uncover()
		select {
		case <-began:
		case <-ctx.Done():
			return
		}
		switch err := dashboard.Run(ctx); {
		case ctx.Err() != nil: // the run is over
		case err != nil:
			p.Notice("the dashboard failed, and the build goes on without it: " + err.Error())
		default:
			p.Notice("The build goes on, in lines. For the dashboard, from another shell: ralph watch")
		}
	})
	return p, func() {
		end()
		showing.Wait()
	}
}
