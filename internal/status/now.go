package status

import (
	"errors"
	"fmt"
	"slices"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/source/planfile"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Now is a view at one moment: the journal, with the plan file and the panes on top.
type Now struct {
	*core.State
	File *planfile.File // nil if there is no plan

	view  *View
	pulls []project.Pull
	died  bool  // its run did, and no command has recorded that yet
	fault error // in the file, which a running build does without
}

// Now reads the view.
func (v *View) Now() (*Now, error) {
	owned := v.Running()
	state, err := v.Load(v.Scope)
	if err != nil {
		return nil, err
	}
	return v.overlay(state, owned)
}

// overlay adds to the journal's state what only the world outside it shows.
// Owned is what Running said before the journal was read.
func (v *View) overlay(state *core.State, owned bool) (*Now, error) {
	died := state.Live() && !owned && !v.Running()
	if died {
		state.Apply(core.RunEnded{})
	}
	if v.IsCopied(state) {
		state.Apply(core.Disowned{})
	}
	file, change, err := v.Replan(state)
	now := &Now{State: state, File: file, view: v, died: died}
	now.pulls, _ = pullsOf(v, state) // Replan has met any fault
	switch {
	// A build goes on with the plan it had when the file is broken or switched away.
	case state.Live() && file != nil && file.Home != project.FlagsOf(state).Home:
	case state.Live() && file != nil && err != nil:
		now.fault = err
	case err != nil:
		return nil, err
	default:
		// A landing's tick shows before the journal has its commit.
		landing := func(s work.Spec) bool { return state.Live() && slices.Contains(state.Queue, s.ID) }
		change.Specs = slices.DeleteFunc(change.Specs, landing)
		state.Apply(change)
	}
	for _, e := range v.Panes(v.Scope).Presence(state) {
		state.Apply(e)
	}
	return now, nil
}

// Replan reads the plan as the last build would, and returns how it differs from the state.
func (v *View) Replan(state *core.State) (*planfile.File, core.Planned, error) {
	if v.IsJob() && state.Tasks[v.Path] == nil {
		change, _ := state.Replan([]work.Definition{v.DefineJob(*v.Asked)})
		return nil, change, nil
	}
	pulls, err := pullsOf(v, state)
	if err != nil {
		return nil, core.Planned{}, err
	}
	if v.OfForge() {
		change, _ := state.Replan(project.DefineIssues(v.Project, pulls, state.History()))
		return nil, change, nil
	}
	if v.Kind() != project.PlanKind {
		return nil, core.Planned{}, nil
	}
	flags := v.Flags(state)
	cfg, configErr := v.LoadConfig(flags.Config)
	if configErr != nil && !state.Live() {
		return nil, core.Planned{}, configErr
	}
	branch, tip := "", ""
	for _, branch = range []string{state.Run.Branch, cfg.Branch, v.CheckedOut()} {
		if tip, _ = v.Repo.Tip(branch); tip != "" {
			break
		}
	}
	file := planfile.Open(v.Project, v.Path, branch, flags)
	file.ApproveAll = cfg.ApprovesAll()
	defs, _, readErr := file.Tasks(work.History{Tip: tip})
	for _, pull := range pulls {
		defs = slices.Concat(defs, v.DefinePull(pull, state.History()))
	}
	change, _ := state.Replan(defs)
	return file, change, errors.Join(configErr, readErr)
}

// Find returns a task, even one that has left the plan.
func (n *Now) Find(id string) (*work.Task, error) {
	if t := n.Tasks[id]; t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("%s has no task %s%s; list them with: ralph status", n.view.Path, id, text.Suggest(id, n.Order))
}

// Find is Now, and then its Find.
func (v *View) Find(id string) (*Now, *work.Task, error) {
	now, err := v.Now()
	if err != nil {
		return nil, nil, err
	}
	t, err := now.Find(id)
	return now, t, err
}

func (n *Now) status() Status {
	if n.Run.ID == "" && n.File != nil && CountTasks(n.State).Done > 0 { // a fresh clone: only git knows the commits
		landed, _ := n.File.Landed()
		for id, commit := range landed {
			if t := n.Tasks[id]; t != nil && t.Mark == work.Done {
				t.Phase = work.Landed{Commit: commit}
			}
		}
	}
	s := Of(n.State, n.view.Scope, n.File)
	s.Crashed = n.died
	s.Link(n.pulls...)
	if n.view.OfForge() {
		s.Format, s.Branch = project.IssuesKind, ""
	}
	if n.fault != nil {
		s.Warnings = append([]string{n.fault.Error() + "; the build carries on as it was"}, s.Warnings...)
	}
	if n.Run.ID == "" && !n.view.OfForge() {
		s.Resume = firstBuild(n.view)
	}
	return s
}

// firstBuild returns the command that builds a plan as the view reads it.
func firstBuild(v *View) string {
	argv := []string{"ralph", "build"}
	if usual, _ := planfile.Find(v.Project, ""); usual != v.Path { // with several, it must be named
		argv = append(argv, v.Path)
	}
	if v.by != "" {
		argv = append(argv, "--by", v.by)
	}
	if tag := v.TagOf(v.Scope); tag != "" {
		argv = append(argv, "--tag", tag)
	}
	return text.Quote(argv...)
}

// Status says how the plan stands.
func (v *View) Status() (Status, error) {
	now, err := v.Now()
	if err != nil {
		return Status{}, err
	}
	s := now.status()
	for i, task := range s.Tasks {
		v.noteEdits(&s.Tasks[i], now.Tasks[task.ID])
	}
	return s, nil
}

// Task says how one task stands.
func (v *View) Task(id string) (TaskStatus, error) {
	now, t, err := v.Find(id)
	if err != nil {
		return TaskStatus{}, err
	}
	task := OfTask(now.State, t)
	v.noteEdits(&task, t)
	return task, nil
}

// Resume returns the command that builds the plan as the last build did.
func (v *View) Resume() string {
	now, err := v.Now()
	if err != nil {
		return "ralph build"
	}
	return now.status().Resume
}

// DetectsOperator reports whether a turn that is sent by hand would go to ralph's own caller.
func (v *View) DetectsOperator(task string) bool {
	now, err := v.Now()
	if err != nil {
		return false
	}
	if t := now.Tasks[task]; now.Live() && t != nil && t.Turn != nil && t.Turn.Executor != agent.Operator {
		return false // the running build has an agent of its own
	}
	cfg, err := v.LoadConfig(project.FlagsOf(now.State).Config)
	return err == nil && cfg.Agent == "" && v.OuterAgent() != ""
}
