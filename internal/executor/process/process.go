// Package process is the executor that runs a turn as a child of ralph.
package process

import (
	"context"

	"ralph/internal/project"
	"ralph/internal/provision"
	"ralph/internal/runner"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// Executor takes any agent, so it comes last.
type Executor struct {
	Env        *project.Env
	Workspaces *provision.Workspaces
}

// Name is the runner's.
func (Executor) Name() string { return "process" }

// Takes is always true.
func (Executor) Takes(string) bool { return true }

// Outlives is false: the keeper ends the turn when ralph dies.
func (Executor) Outlives() bool { return false }

// Ready finds the agent's program.
func (x Executor) Ready(agent string) error { return x.Env.AgentReady(agent) }

// Run starts the agent in the task's workspace.
func (x Executor) Run(ctx context.Context, a work.Action) work.TurnResult {
	turn, err := x.Workspaces.Here(x.Workspaces.Turn(a), a.Agent)
	if err != nil {
		return work.TurnResult{Outcome: work.CannotStart(err)}
	}
	return work.TurnResult{Outcome: provision.RunTurn(ctx, x.Env.Project, turn, x.Env.ShowFor(a))}
}

// Read runs a turn in a workspace of which nothing is kept.
func (x Executor) Read(ctx context.Context, a work.Action) (o work.Outcome, err error) {
	lease, err := x.Workspaces.Acquire(ctx, a)
	if err != nil {
		return o, err
	}
	defer lease.End(&err)
	w := a.Task.Workspace
	w.Path = lease.Path
	// The files can be read even if the setup fails.
	if _, err := lease.Prepare(ctx, workspace.Layout{Commit: w.Base, Tree: w.Tree}); err != nil {
		return o, err
	}
	turn, err := x.Workspaces.Here(x.Workspaces.Turn(a), a.Agent)
	if err != nil {
		return o, err
	}
	defer workspace.TakeOutbox(w.Path) // or the next turn here would seem to have written it
	return runner.RunTurn(ctx, turn, lease.Lock.File, x.Env.ShowFor(a)), nil
}
