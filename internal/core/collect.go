package core

import (
	"cmp"
	"strings"
)

// Snapshot is what a look at a workspace found.
type Snapshot struct {
	Tree     string `json:"tree"`
	Ref      string `json:"ref,omitempty"`
	Work     *Work  `json:"work,omitempty"`      // nil when the workspace holds just its base
	PlanEdit bool   `json:"plan_edit,omitempty"` // edits to the plan were left out

	Omitted []Omission `json:"omitted,omitempty"`
}

// Collected ends StepCollect. It also comes in the course of StepOpen, before
// a workspace that was already the item's is laid out again.
type Collected struct {
	On
	Snapshot
	Lost bool `json:"lost,omitempty"` // the workspace is gone
	// Obsolete says that the workspace is to be given up, even if a person may be in it.
	Obsolete bool `json:"obsolete,omitempty"`
}

func (e Collected) apply(s *State) {
	it := s.Items[e.Task]
	changed := e.Tree != it.Desk.Tree || it.KeepsConflicts() && !e.Lost
	it.Desk.Tree, it.Ref, it.PlanEdit = e.Tree, cmp.Or(e.Ref, it.Ref), e.PlanEdit
	if changed && !it.ReadOnly {
		it.Work, it.Candidate, it.Hooked = e.Work, nil, nil
		it.Worked = it.Worked && it.hasWork()
		if it.Approval != Pending {
			it.Approval = ""
		}
	}
	newInSubmodule := it.noteOmitted(e.Omitted)
	if it.Step != StepCollect {
		return
	}
	it.Step = ""
	switch {
	case it.Turn != nil && it.Turn.Unjudged:
		it.Turn.Unjudged = false
		s.judgeTurn(it, changed)
	case newInSubmodule && it.Mark == Open:
		it.holdForSubmodule()
	case changed && it.Work != nil && it.Message == "" && it.Mark == Open:
		// A person's edits stand in for a turn.
		it.Worked, it.Failed, it.Failure = true, false, nil
	}
	s.showDesk(it)
	if it.Desk.Shown = it.Desk.Shown && !e.Obsolete; e.Lost {
		it.Desk = nil
	}
}

func (s *State) judgeTurn(it *Item, changed bool) {
	switch turn := it.Turn; {
	case it.Mark != Open, it.Hold != nil, it.Send, it.Approval == Pending: // a person has had their say since
	case turn.Ending == Errored:
		s.fail(it, Failure{Summary: "the agent failed: " + turn.Error, Output: turn.Text})
	case turn.Ending != Finished:
	case len(it.OmittedAs(OmittedSubmodule)) > 0:
		it.holdForSubmodule()
	case s.owesTelling(it):
		it.Told = true
		it.Attempts--
	case len(it.Desk.Conflicts) > 0 && !changed:
		s.fail(it, Failure{Summary: "the agent left the conflict in " + strings.Join(it.Desk.Conflicts, ", ") + " as it was", Output: turn.Text, Conflict: true})
	case !it.hasWork():
		s.fail(it, Failure{Summary: "the agent changed nothing", Output: turn.Text})
	default:
		it.Worked, it.Failure = it.Message == "", nil
	}
}

// showDesk keeps a workspace for as long as a person may be in it. The user's
// checkout is never kept, since all other writers need it.
func (s *State) showDesk(it *Item) {
	it.Desk.Shown = !it.Desk.Shared && (it.Desk.Shown || s.Run.Rules.Panes || s.wantsDesk(it))
}

// hasWork reports whether the item has all the work that it needs to be judged.
func (it *Item) hasWork() bool { return it.Work != nil || it.ReadOnly || it.MayNotChange || it.Final }
