package core

import (
	"cmp"
	"slices"
	"strings"

	"ralph/internal/work"
)

// Opened ends StepOpen.
type Opened struct {
	On
	Workspace work.Workspace `json:"desk"`
}

func (e Opened) apply(s *State) {
	t, w := s.task(e.Task), e.Workspace
	w.Shown = t.Workspace != nil && t.Workspace.Shown
	if t.wantsTurn() && w.Shared == t.writesInCheckout() {
		w.State = work.Ready
	}
	t.Step, t.Workspace = nil, &w
	showIfWanted(t)
}

// showIfWanted keeps a workspace for as long as a person may be in it. The
// user's checkout is never kept, since all other writers need it.
func showIfWanted(t task) {
	t.Workspace.Shown = !t.Workspace.Shared && (t.Workspace.Shown || t.s.Run.Rules.Panes || t.wantsWorkspace())
}

// Released ends StepRelease.
type Released struct{ On }

func (e Released) apply(s *State) {
	t := s.Tasks[e.Task]
	t.Step, t.Workspace = nil, nil
}

// Collected ends StepCollect. It also comes in the course of StepOpen, before
// a workspace that was already the task's is laid out again.
type Collected struct {
	On
	work.Snapshot
}

func (e Collected) apply(s *State) {
	t := s.task(e.Task)
	changed := e.Tree != t.Workspace.Tree || t.KeepsConflicts() && !e.Lost
	t.Workspace.Tree, t.Ref, t.LeftOut.PlanEdit = e.Tree, cmp.Or(e.Ref, t.Ref), e.PlanEdit
	if changed && !t.ReadOnly {
		t.Work, t.WorkTree, t.Candidate, t.Verdicts.Amended = e.Work, e.Tree, nil, nil
		setApproval(t, "")
		setJudging(t, t.Judging() && t.hasWork())
	}
	newInSubmodule := noteOmitted(t, e.Omitted)
	if t.Doing() != work.StepCollect {
		return
	}
	switch t.Step = nil; {
	case t.MidTurn():
		t.Turn.Uncollected = false
		concludeTurn(t, changed)
	case t.Mark != work.Open:
	case newInSubmodule:
		holdForSubmodule(t)
	case changed && t.Work != nil && t.Writing() == work.Writing{}: // a person's edits stand in for a turn
		revive(t)
		setJudging(t, true)
		t.Failure = nil
	}
	showIfWanted(t)
	if t.Workspace.Shown = t.Workspace.Shown && !e.Obsolete; e.Lost {
		t.Workspace = nil
	}
}

// concludeTurn decides what follows a turn, now that its work is known.
func concludeTurn(t task, changed bool) {
	switch turn, conflicts := t.Turn, t.Workspace.Conflicts; {
	case passOnUnheard(t):
	case t.Mark != work.Open, t.Hold() != nil, t.Writing().Sent, t.Asked.Approval: // a person has had their say since
	case turn.Ending == work.Errored:
		fail(t, work.Failure{Summary: "the agent failed: " + turn.Error, Output: turn.Text})
	case turn.Ending != work.Finished:
	case len(t.OmittedAs(work.OmittedSubmodule)) > 0:
		holdForSubmodule(t)
	case owesTelling(t):
		t.LeftOut.Told = true
		t.Attempts--
	case len(conflicts) > 0 && !changed:
		summary := "the agent left the conflict in " + strings.Join(conflicts, ", ") + " as it was"
		fail(t, work.Failure{Summary: summary, Output: turn.Text, Conflict: true})
	case !t.hasWork():
		fail(t, work.Failure{Summary: "the agent changed nothing", Output: turn.Text})
	default:
		setJudging(t, t.Writing().Message == "")
		t.Failure = nil
	}
}

// noteOmitted takes in a snapshot's omissions, and reports whether a submodule has edits that were not known.
func noteOmitted(t task, found []work.Omission) (newInSubmodule bool) {
	if t.MidTurn() {
		found = slices.Concat(found, t.Turn.Omitted)
	}
	// A workspace that was laid out again lacks them, and the agent is yet to hear of them.
	if t.ReadOnly || len(found) == 0 && !t.MidTurn() {
		return false
	}
	known := t.LeftOut.Omitted
	t.LeftOut.Omitted = found
	return slices.ContainsFunc(t.OmittedAs(work.OmittedSubmodule), func(o work.Omission) bool {
		return !slices.ContainsFunc(known, func(other work.Omission) bool { return other.Ref == o.Ref })
	})
}

// holdForSubmodule keeps a task from being ticked while part of its work belongs to another repository.
func holdForSubmodule(t task) {
	var paths []string
	for _, o := range t.OmittedAs(work.OmittedSubmodule) {
		paths = append(paths, o.Paths...)
	}
	withdrawApproval(t)
	setJudging(t, false)
	hold(t, work.Hold{Cause: work.InSubmodule, Reason: strings.Join(paths, ", ")})
}

// owesTelling reports whether the agent may think that it has delivered files
// which would not land. It gets one turn, at no attempt, to put that right.
func owesTelling(t task) bool {
	return !t.LeftOut.Told && t.Gate != work.ManualGate && t.s.Mode == Auto &&
		len(t.OmittedAs(work.OmittedIgnored, work.OmittedLink, work.OmittedNested, work.OmittedBranch)) > 0
}
