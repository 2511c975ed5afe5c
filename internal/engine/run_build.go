package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/plan"
	"ralph/internal/toolchain"
)

// Flags are a build's choices from the command line. They are stored with the
// run, so that commands on its tasks see the plan and the checks as it did.
type Flags struct {
	Config      config.Overrides `json:"config,omitempty"`
	NoVerify    bool             `json:"no_verify,omitempty"`
	Independent bool             `json:"independent,omitempty"`
	Reading
	Command string `json:"command,omitempty"` // as typed, to suggest again
	Home    string `json:"home,omitempty"`    // the branch that was checked out

	// PullRequest, if set, asks for one, and words it.
	PullRequest func(Status) (title, body string) `json:"-"`

	Only          string      `json:"-"`
	MaxIterations int         `json:"-"`
	Budget        Budget      `json:"-"`
	byHand        core.Intent // makes the run a passive one, for just that
}

func flagsOf(state *core.State) (flags Flags) {
	_ = json.Unmarshal(state.Run.Flags, &flags) // none before the first run
	return flags
}

// planPath returns the one name by which a plan is known: relative to the
// checkout, with links resolved.
func (p *Project) planPath(file string) string {
	file = p.path(file)
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		file = resolved
	} else if dir, err := filepath.EvalSymlinks(filepath.Dir(file)); err == nil {
		file = filepath.Join(dir, filepath.Base(file))
	}
	for _, top := range []string{p.inside, p.Repo.Checkout} {
		if rel, err := filepath.Rel(top, file); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return file
}

// Build prepares a run of a plan, and changes nothing. File is absolute, or
// empty for the project's plan.
func (p *Project) Build(file string, flags Flags) (_ *Run, err error) {
	if flags.PullRequest != nil {
		if flags, err = p.forPullRequest(file, flags); err != nil {
			return nil, err
		}
	}
	r, err := p.newBuild(flags)
	if err != nil {
		return nil, err
	}
	path, err := p.findPlan(file)
	if err != nil {
		return nil, err
	}
	return r, r.follow(path)
}

// newBuild prepares a run that lands checked commits on a branch.
func (p *Project) newBuild(flags Flags) (*Run, error) {
	r, err := p.newRun(flags)
	if err != nil {
		return nil, err
	}
	if p.inside != "" && flags.byHand == nil && !r.Delegates() { // an operator's shell is often left there
		return nil, fmt.Errorf("this folder is a task's workspace; start a build from %s", p.Repo.Checkout)
	}
	if r.Branch, err = p.chooseBranch(r.cfg); err != nil {
		return nil, err
	}
	r.rules.Panes, r.rules.Shared = r.cfg.Runner == "tmux", r.cfg.Workspace == "shared"
	r.rules.Fleet = r.cfg.Runner == "temporal"
	r.setBudget()
	r.hooks = p.Repo.Hooks()
	r.rules.Hooks = len(r.hooks) > 0
	r.chooseJudges()
	return r, r.chooseChecks()
}

// newRun prepares what every run has.
func (p *Project) newRun(flags Flags) (*Run, error) {
	if err := p.refuseInTurn(); err != nil {
		return nil, err
	}
	cfg, err := p.Config(flags.Config)
	if err != nil {
		return nil, err
	}
	flags.Home = p.CheckedOut()
	r := p.runWith(cfg)
	r.flags = flags
	r.Terms = Terms{Model: cfg.Model, Permissions: cfg.Permissions, Sandbox: cfg.Sandbox, Parallel: cfg.MaxParallelTurns, Attempts: cfg.MaxAttempts}
	r.rules = core.Rules{
		MaxParallelTurns: cfg.MaxParallelTurns, MaxParallelChecks: cfg.MaxParallelChecks,
		MaxCost: cfg.MaxCost, MaxAttempts: cfg.MaxAttempts, MaxTurns: flags.MaxIterations, Only: flags.Only, Passive: flags.byHand != nil,
	}
	r.Agent, r.AgentChosen = p.chooseAgent(cfg)
	return r, nil
}

func (p *Project) runWith(cfg config.Config) *Run {
	p.Repo.Limit(cfg.VerifyTimeout)
	r := &Run{Project: p, cfg: cfg, observer: unobserved{}, saving: context.Background(), checkEnv: sync.OnceValue(toolchain.CheckEnv)}
	r.commands.alone = &sync.Map{}
	return r
}

// follow makes the run one of a plan, and refuses a plan that it cannot run.
func (r *Run) follow(path string) error {
	r.Plan, r.scope = path, r.scopeOf(planKind, withTag(path, r.flags.Tag))
	r.planFile = r.openPlan(path, r.Branch, r.flags)
	r.source = &planSource{file: r.planFile, approveAll: r.cfg.Approval == "always"}
	if tasks, ok := r.source.(*planSource); ok && len(r.cfg.VerifyFinal) > 0 && !r.flags.NoVerify && !r.rules.Passive && r.rules.Only == "" {
		r.source, r.Final = &finalSource{planSource: tasks, commands: r.cfg.VerifyFinal}, r.cfg.VerifyFinal
	}
	r.target = r.targetBranch()

	tip, err := r.Repo.Tip(r.Branch)
	if err == nil {
		_, err = r.planFile.read(tip)
	}
	if err != nil {
		return err
	}
	r.Warnings = append(r.Warnings, r.planFile.parsed.Warnings...)
	if advice := r.planFile.parsed.Advice; advice != "" && r.flags.By == "" && !r.rules.Passive {
		r.Warnings = append(r.Warnings, advice)
	}
	if r.rules.Only != "" {
		if err := r.refuseOnly(r.planFile.parsed); err != nil {
			return err
		}
	}
	return r.refuseUnchecked()
}

func (p *Project) openPlan(path, branch string, flags Flags) *planFile {
	return &planFile{Project: p, path: path, branch: branch, home: p.CheckedOut(), options: flags.planOptions(), tracker: p.trackerOf(path)}
}

func (r *Run) openTasks() (open []plan.Task) {
	only := cmp.Or(r.rules.Only, core.TaskOf(r.flags.byHand))
	for _, task := range r.planFile.parsed.Tasks {
		if task.Mark == plan.Open && (only == "" || task.ID == only) {
			open = append(open, task)
		}
	}
	return open
}

func (r *Run) refuseOnly(p *plan.Plan) error {
	task, err := p.Find(r.rules.Only)
	if err != nil {
		return err
	}
	r.rules.Only = task.ID
	var open []string
	for _, id := range task.Needs {
		if need, _ := p.Find(id); need.Mark == plan.Open && task.Mark == plan.Open {
			open = append(open, id)
		}
	}
	if open != nil {
		return fmt.Errorf("%s:%d: %s needs %s first; build without --only, or skip what it needs", p.Path, task.Line, task.ID, strings.Join(open, ", "))
	}
	return nil
}

// Start checks that the machine is ready, and takes the run's plan or job for
// this process. Close the run afterwards.
func (r *Run) Start(ctx context.Context) error {
	if err := r.preflight(ctx); err != nil {
		return err
	}
	var err error
	r.owner, r.state, err = r.takeOver(ctx, r.scope, !r.rules.Passive)
	if holder, ok := errors.AsType[*journal.Holder](err); ok && holder.Build && !r.rules.Passive {
		return fmt.Errorf("a build of %s is already running (process %d).\nSee how it stands with: ralph status", r.Plan, holder.PID)
	}
	if err != nil || r.Branch == "" {
		return err
	}
	tip, err := r.Repo.Tip(r.Branch)
	if err == nil && tip == "" {
		err = r.Repo.CreateBranch(r.Branch, "HEAD")
	}
	return err
}

// Preview is what a build would do.
type Preview struct {
	Terms
	Shape  string         `json:"shape"`
	Waves  [][]TaskStatus `json:"waves"`
	First  string         `json:"first_task,omitempty"`
	Prompt string         `json:"prompt,omitempty"`
}

// Preview works out a build's order and first prompt, and starts nothing.
func (r *Run) Preview() (Preview, error) {
	_ = r.surveyProject() // for the terms; a dry run needs no machine that is ready
	preview := Preview{Terms: r.Terms, Waves: [][]TaskStatus{}}
	tip, err := r.Repo.Tip(r.Branch)
	if err != nil {
		return preview, err
	}
	if r.state, _, err = r.journal.Load(string(r.scope)); err != nil {
		return preview, err
	}
	r.state.Apply(core.RunStarted{Rules: r.rules})
	r.state.Apply(core.Moved{Tip: tip})
	items, err := r.source.items(r.state)
	if err != nil {
		return preview, err
	}
	r.adopt(items)
	change, _ := r.state.Replan(specsOf(items))
	r.state.Apply(change)
	preview.Shape = Shape(r.state)
	for _, wave := range r.state.Waves() {
		var tasks []TaskStatus
		for _, it := range wave {
			tasks = append(tasks, StatusOfTask(r.state, it))
			if preview.First == "" && r.state.Standing(it).Status == core.Ready && !it.Worked {
				preview.First = it.ID
				preview.Prompt, err = r.promptFor(r.items[it.ID], it)
			}
		}
		preview.Waves = append(preview.Waves, tasks)
	}
	return preview, err
}
