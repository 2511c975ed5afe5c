package core

import (
	"cmp"
	"slices"

	"ralph/internal/core/order"
	"ralph/internal/work"
)

// Task is a task in its state. Its methods say what it wants and what it may do, and change nothing.
type Task struct {
	*work.Task
	State *State
}

// Task returns the one with that id.
func (s *State) Task(id string) Task { return Task{s.Tasks[id], s} }

// Tip is the commit that the task would land on. It is "" while a branch of its own is not ready.
func (t Task) Tip() string { return cmp.Or(t.State.Tips[t.Branch], t.State.Tip) }

func (t Task) met() bool { return order.Met(t.Task) }

func (t Task) needsMet() bool {
	unmet := func(need string) bool { return !t.State.Task(need).met() }
	return t.Waits == "" && t.Split.Unseen == nil && !slices.ContainsFunc(t.Needs, unmet)
}

// movable reports whether nothing but a gate or the mode is in the task's way.
func (t Task) movable() bool {
	return t.Mark == work.Open && !t.Failed() && t.Hold() == nil && (t.needsMet() || standsOnQueue(t))
}

// automatic reports whether the task moves with no word from a person.
func (t Task) automatic() bool {
	return t.State.Mode == Auto && t.Gate != work.ManualGate && !t.Occupied && t.State.Selected(t.Task)
}

// hasWork reports whether the task has all the work that it needs to be judged.
func (t Task) hasWork() bool { return t.Judged() != "" || t.ReadOnly || t.MayNotChange || t.EndsLoop() }

// saved reports whether the task's workspace holds nothing unseen.
func (t Task) saved() bool { return t.Doing() != work.StepCollect && !t.Workspace.Is(work.Unsaved) }

func (t Task) approved() bool { return t.Asked.Approval || t.Approval() == work.Given }

// needsApproval is true of a try too: once it has passed, it waits to be picked.
func (t Task) needsApproval() bool {
	return t.Gate == work.ApprovalGate || len(t.Verdicts.Shown) > 0 || t.IsTry()
}

func (t Task) awaitsApproval() bool { return t.needsApproval() && t.Approval() == work.Due }

func (t Task) outOfAttempts() bool {
	return t.Attempts-t.Forgiven >= t.State.Run.Rules.MaxAttempts || t.IsTry() && t.Attempts > 0
}

// spending reports whether an agent is at work for the task.
func (t Task) spending() bool { return t.Doing() == work.StepTurn || t.Doing() == work.StepRead }

// WritesInCheckout reports whether its turns take place in the user's checkout.
func (t Task) WritesInCheckout() bool { return t.State.Run.Rules.Shared && !t.ReadOnly }

// WantsTurn reports whether the task is due a turn, and nothing of its own stands in the way.
func (t Task) WantsTurn() bool {
	scheduled := t.automatic() && !t.State.Run.Rules.Passive && !t.Judging() && !t.Asked.Check && !t.approved()
	due := t.Writing().Sent || scheduled && !t.Tries.Running && t.Early.Failure == nil
	return due && t.movable() && (t.Turn == nil || t.needsMet()) // only a first turn starts early
}

// affordsTurn reports whether the task wants a turn and the run can afford one.
func (t Task) affordsTurn() bool {
	stop := t.State.Run.Stop
	return t.WantsTurn() && !t.State.Run.outOfTurns() && (stop == nil || stop.Cause == BrokenBase && t.Attempts > 0)
}

// MayStart reports whether the task can have a turn now.
func (t Task) MayStart() bool {
	return t.affordsTurn() && (len(t.State.Pauses) == 0 || slices.ContainsFunc(t.Agents(), t.State.Pauses.Available))
}

// upForJudgement reports whether a verdict on the task's work would count.
func (t Task) upForJudgement() bool {
	return t.Judging() && t.movable() &&
		(t.Approval() == work.Given && t.State.Selected(t.Task) || t.automatic() && !t.awaitsApproval())
}

// WantsQueue reports whether the task belongs in the landing queue.
func (t Task) WantsQueue() bool {
	asked := t.Asked.Check && t.Mark == work.Open
	due := asked || t.upForJudgement() && !t.State.AwaitsReader(t.Task) && !Yields(t)
	return due && t.saved() || t.undoable()
}

// WantsReading reports whether the task's work has yet to get through StepRead. With no
// Reader that takes a doubt, and a person's approval does as well as a review. Work that adds a secret
// goes to a person first, since a reviewer may be another provider's model.
func (t Task) WantsReading() bool {
	read := t.Verdicts.Read.On == t.Judged()
	switch {
	case t.Judged() == "" || !t.upForJudgement():
		return false
	case t.Candidate != nil && len(t.Candidate.Secrets) > 0 && (t.Approval() != work.Given || !t.FindingsCleared()):
		return false
	case t.State.Run.Rules.Reader != "":
		return !read || t.Verdicts.Read.Unread
	}
	return !read && !t.approved() && len(t.Proof().Doubts()) > 0 && len(t.Readers()) > 0
}

func (t Task) author() string {
	return cmp.Or(t.Turn, &work.Turn{Agent: t.State.OwnAgent(t.Task)}).Agent
}

// Readers lists who may read the task's work, best first. No agent stands in to pass its own.
func (t Task) Readers() []string {
	rules, author := t.State.Run.Rules, t.author()
	others := slices.DeleteFunc(slices.Clone(rules.ReaderFallback), func(agent string) bool {
		return agent == author || slices.Contains(t.State.Run.Unable, agent)
	})
	if rules.Reader != "" {
		return append([]string{rules.Reader}, others...)
	} else if slices.Contains(rules.SelfReaders, author) {
		return append(others, author)
	}
	return others
}

// MayLand reports whether the task's candidate needs only its judges' pass. A try's never lands.
func (t Task) MayLand() bool {
	needsNobody := t.Gate == "" && len(t.Findings()) == 0
	allowed := needsNobody || t.Approval() == work.Given && t.FindingsCleared()
	return t.Undoing() || allowed && !t.IsTry() && t.upForJudgement() && !t.State.AwaitsReader(t.Task) && !Yields(t)
}

// undoable reports whether it is the task's turn to be reverted.
func (t Task) undoable() bool {
	undoing := func(id string) bool { return t.State.Tasks[id].Undoing() }
	return t.Undoing() && !slices.ContainsFunc(t.State.DoneDependents(t.ID), undoing)
}

// WantsWorkspace reports whether the task waits for a person who may want to see or edit its files.
func (t Task) WantsWorkspace() bool {
	switch hold := t.Hold(); {
	case t.Asked.Visit:
		return true
	case t.Mark != work.Open || t.IsTry() || !t.State.Selected(t.Task) || t.Failed() || !t.needsMet():
		return false
	case hold != nil: // a late operator may still be writing there
		return hold.Cause == work.Question || hold.Cause == work.Operator
	}
	return t.Gate == work.ManualGate || t.awaitsApproval() ||
		t.State.Mode == Interactive && (t.Turn != nil || t.Writing().Sent)
}

// Selected reports whether the run was asked to see to the task.
func (s *State) Selected(t *work.Task) bool {
	r := s.Run.Rules
	if t.IsTry() {
		return !r.Passive && s.Selected(s.Tasks[t.OwnID()])
	}
	return t.Asked.ByName || !r.Passive && (r.Only == "" || r.Only == t.ID)
}

// Unmet returns the tasks that it needs and that are still open.
func (s *State) Unmet(t *work.Task) (unmet []string) {
	for _, need := range t.Needs {
		if !s.Task(need).met() {
			unmet = append(unmet, need)
		}
	}
	if unmet == nil && t.Split.Unseen != nil {
		return t.Split.Parts
	}
	return unmet
}

// AwaitsReader reports whether tested work needs a StepRead that cannot start.
// It waits outside the queue, so that it holds up no other.
func (s *State) AwaitsReader(of *work.Task) bool {
	t, stop := Task{of, s}, s.Run.Stop
	if !t.WantsReading() || t.Verdicts.Tested.On == "" || t.Doing() == work.StepRead {
		return false
	}
	return !slices.ContainsFunc(t.Readers(), s.Pauses.Available) ||
		stop != nil && (stop.Cause == AtLimit || stop.Cause == Fault)
}
