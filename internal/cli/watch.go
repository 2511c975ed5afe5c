package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"ralph/internal/app"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/tui"
)

func (a *invocation) watch() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch [PLAN]",
		Short: "Watch and steer a build in the terminal",
		Long: `Show the current or last build: its graph, progress and cost, and a task's log,
diff and checks. Single keys approve, reject, send a turn, attach, retry, switch
the mode and stop; ? lists them. Leaving with q does nothing to the build.`,
		Args: takes(0, 1),
	}
	a.withReading(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !tui.Fits(a.out) {
			return usagef("watch needs a terminal; without one, use: ralph viz --watch, or: ralph status")
		}
		open := func() (*status.View, error) { return a.view(optional(args)) }
		view, err := open()
		if err == nil {
			_, err = view.Status()
		}
		if err != nil {
			return err
		}
		ctx, stop := a.signals.catch(cmd.Context())
		ctx, leave := context.WithCancel(ctx)
		defer leave()
		go func() {
			<-stop
			leave()
		}()
		a.signals.leaveSoon(ctx)
		switch err := tui.New(tui.Options{Out: a.out, View: view, Open: open, Lend: a.signals.lent.Store, Abort: ctx}).Run(ctx); {
		case errors.Is(err, tui.ErrInterrupted):
			return exitError{code: 128 + int(syscall.SIGINT)}
		case err != nil, ctx.Err() != nil:
			return exitError{exitFailed, err} // Main gives it any signal's code
		}
		return nil
	}
	return cmd
}

// curtain is a build's lines with the dashboard in front of them. Once that has
// gone, the notices that it had are printed, and the lines go on.
type curtain struct {
	lines io.Writer

	mu        sync.Mutex
	dashboard *tui.Dashboard // nil once it has gone
	notices   []func()       // each prints one
}

func (c *curtain) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dashboard != nil {
		return len(p), nil
	}
	return c.lines.Write(p)
}

// divert reports whether the dashboard has taken a notice.
func (c *curtain) divert(words string, later func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dashboard != nil {
		c.dashboard.Notice(words)
		c.notices = append(c.notices, later)
	}
	return c.dashboard != nil
}

func (c *curtain) lift() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, later := range c.notices {
		later()
	}
	c.dashboard, c.notices = nil, nil
}

// showDashboard puts the dashboard in front of a run's lines, from when the run
// has begun until the person leaves it or done is called.
func (a *invocation) showDashboard(abort context.Context, run *app.Run, lines *render.Stream) (_ *progress, done func()) {
	dashboard := tui.New(tui.Options{
		Out: a.out, View: a.project.Of(run.Scope()), Lend: a.signals.lent.Store, Abort: abort,
		Interrupt: func() { _ = syscall.Kill(os.Getpid(), syscall.SIGINT) }, // raw mode has kept the terminal from it
	})
	for _, words := range append([]string{a.project.Journal.Notice, a.foreword}, run.Warnings...) { // printed, and about to be covered
		if words != "" {
			dashboard.Notice(words)
		}
	}
	c := &curtain{lines: lines, dashboard: dashboard}
	p := newProgress(lines.Through(c), run.Wait)
	p.divert = func(task, words string) bool {
		label := p.label(task)
		return c.divert(strings.TrimPrefix(task+": "+words, ": "), func() { lines.HangStyled(label, render.Dim, render.Yellow, words) })
	}

	ctx, end := context.WithCancel(context.Background())
	began := make(chan struct{})
	run.Began = func() { close(began) }
	var showing sync.WaitGroup
	showing.Go(func() {
		defer c.lift()
		select {
		case <-began:
		case <-ctx.Done():
			return
		}
		if err := dashboard.Run(ctx); err != nil && ctx.Err() == nil {
			p.Notice("the dashboard failed, and the build goes on without it: " + err.Error())
		} else if ctx.Err() == nil {
			p.Notice("The build goes on, in lines. For the dashboard, from another shell: ralph watch")
		}
	})
	return p, func() {
		end()
		showing.Wait()
	}
}
