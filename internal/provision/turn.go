package provision

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"ralph/internal/agent"
	"ralph/internal/project"
	"ralph/internal/runner"
	"ralph/internal/sandbox"
	"ralph/internal/toolchain"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// startDelay is how long an agent's program is given to show that it has
// started, before a switch to interactive mode is confirmed.
const startDelay = 100 * time.Millisecond

// Environment is what an agent, a check or a setup command is told.
func (ws *Workspaces) Environment(a work.Action, dir, base string) []string {
	removed := ws.Sandbox().Removed(a.Agent != "" && a.Kind != work.StepOpen)
	env := slices.Concat(removed, toolchain.PnpmStoreEnv(dir), ws.python.Env(dir), toolchain.UnsharedEnv)
	if a.Def.Writes != "" {
		env = append(env, "RALPH_PLAN="+a.Def.Writes) // in the planning of a goal, the file to write
	}
	return append(env,
		"GIT_CEILING_DIRECTORIES="+ws.env.Pool.Dir,             // with its .git gone, git would look further up
		"RALPH_TASK="+a.Task.OwnID(),                           // the task's id
		"RALPH_TRY="+cmp.Or(a.Task.TryNumber(), "1"),           // which of the task's tries it is, from 1
		"RALPH_ATTEMPT="+strconv.Itoa(max(1, a.Task.Attempts)), // the attempt, from 1
		"RALPH_TURN="+a.ID,                                     // an id that no other turn has
		"RALPH_BASE="+base,                                     // the commit that the work builds on
		"RALPH_SLOT="+strconv.Itoa(ws.env.Pool.Slot(dir)),      // a small number that no other running task has
		"RALPH_KIND="+a.Def.Kind,                               // build, review, plan, calibrate or chat
		"RALPH_OUTBOX="+filepath.Join(dir, workspace.Outbox),   // the file in which an agent talks back
		project.RepoVariable+"="+ws.env.Repo.Common,            // the repository's git directory
	)
}

// Sandbox returns the run's rules for confining programs.
func (ws *Workspaces) Sandbox() sandbox.Rules {
	env := ws.env
	rules := sandbox.Rules{
		Config: env.Config, Shared: env.Shared, Checkout: env.Repo.Checkout, Stores: []string{env.Repo.Common, env.Pool.Dir},
		Forge: env.Flags.PullRequest,
	}
	if env.Repo.Config().HasLogin() { // FETCH_HEAD and the reflogs leave it out
		rules.Logins = []string{filepath.Join(env.Repo.Common, "config")}
	}
	return rules
}

// Turn describes an action's turn in its task's workspace, for any executor.
func (ws *Workspaces) Turn(a work.Action) runner.Turn {
	env, w := ws.env, a.Task.Workspace
	request := agent.Request{
		Prompt: a.Prompt, Permissions: env.Config.Permissions, ReadOnly: a.Task.ReadOnly, Budget: a.Budget, Model: a.Model,
	}
	if last := a.Task.Turn; last != nil && last.Agent == a.Agent && !a.Def.Round {
		request.Session, request.Spent, request.MovedFrom = last.Session, last.Spent, last.MovedFrom
	}
	return runner.Turn{
		ID: a.ID, Dir: w.Path, Log: env.OwnLogs().Turn(a.ID), Env: ws.Environment(a, w.Path, w.Base),
		Request: request, Timeout: env.Config.TurnTimeout, Idle: env.Config.IdleTimeout,
		Started:  func() { time.AfterFunc(startDelay, func() { a.Report(work.Started{}) }) },
		Measured: func(w work.Windows) { a.Report(w) },
	}
}

// Here gives a turn its agent's program on this machine, and its sandbox if the run has one.
func (ws *Workspaces) Here(turn runner.Turn, agentName string) (_ runner.Turn, err error) {
	if turn.Agent, err = ws.env.OwnAgents().Ready(agentName); err != nil {
		return turn, err
	}
	turn.Request = turn.Agent.Continue(turn.Request, turn.Dir)
	own := []string{turn.Dir}
	if turn.Request.ReadOnly && turn.Agent.SandboxesItself() && ws.Sandbox().Confines(turn.Agent) { // ours stands in
		turn.Request.ReadOnly, own = false, nil
	}
	turn.Sandbox, err = ws.Sandbox().For(turn.Agent, turn.Dir, own...)
	return turn, err
}

// RunTurn runs a turn as a child of this process, with its workspace locked.
func RunTurn(ctx context.Context, p *project.Project, turn runner.Turn, show func(agent.Event)) work.Outcome {
	w, err := p.Pool.Open(turn.Dir)
	if err != nil {
		return work.CannotStart(err)
	}
	defer w.Close()
	_ = p.MakeLogDir() // in case it was deleted; a turn can do without its log
	return runner.RunTurn(ctx, turn, w.Lock.File, show)
}
