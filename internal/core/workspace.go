package core

import (
	"cmp"
	"strings"

	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// Opened ends StepOpen.
type Opened struct {
	On
	Workspace work.Workspace `json:"desk"`
}

func (e Opened) apply(s *State) {
	t, w := s.Task(e.Task), e.Workspace
	w.Shown = t.Workspace != nil && t.Workspace.Shown
	if t.WantsTurn() && w.Shared == t.WritesInCheckout() {
		w.State = work.Ready
	}
	t.Step, t.Workspace = nil, &w
	showIfWanted(t)
}

// showIfWanted keeps a workspace for as long as a person may be in it. The
// user's checkout is never kept, since all other writers need it.
func showIfWanted(t Task) {
	t.Workspace.Shown = !t.Workspace.Shared && (t.Workspace.Shown || t.State.Run.Rules.Panes || t.WantsWorkspace())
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
	t := s.Task(e.Task)
	changed := e.Tree != t.Workspace.Tree || t.KeepsConflicts() && !e.Lost
	t.Workspace.Tree = e.Tree
	t.Ref = cmp.Or(e.Ref, t.Ref)
	t.LeftOut.PlanEdit = e.PlanEdit
	if changed && !t.ReadOnly {
		t.Work, t.WorkTree = e.Work, e.Tree
		if t.PastUndo {
			phase.Carry(t.Task)
		}
		t.Candidate, t.Verdicts.Amended = nil, nil
		phase.SetApproval(t.Task, "")
		phase.SetJudging(t.Task, t.Judging() && t.hasWork())
	}
	newInSubmodule := phase.NoteOmitted(t.Task, e.Omitted)
	if t.Doing() != work.StepCollect {
		return
	}
	t.Step = nil
	switch {
	case t.MidTurn():
		t.Turn.Uncollected = false
		concludeTurn(t, changed)
	case t.Mark != work.Open:
	case newInSubmodule:
		phase.HoldForSubmodule(t.Task)
	case changed && t.Work != nil && t.Writing() == work.Writing{}: // a person's edits stand in for a turn
		phase.Revive(t.Task)
		phase.SetJudging(t.Task, true)
		t.Failure = nil
	}
	showIfWanted(t)
	t.Workspace.Shown = t.Workspace.Shown && !e.Obsolete
	if e.Lost {
		t.Workspace = nil
	}
}

// concludeTurn decides what follows a turn, now that its work is known.
func concludeTurn(t Task, changed bool) {
	switch turn, conflicts := t.Turn, t.Workspace.Conflicts; {
	case t.Mark == work.Open && len(turn.Parts) > 0:
		phase.PassOnUnheard(t.Task)
		split(t)
	case phase.PassOnUnheard(t.Task):
	case t.Mark != work.Open, t.Hold() != nil, t.Writing().Sent, t.Asked.Approval: // a person has had their say since
	case turn.Ending == work.Errored:
		failTurn(t, work.Failure{Summary: "the agent failed: " + turn.Error, Output: turn.Text})
	case turn.Ending != work.Finished:
	case len(t.OmittedAs(work.OmittedSubmodule)) > 0:
		phase.HoldForSubmodule(t.Task)
	case owesTelling(t):
		t.LeftOut.Told = true
		t.Attempts--
	case len(conflicts) > 0 && !changed:
		summary := "the agent left the conflict in " + strings.Join(conflicts, ", ") + " as it was"
		failTurn(t, work.Failure{Summary: summary, Output: turn.Text, Conflict: true})
	case !t.hasWork():
		failTurn(t, work.Failure{Summary: "the agent changed nothing", Output: turn.Text})
	default:
		phase.SetJudging(t.Task, t.Writing().Message == "")
		t.Failure = nil
	}
}

// owesTelling reports whether the agent may think that it has delivered files
// which would not land. It gets one turn, at no attempt, to put that right.
func owesTelling(t Task) bool {
	return !t.LeftOut.Told && t.Gate != work.ManualGate && t.State.Mode == Auto &&
		len(t.OmittedAs(work.OmittedIgnored, work.OmittedLink, work.OmittedNested, work.OmittedBranch)) > 0
}
