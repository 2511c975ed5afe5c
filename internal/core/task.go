package core

import (
	"cmp"
	"slices"

	"ralph/internal/work"
)

// task is a task in its state. Its methods say what it wants and what it may do, and change nothing.
type task struct {
	*work.Task
	s *State
}

func (s *State) task(id string) task { return task{s.Tasks[id], s} }

// met reports whether those who need the task can go ahead.
func (t task) met() bool { return t.Mark != work.Open && !t.Undoing() && t.Successor == nil }

func (t task) needsMet() bool {
	return !slices.ContainsFunc(t.Needs, func(need string) bool { return !t.s.task(need).met() })
}

// movable reports whether nothing but a gate or the mode is in the task's way.
func (t task) movable() bool {
	return t.Mark == work.Open && !t.Failed() && t.Hold() == nil && t.needsMet()
}

// automatic reports whether the task moves with no word from a person.
func (t task) automatic() bool {
	return t.s.Mode == Auto && t.Gate != work.ManualGate && !t.Occupied && t.s.Selected(t.Task)
}

// hasWork reports whether the task has all the work that it needs to be judged.
func (t task) hasWork() bool { return t.Judged() != "" || t.ReadOnly || t.MayNotChange || t.EndsLoop() }

// saved reports whether the task's workspace holds nothing unseen.
func (t task) saved() bool { return t.Doing() != work.StepCollect && !t.Workspace.Is(work.Unsaved) }

func (t task) approved() bool { return t.Asked.Approval || t.Approval() == work.Given }

func (t task) needsApproval() bool { return t.Gate == work.ApprovalGate || len(t.Verdicts.Shown) > 0 }

func (t task) awaitsApproval() bool { return t.needsApproval() && t.Approval() == work.Due }

func (t task) outOfAttempts() bool { return t.Attempts-t.Forgiven >= t.s.Run.Rules.MaxAttempts }

// spending reports whether an agent is at work for the task.
func (t task) spending() bool { return t.Doing() == work.StepTurn || t.Doing() == work.StepRead }

func (t task) writesInCheckout() bool { return t.s.Run.Rules.Shared && !t.ReadOnly }

func (t task) wantsTurn() bool {
	scheduled := t.automatic() && !t.s.Run.Rules.Passive && !t.Judging() && !t.Asked.Check && !t.approved()
	return (t.Writing().Sent || scheduled) && t.movable()
}

// affordsTurn reports whether the task wants a turn and the run can afford one.
func (t task) affordsTurn() bool {
	stop := t.s.Run.Stop
	return t.wantsTurn() && !t.s.Run.outOfTurns() && (stop == nil || stop.Cause == BrokenBase && t.Attempts > 0)
}

// mayStart reports whether the task can have a turn now.
func (t task) mayStart() bool {
	return t.affordsTurn() && (len(t.s.Pauses) == 0 || slices.ContainsFunc(t.agents(), t.s.Pauses.Available))
}

// agents lists who may take the task's next turn, best first. Those that got stuck on it come last.
func (t task) agents() []string {
	agents, stuck := append([]string{t.s.OwnAgent(t.Task)}, t.s.Run.Rules.Fallback...), t.Repeats.Agents
	slices.SortStableFunc(agents, func(a, b string) int { return slices.Index(stuck, a) - slices.Index(stuck, b) })
	return agents
}

// upForJudgement reports whether a verdict on the task's work would count.
func (t task) upForJudgement() bool {
	return t.Judging() && t.movable() &&
		(t.Approval() == work.Given && t.s.Selected(t.Task) || t.automatic() && !t.awaitsApproval())
}

// wantsQueue reports whether the task belongs in the landing queue.
func (t task) wantsQueue() bool {
	asked := t.Asked.Check && t.Mark == work.Open
	return (asked || t.upForJudgement() && !t.s.AwaitsReader(t.Task)) && t.saved() || t.undoable()
}

// wantsReading reports whether the task's work has yet to get through StepRead. With no
// Reader that takes a doubt, and a person's approval does as well as a review.
func (t task) wantsReading() bool {
	read := t.Verdicts.Read.On == t.Judged()
	switch {
	case t.Judged() == "" || !t.upForJudgement():
		return false
	case t.s.Run.Rules.Reader != "":
		return !read || t.Verdicts.Read.Unread
	}
	return !read && !t.approved() && len(t.Proof().Doubts()) > 0 && len(t.readers()) > 0
}

func (t task) author() string { return cmp.Or(t.Turn, &work.Turn{Agent: t.s.OwnAgent(t.Task)}).Agent }

// readers lists who may read the task's work, best first. No agent stands in to pass its own.
func (t task) readers() []string {
	rules, author := t.s.Run.Rules, t.author()
	others := slices.DeleteFunc(slices.Clone(rules.ReaderFallback), func(agent string) bool {
		return agent == author || slices.Contains(t.s.Run.Unable, agent)
	})
	if rules.Reader != "" {
		return append([]string{rules.Reader}, others...)
	} else if slices.Contains(rules.SelfReaders, author) {
		return append(others, author)
	}
	return others
}

func (t task) mayLand() bool {
	needsNobody := t.Gate == "" && len(t.Findings()) == 0
	return t.Undoing() || t.upForJudgement() && !t.s.AwaitsReader(t.Task) &&
		(needsNobody || t.Approval() == work.Given && cleared(t))
}

// undoable reports whether it is the task's turn to be reverted.
func (t task) undoable() bool {
	undoing := func(id string) bool { return t.s.Tasks[id].Undoing() }
	return t.Undoing() && !slices.ContainsFunc(t.s.DoneDependents(t.ID), undoing)
}

// wantsWorkspace reports whether the task waits for a person who may want to see or edit its files.
func (t task) wantsWorkspace() bool {
	switch hold := t.Hold(); {
	case t.Asked.Visit:
		return true
	case t.Mark != work.Open || !t.s.Selected(t.Task) || t.Failed() || !t.needsMet():
		return false
	case hold != nil: // a late operator may still be writing there
		return hold.Cause == work.Question || hold.Cause == work.Operator
	}
	return t.Gate == work.ManualGate || t.awaitsApproval() ||
		t.s.Mode == Interactive && (t.Turn != nil || t.Writing().Sent)
}

// Selected reports whether the run was asked to see to the task.
func (s *State) Selected(t *work.Task) bool {
	r := s.Run.Rules
	return t.Asked.ByName || !r.Passive && (r.Only == "" || r.Only == t.ID)
}

// OwnAgent returns the agent that the task has unless a fallback stands in.
func (s *State) OwnAgent(t *work.Task) string { return cmp.Or(t.Agent, s.Run.Rules.Agent) }

// Unmet returns the tasks that it needs and that are still open.
func (s *State) Unmet(t *work.Task) (unmet []string) {
	for _, need := range t.Needs {
		if !s.task(need).met() {
			unmet = append(unmet, need)
		}
	}
	return unmet
}

// AwaitsReader reports whether tested work needs a StepRead that cannot start.
// It waits outside the queue, so that it holds up no other.
func (s *State) AwaitsReader(of *work.Task) bool {
	t, stop := task{of, s}, s.Run.Stop
	if !t.wantsReading() || t.Verdicts.Tested.On == "" || t.Doing() == work.StepRead {
		return false
	}
	return !slices.ContainsFunc(t.readers(), s.Pauses.Available) ||
		stop != nil && (stop.Cause == AtLimit || stop.Cause == Fault)
}
