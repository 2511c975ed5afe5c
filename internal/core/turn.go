package core

import (
	"ralph/internal/core/phase"
	"ralph/internal/work"
)

func beginTurn(t Task) {
	t.State.Run.Turns++
	phase.BeginTurn(t.Task, len(t.State.Run.Rules.Escalate) > 0)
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
	phase.EndTurn(t.Task, e.Agent, e.TurnResult, e.Outbox)
	if e.Ending.TurnedAway() {
		s.Run.TurnedAway++
	}
	countTurn(t, e.Agent, e.Outcome)
}

func addUsage(used work.Usage, totals ...*work.Usage) {
	for _, total := range totals {
		*total = total.Plus(used)
	}
}

// countTurn does what the end of any agent's turn means for the whole run.
func countTurn(t Task, agent string, o work.Outcome) {
	s := t.State
	addUsage(o.Usage, &t.Usage, &s.Usage, &s.Run.Usage)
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
