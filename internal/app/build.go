package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/plan"
	"ralph/internal/project"
	"ralph/internal/source/final"
	"ralph/internal/source/loop"
	"ralph/internal/source/planfile"
	"ralph/internal/target/branch"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Build prepares a run of a plan, and changes nothing. File is absolute, or empty for the project's plan.
func Build(p *project.Project, file string, flags project.Flags) (*Run, error) {
	path, notFound := planfile.Find(p, file)
	flags.Tag = cmp.Or(flags.Tag, project.CurrentTag(p, path))
	if flags.PullRequest && notFound == nil {
		var err error
		if flags, err = forPullRequest(p, path, flags); err != nil {
			return nil, err
		}
	}
	r, err := newBuild(p, flags)
	if err := cmp.Or(err, notFound); err != nil {
		return nil, err
	}
	if err := r.readSource(path); err != nil {
		return nil, err
	}
	r.landOnBranch()
	return r, r.refuseUnchecked()
}

// newBuild prepares a run that lands checked commits on a branch.
func newBuild(p *project.Project, flags project.Flags) (*Run, error) {
	r, err := newRun(p, flags)
	if err != nil {
		return nil, err
	}
	if p.Inside != "" && flags.ByHand == nil && !r.Delegates() { // an operator's shell is often left there
		return nil, fmt.Errorf("this folder is a task's workspace; start a build from %s", p.Repo.Checkout)
	}
	if err := r.chooseBranch(); err != nil {
		return nil, err
	}
	if r.env.Unattended() {
		r.Fallback, r.Budget = r.env.Config.Fallback, describeBudget(r.env)
		chooseEffort(r)
	}
	return r, r.chooseChecks()
}

// chooseEffort settles what a task gets beyond its first agent.
func chooseEffort(r *Run) {
	cfg := r.env.Config
	for _, author := range cfg.Escalate {
		r.Escalate = append(r.Escalate, work.ParseAuthor(author))
	}
	r.Reserve = cfg.Reserve
	if cfg.BestOf > 1 {
		r.BestOf = cfg.BestOf
	}
	if len(cfg.Escalate) >= cfg.MaxAttempts && cfg.BestOf == 1 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("escalate never reaches %s, as max_attempts is %d; raise that to %d",
			cfg.Escalate[len(cfg.Escalate)-1], cfg.MaxAttempts, len(cfg.Escalate)+1))
	}
}

func (r *Run) chooseBranch() error {
	env, cfg := r.env, r.env.Config
	env.Runner, env.Shared = cfg.Runner, cfg.Workspace == "shared"
	if err := env.NeedCommit(); err != nil {
		return err
	}
	r.Branch = cmp.Or(cfg.Branch, env.CheckedOut())
	switch {
	case r.Branch == "":
		return errors.New("HEAD is detached, so there is no branch to land on; name one with --branch NAME")
	case cfg.Branch != "":
		if err := env.Repo.ValidBranch(cfg.Branch); err != nil {
			return err
		}
	}
	env.Branch = r.Branch
	return nil
}

// landOnBranch gives the run its target and its judges. It comes after the source.
func (r *Run) landOnBranch() *branch.Target {
	var plan branch.Plan
	if r.plan != nil {
		plan = r.plan
	}
	target := branch.New(r.env, plan, func() []string { return planfile.Known(r.env.Project, r.env.Config) })
	r.parts.Target = target
	r.dialogue.Briefers = append(r.dialogue.Briefers, target)
	r.setJudges(r.judges(target)...)
	return target
}

// readSource makes the run one of a file's tasks, and refuses a file that it cannot run.
func (r *Run) readSource(path string) (err error) {
	var source work.Source
	for _, open := range sources {
		source, err = open(r.env, path)
		if source != nil || err != nil {
			break
		}
	}
	tip, tipErr := r.env.Repo.Tip(r.Branch)
	if err := cmp.Or(err, tipErr); err != nil {
		return err
	}
	r.setSource(path, source)
	if r.env.Flags.PullRequest {
		if err := r.forge.addTasks(r); err != nil {
			return err
		}
	}
	tasks, _, err := source.Tasks(work.History{Tip: tip})
	r.tasks = append([]work.Definition{}, tasks...)
	if plan, ok := source.(*planfile.File); ok && err == nil {
		err = r.usePlan(plan)
		r.Reading = append([]string{plan.Parsed.Summary()}, firstTasks(r.tasks, r.only)...)
	}
	return err
}

// firstTasks names the few that the scheduler ranks first.
func firstTasks(all []work.Definition, only string) (lines []string) {
	const shown = 3
	state := core.New()
	state.Apply(core.RunStarted{Rules: core.Rules{Only: only}})
	change, _ := state.Replan(all)
	state.Apply(change)
	tasks := slices.Concat(state.Waves()...)
	for _, t := range tasks[:min(len(tasks), shown)] {
		lines = append(lines, text.Line(t.ID+": "+t.Title, 100))
	}
	return lines
}

// usePlan adds what only a plan file has: ticks, proposed tasks and the final checks.
func (r *Run) usePlan(file *planfile.File) error {
	env, flags := r.env, r.env.Flags
	r.plan, env.Plan = file, file.Path
	r.dialogue.Propose, r.dialogue.Splitter = file.Propose, file
	if slow := env.Config.VerifyFinal; len(slow) > 0 && !flags.NoVerify && !env.Passive() && r.only == "" {
		r.parts.Source = &final.Source{Source: r.parts.Source, Commands: slow, Propose: file.Propose}
		r.Final = slow
	}
	r.Warnings = append(r.Warnings, file.Parsed.Warnings...)
	if advice := file.Parsed.Advice; advice != "" && flags.By == "" && !env.Passive() {
		r.Warnings = append(r.Warnings, advice)
	}
	if r.only == "" {
		return nil
	}
	task, err := file.Parsed.Find(r.only)
	if err != nil {
		return err
	}
	r.only = task.ID
	unmet := slices.DeleteFunc(slices.Clone(task.Needs), func(id string) bool { return len(openOf(r.tasks, id)) == 0 })
	if len(unmet) > 0 && task.Mark == plan.Open {
		return fmt.Errorf("%s:%d: %s needs %s first; build without --only, or skip what it needs",
			file.Path, task.Line, task.ID, strings.Join(unmet, ", "))
	}
	return nil
}

func (r *Run) refuseUnchecked() error {
	err := r.checks.List.RefuseUnchecked(r.tasks, r.openTasks())
	r.StandIn = r.checks.List.StandIn.ID
	if r.env.OnlyVisits() {
		return nil
	}
	return err
}

const defaultRounds = 20

// Loop prepares the classic loop: the prompt in a file goes to a fresh agent
// again and again, and each round is checked and landed. File is absolute.
func Loop(p *project.Project, file string, flags project.Flags) (*Run, error) {
	flags.MaxIterations = cmp.Or(flags.MaxIterations, defaultRounds)
	r, err := newBuild(p, flags)
	if err != nil {
		return nil, err
	}
	source, err := loop.Open(p, p.PlanPath(file), r.env.Gate())
	if err != nil {
		return nil, err
	}
	r.setSource(p.PlanPath(file), source)
	r.landOnBranch()
	return r, r.refuseUnchecked()
}
