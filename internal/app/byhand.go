package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/judge/checks"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/work"
)

// ByHand prepares a run that does what one intent asks, as the last build would
// have done it, and schedules nothing else.
func ByHand(v *status.View, intent core.Intent) (r *Run, err error) {
	state, err := v.Load(v.Scope)
	if err != nil {
		return nil, err
	}
	flags := v.Flags(state)
	flags.ByHand = intent
	if v.OfForge() {
		branch, err := branchOfIssue(v.Project, flags, intent)
		if err != nil {
			return nil, err
		}
		flags = forForge(flags, branch)
	} else if tip, _ := v.Repo.Tip(state.Run.Branch); tip != "" {
		flags = flags.With("branch", state.Run.Branch)
	} else if flags.PullRequest {
		return nil, fmt.Errorf("its pull request has no branch here, so run this first: %s", flags.Command)
	} else if state.Run.Branch != "" { // it has been merged and deleted, most likely
		flags = flags.With("branch", v.CheckedOut())
	}
	switch file := v.Project.Path(v.Path); v.Kind() {
	case project.FilesKind:
		err = fmt.Errorf("%s is no task of a plan; to carry on with it, run: %s", core.TaskOf(intent), flags.Command)
	case project.JobKind:
		r, err = resumeJob(v, flags)
	case project.IssuesKind:
		r, err = newIssues(v.Project, v.Path, flags)
	case project.LoopKind:
		r, err = Loop(v.Project, file, flags)
	default:
		r, err = Build(v.Project, file, flags)
	}
	return r, withoutFlags(err)
}

// withoutFlags rewords advice that names flags which only build has.
func withoutFlags(err error) error {
	if errors.Is(err, checks.ErrNone) {
		return errors.New("no checks are set and none were detected, so ralph could not tell good work from bad.\n" +
			"Name them in " + config.File + ", as in verify = [\"make test\"], or land work unchecked with verify = []")
	}
	return err
}

// Define returns a task as the run's source has it, for a run that is not to be executed.
func (r *Run) Define(state *core.State, id string) work.Definition {
	tasks, _, _ := r.parts.Source.Tasks(state.History()) // whoever read the state has met any fault in the source
	if at := slices.IndexFunc(tasks, func(t work.Definition) bool { return t.ID == id }); at >= 0 {
		return tasks[at]
	}
	return work.Definition{}
}

// Prompt returns what a turn on a task would be told.
func (r *Run) Prompt(state *core.State, def work.Definition) (string, error) {
	return r.dialogue.Prompt(state.ActionOn(def.ID, def))
}

// Preview is what a build would do.
type Preview struct {
	Terms
	Shape  string                `json:"shape"`
	Waves  [][]status.TaskStatus `json:"waves"`
	First  string                `json:"first_task,omitempty"`
	Prompt string                `json:"prompt,omitempty"`
}

// Preview works out a build's order and first prompt, and starts nothing.
func (r *Run) Preview() (Preview, error) {
	_ = r.survey() // for the terms; a dry run needs no machine that is ready
	preview := Preview{Terms: r.Terms, Waves: [][]status.TaskStatus{}}
	tip, tipErr := r.env.Repo.Tip(r.Branch)
	state, err := r.env.Load(r.env.Scope)
	if err := cmp.Or(tipErr, err); err != nil {
		return preview, err
	}
	state.Apply(core.RunStarted{Rules: r.rules()})
	state.Apply(core.Moved{Tip: tip})
	defs, _, err := r.parts.Source.Tasks(state.History())
	if err != nil {
		return preview, err
	}
	change, _ := state.Replan(defs)
	state.Apply(change)
	preview.Shape = status.Shape(state)
	for _, wave := range state.Waves() {
		var tasks []status.TaskStatus
		for _, t := range wave {
			tasks = append(tasks, status.OfTask(state, t))
			if preview.First == "" && state.Standing(t).Status == core.Ready && !t.Judging() && t.ID != work.FinalChecks {
				preview.First = t.ID
				preview.Prompt, err = r.Prompt(state, r.Define(state, t.ID))
			}
		}
		preview.Waves = append(preview.Waves, tasks)
	}
	return preview, err
}
