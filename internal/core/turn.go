package core

import (
	"cmp"
	"slices"

	"ralph/internal/work"
)

func beginTurn(t task) {
	passOnUnheard(t)
	t.s.Run.Turns++
	t.Attempts++
	next := &work.Turn{ID: t.Step.ID, Agent: t.Step.Agent, Executor: t.Step.Executor, Workspace: t.Workspace.Path}
	// A conversation is full of absolute paths, so it can only go on in the workspace where it began.
	if last := t.Turn; last != nil && last.Workspace == next.Workspace && last.Agent == next.Agent && !t.Repeats.Afresh {
		next.Session, next.Spent = last.Session, last.Spent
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
	t := s.task(e.Task)
	t.Step, t.Subject = nil, cmp.Or(e.Subject, t.Subject)
	t.LeftOut.Withheld = slices.Concat(t.LeftOut.Withheld, e.Withheld)
	if lookAgain(t); t.Workspace != nil {
		t.Workspace.Conflicts = slices.Concat(t.Workspace.Conflicts, e.Unmerged)
	}

	turn := *t.Turn
	if e.Session != turn.Session {
		turn.Spent = work.Usage{}
	}
	turn.Agent, turn.Outcome, turn.Outbox, turn.Spent = e.Agent, e.Outcome, e.Outbox, turn.Spent.Plus(e.Usage)
	turn.Omitted, turn.Uncollected = e.Omitted, true
	t.Turn = &turn

	if e.Question != "" || e.Ending != work.Finished && e.Ending != work.Errored {
		t.Attempts--
	}
	if e.Ending == work.Finished || e.Question != "" {
		fileMessage(t)
		t.Repeats.Afresh, t.GaveUp = false, ""
	}
	holdIfGivenUp(t, e.Incomplete)
	if e.Ending == work.Unanswered && t.Mark == work.Open {
		hold(t, work.Hold{Cause: work.Operator, Reason: e.Error})
	}
	if e.Question != "" && t.Mark == work.Open {
		t.Question = e.Question
		holdIfUnanswered(t)
	}
	setOwed(t, t.Writing().Message, false)
	if e.Ending.TurnedAway() {
		s.Run.TurnedAway++
	}
	countTurn(t, e.Agent, e.Outcome)
}

// holdIfGivenUp keeps the work, and starts no turn until a person has had their say.
func holdIfGivenUp(t task, why string) {
	if why != "" && t.Mark == work.Open {
		t.GaveUp = why
		hold(t, work.Hold{Cause: work.Incomplete, Reason: why})
	}
}

func holdIfUnanswered(t task) {
	if t.Question != "" && t.Writing().Message == "" && t.Mark == work.Open {
		hold(t, work.Hold{Cause: work.Question, Reason: t.Question})
	}
}

// countTurn does what the end of any agent's turn means for the whole run.
func countTurn(t task, agent string, o work.Outcome) {
	s := t.s
	t.Usage, s.Usage, s.Run.Usage = t.Usage.Plus(o.Usage), s.Usage.Plus(o.Usage), s.Run.Usage.Plus(o.Usage)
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
	case work.LoggedOut, work.Unstartable:
		s.Run.stop(Stopping{Fault, o.Error})
	}
}
