package app

import (
	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/executor/operator"
	"ralph/internal/executor/process"
	"ralph/internal/executor/tmux"
	"ralph/internal/judge/checks"
	"ralph/internal/judge/guard"
	"ralph/internal/judge/hooks"
	"ralph/internal/judge/proof"
	"ralph/internal/judge/review"
	"ralph/internal/judge/uncommitted"
	"ralph/internal/project"
	"ralph/internal/source/planfile"
	"ralph/internal/target/branch"
	"ralph/internal/work"
)

// This file names every source, executor and judge. A new one is a line here.

// sources are asked in order what `ralph build FILE` builds. One returns nil for a file that is not its own.
var sources = []func(env *project.Env, path string) (work.Source, error){
	planfile.Source,
}

// executors are asked in order who takes an agent's turns.
func (r *Run) executors() []work.Executor {
	env, ws := r.env, r.workspaces
	return []work.Executor{
		operator.New(agent.Operator, env, ws),
		r.stdio,
		r.fleet,
		tmux.Executor{Env: env, Workspaces: ws},
		process.Executor{Env: env, Workspaces: ws},
	}
}

// judges are those of work that lands on a branch. Within a step they are asked in this order. One that is off is nil.
func (r *Run) judges(target *branch.Target) []work.Judge {
	env, ws, list := r.env, r.workspaces, r.checks.List
	var reader review.Reader = process.Executor{Env: env, Workspaces: ws}
	if env.Runner == config.Temporal {
		reader = r.fleet
	}
	checksOf := func(def work.Definition, onto string) []string { return checks.Shells(list.For(def, onto)) }
	prover := proof.New(env, r.checks, list.For)
	target.Expect = prover.Expect
	return []work.Judge{
		hooks.New(env, ws, target.Message),
		guard.New(env, func(onto string) []string { return checks.Shells(list.Project(onto)) }),
		uncommitted.New(env),
		r.checks,
		prover,
		review.New(env, reader, checksOf),
	}
}
