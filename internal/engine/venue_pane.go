package engine

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/pane"
	"ralph/internal/proc"
	"ralph/internal/runner"
)

func (p *Project) panesDir(s scope) string {
	return filepath.Join(p.Repo.StateDir(), "panes", s.slug())
}

func (p *Project) paneOf(s scope, task string) pane.Pane {
	return pane.Pane{Dir: filepath.Join(p.panesDir(s), "task-"+task)}
}

func (p *Project) paneLog(s scope, task string) string { return p.logPath(s, "pane-"+task, commandLog) }

// openPane gives a task its window, in a session that the scope has to itself.
func (p *Project) openPane(ctx context.Context, s scope, cfg config.Config, task string, desk core.Desk) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	spec := pane.Spec{
		Session: "ralph-" + unsafeInName().ReplaceAllString(filepath.Base(p.pool.Dir), "-") + "-" + s.slug(), Name: task,
		Workspace: desk.Path, Log: p.paneLog(s, task), Ralph: self, Shims: map[string][]string{"ralph": {self}},
		Env: []string{"RALPH_TASK=" + task, "RALPH_SLOT=" + strconv.Itoa(p.pool.Slot(desk.Path))},
	}
	names := agent.Builtins()
	for name := range cfg.Agents {
		names = append(names, filepath.Base(name))
	}
	for _, name := range names {
		spec.Shims[name] = []string{self, "-C", p.Repo.Checkout, "turn", "hand", "--plan", p.path(s.name()), "--", task, name}
	}
	return p.paneOf(s, task).Open(ctx, spec)
}

// closeStrayPanes closes the panes of items that have no workspace.
func (p *Project) closeStrayPanes(s scope, state *core.State) {
	entries, _ := os.ReadDir(p.panesDir(s)) // most scopes never had a pane
	for _, entry := range entries {
		if task, ok := strings.CutPrefix(entry.Name(), "task-"); ok {
			if it := state.Items[task]; it == nil || it.Desk == nil && !it.Occupied {
				_ = p.paneOf(s, task).Close()
			}
		}
	}
}

// presence returns the events that bring the state in line with where people are.
func (p *Project) presence(s scope, state *core.State) (events []core.Event) {
	entries, _ := os.ReadDir(p.panesDir(s))
	known := make(map[string]bool, len(entries))
	for _, entry := range entries {
		known[strings.TrimPrefix(entry.Name(), "task-")] = true
	}
	census := pane.Census{}
	for it := range state.Active() {
		known[it.ID] = known[it.ID] || it.Occupied
	}
	for id, possible := range known {
		it := state.Items[id]
		// While ralph is using a pane, its shell is busy with no person in it.
		if !possible || it == nil || it.Step == core.StepTurn || it.Step == core.StepOpen {
			continue
		}
		if there := p.paneOf(s, id).Held(census); there != it.Occupied {
			events = append(events, core.Presence{On: core.On{Task: id}, There: there})
		}
	}
	return events
}

// turnInPane has the task's pane run a turn, or picks up one that it is running.
func (r *Run) turnInPane(ctx context.Context, j job, turn runner.Turn, emit func(agent.Event)) core.Outcome {
	window := r.paneOf(r.scope, j.Task)
	if !j.pickedUp {
		order := pane.Order{Turn: turn, Environ: pane.EnvironOf(os.Environ()), Checkout: r.Repo.Checkout, Scope: string(r.scope), Task: j.Task}
		if err := window.Dispatch(ctx, order); err != nil && ctx.Err() == nil {
			return core.Outcome{Ending: core.Errored, Error: err.Error()}
		}
	}
	following, stopFollowing := context.WithCancel(context.Background())
	followed := make(chan struct{})
	go func() {
		defer close(followed)
		_ = runner.ReadLog(context.Background(), turn.Log, func() bool { return following.Err() == nil }, func(e runner.Entry) {
			if e.Kind != "" {
				emit(e.Event)
			}
		})
	}()
	ran := window.Await(ctx, j.ID, turn.Started)
	stopFollowing()
	<-followed

	outcome, found, err := r.journal.Outcome(string(r.scope), j.Task, j.ID)
	if found {
		return outcome
	}
	proc.Sweep(j.ID)
	if !ran || ctx.Err() != nil {
		return core.Outcome{Ending: core.Interrupted}
	}
	return core.Outcome{Ending: core.Errored, Error: errors.Join(errPaneKilled, err).Error()}
}

var errPaneKilled = errors.New("its tmux pane was killed")

// RunInPane is the process that a pane's shell starts for a turn. It needs no
// build to be running once it has its order.
func RunInPane(id string, begin func(task, turn string), show func(agent.Event)) (core.Outcome, error) {
	dir := os.Getenv(pane.Variable)
	if dir == "" {
		return core.Outcome{}, errors.New("ralph types this command itself, in a task's pane; to start a turn, use: ralph turn send")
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
		return core.Outcome{}, err
	}
	defer held.Close()
	order.Environ.Adopt()
	p, err := Open(order.Checkout)
	if err != nil {
		return core.Outcome{}, err
	}
	defer p.Close()

	begin(order.Task, order.Turn.ID)
	outcome := p.runTurn(ctx, order.Turn, show)
	if outcome.Ending == core.Interrupted && errors.Is(context.Cause(ctx), errPaneKilled) {
		outcome.Ending, outcome.Error = core.Errored, errPaneKilled.Error()
	}
	return outcome, p.journal.PutOutcome(order.Scope, order.Task, order.Turn.ID, outcome)
}
