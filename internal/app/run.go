// Package app makes runs. It chooses their parts from the config and the command,
// finds what would stop one before a turn is paid for, and hands it to the engine.
package app

import (
	"cmp"
	"context"
	"io"
	"slices"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/delegate"
	"ralph/internal/dialogue"
	"ralph/internal/engine"
	"ralph/internal/executor/operator"
	"ralph/internal/executor/temporal"
	"ralph/internal/judge/checks"
	"ralph/internal/project"
	"ralph/internal/provision"
	"ralph/internal/recovery"
	"ralph/internal/source/planfile"
	"ralph/internal/status"
	"ralph/internal/work"
)

// Run is one process's work on one plan or job, pinned to the config, the checks
// and the target that it started with. Start it, Execute it, and Close it.
type Run struct {
	Terms
	// Wait keeps the run alive while only a person can move it on.
	Wait bool
	// Began, if set, is called once the journal shows the run.
	Began func()
	// Account words how tasks stand, for a pull request.
	Account func(status.Status) string
	// Tell, if set, is told what Start is waiting for.
	Tell func(string)

	env   *project.Env
	parts engine.Parts
	only  string // the one task to schedule

	// The parts that are more to a run than their interface.
	plan       *planfile.File // nil if the source is no plan
	workspaces *provision.Workspaces
	checks     *checks.Judge
	dialogue   *dialogue.Dialogue
	stdio      *operator.Executor
	fleet      *temporal.Executor

	readers, selfReaders []string // as in core.Rules

	tasks     []work.Definition // before the run, if its source is a file
	publisher publisher
	forge     forgeRun
	owned     *recovery.Owned
}

// newRun prepares what every run has.
func newRun(p *project.Project, flags project.Flags) (*Run, error) {
	if err := p.RefuseInTurn(); err != nil {
		return nil, err
	}
	cfg, err := p.LoadConfig(flags.Config)
	if err != nil {
		return nil, err
	}
	r := runWith(p, cfg, flags)
	r.Warnings = append(r.Warnings, cfg.Warnings()...)
	return r, nil
}

func runWith(p *project.Project, cfg config.Config, flags project.Flags) *Run {
	flags.Home = p.CheckedOut()
	env := p.NewEnv(cfg, flags)
	ws := provision.New(env)
	r := &Run{
		env: env, only: flags.Only, workspaces: ws, dialogue: &dialogue.Dialogue{Env: env},
		checks: checks.New(&checks.List{}, checks.NewLocal(env, ws)),
		stdio:  operator.New(agent.OperatorStdio, env, ws), fleet: temporal.New(env, ws), publisher: publisher{env: env},
	}
	r.Terms = Terms{
		Agent: env.OwnAgents().Choose(), AgentChosen: cfg.Agent == "", Model: cfg.Model,
		Permissions: cfg.Permissions, Parallel: cfg.MaxParallelTurns, Attempts: cfg.MaxAttempts,
	}
	env.Agent = r.Agent
	ws.FilesOnly = r.isForWorker
	ws.Recover = func(ctx context.Context) error { return recovery.Checkout(ctx, p) }
	r.parts = engine.Parts{Workspaces: ws, Executors: r.executors(), Dialogue: r.dialogue}
	return r
}

// isForWorker reports whether a workspace only keeps a task's files for a turn on another machine.
func (r *Run) isForWorker(a work.Action) bool {
	here := func(agent string) bool { return work.ExecutorFor(r.parts.Executors, agent) != work.Executor(r.fleet) }
	return a.Kind == work.StepOpen && !a.Task.Asked.Visit && !here(cmp.Or(a.Def.Agent, r.Agent)) &&
		!slices.ContainsFunc(r.Fallback, here) &&
		!slices.ContainsFunc(r.Escalate, func(a work.Author) bool { return here(a.Agent) })
}

func (r *Run) chooseChecks() (err error) {
	if r.checks.List, err = checks.Choose(r.env); err != nil {
		return err
	}
	list := r.checks.List
	r.Checks, r.DetectedIn = checks.Shells(list.Pinned), list.DetectedIn
	r.Warnings = append(r.Warnings, list.Warnings...)
	if r.env.Runner == config.Temporal {
		r.checks.Remote = r.fleet
	}
	return nil
}

func (r *Run) setSource(name string, source work.Source) {
	r.Plan, r.parts.Source = name, source
	r.env.Scope = r.env.ScopeOf(source.Kind(), project.WithTag(name, r.env.Flags.Tag))
}

func (r *Run) setJudges(judges ...work.Judge) {
	r.parts.Judges = slices.DeleteFunc(judges, func(j work.Judge) bool { return j == nil })
	for _, j := range r.parts.Judges {
		if briefer, ok := j.(work.Briefer); ok {
			r.dialogue.Briefers = append(r.dialogue.Briefers, briefer)
		}
		if j.Step() == work.StepRead {
			chooseReaders(r)
		}
	}
}

// rules are what core must know of the run's config and parts.
func (r *Run) rules() core.Rules {
	env, cfg := r.env, r.env.Config
	rules := core.Rules{
		MaxParallelTurns: cfg.MaxParallelTurns, MaxParallelChecks: cfg.MaxParallelChecks, MaxAttempts: cfg.MaxAttempts,
		MaxCost: cfg.MaxCost, MaxTurns: env.Flags.MaxIterations, Only: r.only, Passive: env.Passive(),
		Panes: env.Runner == config.Tmux, Shared: env.Shared, Agent: r.Agent, Reader: r.Reviewer,
		Fallback: r.Fallback, ReaderFallback: r.readers, SelfReaders: r.selfReaders,
		Model: cfg.Model, Escalate: r.Escalate, BestOf: r.BestOf, Reserve: r.Reserve,
		MaxTokens: env.Flags.Budget.MaxTokens, Follows: env.Flags.Follow && env.Flags.Label != "",
	}
	if env.Unattended() {
		rules.MaxLimitWait = cfg.MaxLimitWait
	}
	versions := map[work.StepKind]string{}
	for _, j := range r.parts.Judges {
		if versioned, ok := j.(work.Versioned); ok {
			versions[j.Step()] += versioned.Version()
		}
		rules.Amends = rules.Amends || j.Step() == work.StepAmend
	}
	rules.MergeVersion, rules.TestVersion = versions[work.StepMerge], versions[work.StepTest]
	hasOwnChecks := func(t work.Definition) bool { return len(t.Verify) > 0 }
	hasChecks := len(r.Checks) > 0 || r.checks.List.Detects() || slices.ContainsFunc(r.openTasks(), hasOwnChecks)
	rules.Unchecked = r.plan != nil && !hasChecks && !rules.Amends && rules.Reader == ""
	// Where turns are rationed, or an operator takes them one by one, an early one would get ahead of a repair.
	rules.StartEarly = cfg.StartEarly && r.plan != nil && !rules.Unchecked && rules.MaxTurns == 0 && !r.Delegates()
	return rules
}

// openTasks returns those that the run may work on. Where they are not known before it starts, one stands for them.
func (r *Run) openTasks() []work.Definition {
	if len(r.tasks) == 0 {
		return []work.Definition{{Spec: work.Spec{ID: "T1", Title: "Add a feature"}}}
	}
	return openOf(r.tasks, cmp.Or(r.only, core.TaskOf(r.env.Flags.ByHand)))
}

func openOf(tasks []work.Definition, only string) []work.Definition {
	return slices.DeleteFunc(slices.Clone(tasks), func(t work.Definition) bool {
		return cmp.Or(t.Mark, work.Open) != work.Open || only != "" && t.ID != only
	})
}

// Scope names the run's history.
func (r *Run) Scope() project.Scope { return r.env.Scope }

// NeedsStdio reports whether some turn would be put to operator-stdio.
func (r *Run) NeedsStdio() bool {
	return r.stdio.Takes(r.Agent) ||
		slices.ContainsFunc(r.Escalate, func(a work.Author) bool { return r.stdio.Takes(a.Agent) }) ||
		slices.ContainsFunc(r.openTasks(), func(t work.Definition) bool { return r.stdio.Takes(t.Agent) })
}

// UseStdio says where operator-stdio is asked, if the face can spare its streams.
func (r *Run) UseStdio(stdio *delegate.Stdio) { r.stdio.Stdio = stdio }

// Attend has operators wait for this process, and not only for its run, until the result is closed.
func (r *Run) Attend() (io.Closer, error) {
	return project.RequestFolder(r.env.Repo.Checkout, r.env.Config).Attend()
}

// Close gives up the run's ownership of its scope.
func (r *Run) Close() error {
	r.fleet.Close()
	if r.owned == nil {
		return nil
	}
	defer func() { r.owned = nil }()
	return r.owned.Close()
}
