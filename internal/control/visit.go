package control

import (
	"context"
	"errors"
	"fmt"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/pane"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/work"
)

// reserve keeps ralph's hands off a task until release is called, and lays its
// workspace out.
func (c Control) reserve(ctx context.Context, id string) (t work.Task, release func(), err error) {
	if _, err := c.Task(id); err != nil {
		return t, nil, err
	}
	visitor, err := c.Panes(c.Scope).Of(id).Visit()
	if err != nil {
		return t, nil, err
	}
	release = func() { _ = visitor.Close() }
	driven, err := c.Drive(ctx, nil, core.Visit{On: core.On{Task: id}}, showNothing)
	if err == nil && driven.Record.Workspace == nil {
		err = fmt.Errorf("%s has no workspace: %s", id, driven.Task.Reason)
	}
	if err != nil {
		release()
	}
	return driven.Record, release, err
}

// handBack saves what a person has done in a task's workspace, unless they
// still hold it or its agent is at work.
func (c Control) handBack(ctx context.Context, id string) error {
	state, err := c.Now()
	if err != nil {
		return err
	}
	if t := state.Tasks[id]; t.Occupied || t.Workspace == nil || t.Doing() == work.StepTurn {
		return nil
	}
	_, err = c.Drive(context.WithoutCancel(ctx), nil, core.Presence{On: core.On{Task: id}}, showNothing)
	return err
}

// Attach puts the terminal on a task's pane: with no id, that of a running task.
// It returns the task's id once the person has left, or "" if it has only
// switched their tmux client there.
func (c Control) Attach(ctx context.Context, id string) (left string, err error) {
	state, err := c.Now()
	if err != nil {
		return "", err
	}
	if id == "" {
		if id = busiestPane(c.Panes(c.Scope), state.State); id == "" {
			return "", errors.New("no task has a pane open; name one: ralph attach TASK")
		}
	}
	release, err := c.readyPane(ctx, state, id)
	if err != nil {
		return "", err
	}
	// From then on their client holds the task, for just as long as it is on that window.
	switched, err := c.Panes(c.Scope).Of(id).Enter(ctx, release)
	if release(); switched {
		return "", nil
	}
	return id, errors.Join(err, c.handBack(ctx, id))
}

// readyPane sees that a task has a pane, which stays until release is called.
func (c Control) readyPane(ctx context.Context, state *status.Now, id string) (release func(), err error) {
	if _, err := state.Find(id); err != nil {
		return nil, err
	}
	cfg, err := c.LoadConfig(project.FlagsOf(state.State).Config)
	if err != nil {
		return nil, err
	}
	window := c.Panes(c.Scope).Of(id)
	if cfg.Runner != config.Tmux && !window.Exists() {
		return nil, fmt.Errorf("%s has no pane, since runner is %q and not \"tmux\".\n"+
			"To watch it: ralph logs %[1]s -f\nTo talk with its agent between turns: ralph attach %[1]s --chat", id, cfg.Runner)
	}
	if err := errors.Join(pane.Available(), c.RefuseInTurn()); err != nil {
		return nil, err
	}
	t, release, err := c.reserve(ctx, id)
	if err != nil {
		if window.Exists() { // a task that has a turn running, or is done, can still be looked at
			return func() {}, nil
		}
		return nil, err
	}
	if err := c.Panes(c.Scope).Open(ctx, cfg, id, t.Workspace.Path); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func busiestPane(panes project.Panes, state *core.State) (id string) {
	for _, other := range state.Order {
		t := state.Tasks[other]
		busier := id == "" || t.Doing() == work.StepTurn && state.Tasks[id].Doing() != work.StepTurn
		if t.Workspace != nil && busier && panes.Of(other).Exists() {
			id = other
		}
	}
	return id
}
