package core

import (
	"cmp"
	"slices"

	"ralph/internal/core/phase"
	"ralph/internal/work"
)

func beginTurn(t Task) {
	phase.PassOnUnheard(t.Task)
	t.State.Run.Turns++
	t.Attempts++
	t.Split.Due = false
	next := &work.Turn{ID: t.Step.ID, Agent: t.Step.Agent, Executor: t.Step.Executor, Workspace: t.Workspace.Path}
	next.Model = t.Step.Model
	escalates := t.Turn != nil && t.Turn.Model != next.Model && len(t.State.Run.Rules.Escalate) > 0
	if last := t.Turn; last != nil && last.Agent == next.Agent && !t.Repeats.Afresh && !escalates {
		next.Session, next.Spent = last.Session, last.Spent
		if from := cmp.Or(last.MovedFrom, last.Workspace); from != next.Workspace && next.Session != "" {
			next.MovedFrom = from // only some agents can follow
		}
	}
	t.Turn, t.Workspace.State, t.Verdicts.Amended = next, work.Saved, nil
}

// TurnEnded ends StepTurn. What came of it is known once its workspace has been collected.
type TurnEnded struct {
	On
	Agent string `json:"agent,omitempty"`
	work.TurnResult
	work.Outbox
}

func (e TurnEnded) apply(s *State) {
	t := s.Task(e.Task)
	t.Step, t.Subject = nil, cmp.Or(e.Subject, t.Subject)
	t.LeftOut.Withheld = slices.Concat(t.LeftOut.Withheld, e.Withheld)
	if phase.LookAgain(t.Task); t.Workspace != nil {
		t.Workspace.Conflicts = slices.Concat(t.Workspace.Conflicts, e.Unmerged)
	}

	turn := *t.Turn
	if e.Session != turn.Session {
		turn.Spent = work.Usage{}
	}
	turn.Agent, turn.Outcome, turn.Outbox, turn.Spent = e.Agent, e.Outcome, e.Outbox, turn.Spent.Plus(e.Usage)
	turn.Omitted, turn.Uncollected, turn.MovedFrom = e.Omitted, true, ""
	t.Turn = &turn

	if e.Question != "" || e.Ending != work.Finished && e.Ending != work.Errored {
		t.Attempts--
	}
	if e.Ending == work.Finished || e.Question != "" {
		phase.FileMessage(t.Task)
		t.Repeats.Afresh, t.GaveUp = false, ""
	}
	phase.HoldIfGivenUp(t.Task, e.Incomplete)
	if e.Ending == work.Unanswered && t.Mark == work.Open {
		phase.Hold(t.Task, work.Hold{Cause: work.Operator, Reason: e.Error})
	}
	if e.Question != "" && t.Mark == work.Open {
		t.Question = e.Question
		phase.HoldIfUnanswered(t.Task)
	}
	phase.SetOwed(t.Task, t.Writing().Message, false)
	if e.Ending.TurnedAway() {
		s.Run.TurnedAway++
	}
	countTurn(t, e.Agent, e.Outcome)
}

// countTurn does what the end of any agent's turn means for the whole run.
func countTurn(t Task, agent string, o work.Outcome) {
	s := t.State
	t.Usage, s.Usage, s.Run.Usage = t.Usage.Plus(o.Usage), s.Usage.Plus(o.Usage), s.Run.Usage.Plus(o.Usage)
	if own := s.Tasks[t.OwnID()]; t.IsTry() {
		own.Usage = own.Usage.Plus(o.Usage)
	}
	switch o.Ending {
	case work.Finished, work.Errored:
		if s.Pauses.Available(agent) { // or a turn beside this one has been turned away since
			delete(s.Pauses, agent)
		}
	case work.OverBudget:
		// It goes on with a new share, if any is left. With no cost that would never end.
		if cost := o.Usage.Cost; cost == nil || *cost == 0 {
			s.Run.stop(Stopping{AtLimit, o.Error})
		}
	}
	if o.Ending.NeedsSetup() {
		s.Run.stop(Stopping{Fault, o.Error})
	}
}
