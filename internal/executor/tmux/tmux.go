// Package tmux is the executor that runs a turn in its task's pane, where a
// person can follow it and it outlives ralph.
package tmux

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/pane"
	"ralph/internal/proc"
	"ralph/internal/project"
	"ralph/internal/provision"
	"ralph/internal/runner"
	"ralph/internal/work"
)

// Executor takes every agent, if the runner is tmux.
type Executor struct {
	Env        *project.Env
	Workspaces *provision.Workspaces
}

// Name is the runner's.
func (Executor) Name() string { return config.Tmux }

// Takes goes by the runner.
func (x Executor) Takes(string) bool { return x.Env.Runner == config.Tmux }

// Outlives is true.
func (Executor) Outlives() bool { return true }

// Ready finds the agent's program.
func (x Executor) Ready(agent string) error { return x.Env.AgentReady(agent) }

// Run has the pane's shell run the turn, or picks up one that it is running.
func (x Executor) Run(ctx context.Context, a work.Action) work.TurnResult {
	env := x.Env
	window := env.Panes(env.Scope).Of(a.Task.ID)
	turn, err := x.Workspaces.Here(x.Workspaces.Turn(a), a.Agent)
	switch {
	case a.Resumed:
	case err != nil:
		return work.TurnResult{Outcome: work.CannotStart(err)}
	case !window.Free(): // a person who sends a turn from the pane itself is keeping its shell busy
		return work.TurnResult{Outcome: provision.RunTurn(ctx, env.Project, turn, env.ShowFor(a))}
	default:
		order := pane.Order{
			Turn: turn, Environ: pane.EnvironOf(os.Environ()),
			Checkout: env.Repo.Checkout, Scope: string(env.Scope), Task: a.Task.ID,
		}
		if err := window.Dispatch(ctx, order); err != nil && ctx.Err() == nil {
			return work.TurnResult{Outcome: work.Outcome{Ending: work.Errored, Error: err.Error()}}
		}
	}
	return work.TurnResult{Outcome: x.follow(ctx, a, window, turn)}
}

func (x Executor) follow(ctx context.Context, a work.Action, window pane.Pane, turn runner.Turn) work.Outcome {
	var over atomic.Bool
	var following sync.WaitGroup
	following.Go(func() {
		_ = runner.ReadLog(context.Background(), turn.Log, func() bool { return !over.Load() }, func(e runner.Entry) {
			if e.Kind != "" {
				x.Env.Show(a.Task.ID, e.Event)
			}
		})
	})
	ran := window.Await(ctx, a.ID, turn.Started)
	over.Store(true)
	following.Wait()

	outcome, found, err := x.Env.Journal.Outcome(string(x.Env.Scope), a.Task.ID, a.ID)
	if found {
		return outcome
	}
	if proc.Sweep(a.ID); !ran || ctx.Err() != nil {
		return work.Outcome{Ending: work.Interrupted}
	}
	return work.Outcome{Ending: work.Errored, Error: errors.Join(errPaneKilled, err).Error()}
}

var errPaneKilled = errors.New("its tmux pane was killed")

// RunInPane is the process that a pane's shell starts for a turn. It needs no
// build to be running once it has its order.
func RunInPane(id string, begin func(task, turn string), show func(agent.Event)) (work.Outcome, error) {
	dir := os.Getenv(pane.Variable)
	if dir == "" {
		return work.Outcome{}, errors.New("ralph types this command itself, in a task's pane; " +
			"to start a turn, use: ralph turn send")
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTSTP, syscall.SIGPIPE) // suspended, it could enforce no timeout
	go func() {
		if <-signals == syscall.SIGHUP {
			cancel(errPaneKilled)
		}
		cancel(nil)
	}()

	order, held, err := pane.Pane{Dir: dir}.Take(id)
	if err != nil {
		return work.Outcome{}, err
	}
	defer held.Close()
	order.Environ.Adopt()
	p, err := project.Open(order.Checkout)
	if err != nil {
		return work.Outcome{}, err
	}
	defer p.Close()

	begin(order.Task, order.Turn.ID)
	outcome := provision.RunTurn(ctx, p, order.Turn, show)
	if outcome.Ending == work.Interrupted && errors.Is(context.Cause(ctx), errPaneKilled) {
		outcome.Ending, outcome.Error = work.Errored, errPaneKilled.Error()
	}
	return outcome, p.Journal.PutOutcome(order.Scope, order.Task, order.Turn.ID, outcome)
}
