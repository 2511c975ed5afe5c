package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/project"
	"ralph/internal/prompt"
	"ralph/internal/recovery"
	"ralph/internal/work"
)

// Start checks that the machine is ready, and takes the run's scope for this process.
func (r *Run) Start(ctx context.Context) (err error) {
	if err := r.preflight(ctx); err != nil {
		for _, ignored := range r.env.Config.Warnings() { // it may be the cause
			err = fmt.Errorf("%w\n%s", err, ignored)
		}
		return err
	}
	env := r.env
	r.owned, err = recovery.TakeOver(ctx, env.Project, env.Scope, !env.Passive())
	if holder, ok := errors.AsType[*journal.Holder](err); ok && holder.Build && !env.Passive() {
		return fmt.Errorf("a build of %s is already running (process %d).\nSee how it stands with: ralph status",
			r.Plan, holder.PID)
	}
	if err != nil || r.Branch == "" {
		return err
	}
	if env.Flags.PullRequest {
		return r.forge.begin(ctx, len(r.openTasks()) > 0)
	}
	tip, err := env.Repo.Tip(r.Branch)
	if err == nil && tip == "" {
		err = env.Repo.CreateBranch(r.Branch, "HEAD")
	}
	return err
}

// preflight finds what would stop the run later, before a turn is paid for.
func (r *Run) preflight(ctx context.Context) error {
	env, ws := r.env, r.workspaces
	_, err := env.Repo.Version()
	if err == nil && r.Branch != "" {
		_, err = env.Repo.Identity()
	}
	if err == nil {
		_, err = env.FreeDisk(project.DiskToStart)
	}
	if err == nil {
		err = r.forge.connect(ctx, r)
	}
	if err == nil {
		err = r.publisher.preflight(ctx, r.plan != nil, len(r.openTasks()) > 0)
		r.Remote, r.PushesWork = r.publisher.remote, r.publisher.pushesWork
	}
	if err == nil && env.Runner == config.Temporal {
		r.Fleet, r.Workers, err = r.fleet.Preflight(ctx)
	}
	if err == nil {
		err = cmp.Or(ws.Sandbox().Preflight(), r.survey(), ws.RefuseMissingSetup(), r.refuseMissingChecks(),
			ws.Preflight(), r.preflightAgents())
	}
	for _, j := range r.parts.Judges {
		if j, ok := j.(work.Preflighter); ok && err == nil {
			err = j.Preflight(ctx, r.openTasks())
		}
	}
	return err
}

func (r *Run) survey() error {
	ws := r.workspaces
	r.Sandbox, r.Unconfined = describeSandbox(r)
	err := ws.Look(slices.Concat(r.Checks, r.Final))
	r.Setup, r.SetupFrom, r.Imports = ws.Setup.Commands, ws.Setup.From, ws.Imports
	r.Warnings = append(r.Warnings, ws.Warnings...)
	r.dialogue.OwnPython = len(ws.Imports) > 0
	return err
}

// refuseMissingChecks lets a person talk to an agent, whatever this machine can check.
func (r *Run) refuseMissingChecks() error {
	if _, sends := r.env.Flags.ByHand.(core.Send); sends && r.env.KindOf(r.env.Scope) == project.ChatKind {
		return nil
	}
	return r.workspaces.RefuseMissingChecks()
}

func (r *Run) ready(agent string) error {
	return work.ExecutorFor(r.parts.Executors, agent).Ready(agent)
}

// preflightAgents refuses an agent that could not start, and warns of each that a cap cannot hold.
func (r *Run) preflightAgents() error {
	env := r.env
	if r.plan != nil {
		if _, err := env.Instructions(prompt.Build)(); err != nil {
			return err
		}
	}
	if _, sends := env.Flags.ByHand.(core.Send); env.Passive() && (!sends || r.tasks == nil) {
		return nil
	}
	used := map[string]bool{}
	for _, t := range r.openTasks() {
		name := cmp.Or(t.Agent, r.Agent)
		if used[name] {
			continue
		}
		used[name] = true
		if err := r.ready(name); err != nil && t.Agent != "" {
			return fmt.Errorf("%s: %w", t.Where, err)
		} else if err != nil {
			return err
		}
	}
	for _, name := range r.Fallback {
		if err := r.ready(name); err != nil {
			return fmt.Errorf("fallback: %w", err)
		}
		used[name] = true
	}
	for _, author := range r.Escalate {
		if err := r.ready(author.Agent); err != nil {
			return fmt.Errorf("escalate: %w", err)
		}
		used[author.Agent] = true
	}
	used[r.Agent], used[r.Reviewer] = true, true
	for _, name := range slices.Sorted(maps.Keys(used)) {
		if program, err := env.OwnAgents().Find(name); err == nil && !env.Passive() {
			r.Warnings = append(r.Warnings, program.BudgetCaveats(env.Config.MaxCost, env.Flags.Budget.MaxTokens)...)
		}
	}
	return nil
}
