package core

import "fmt"

// Intent is an event that a person asks for, and that the state may refuse.
type Intent interface {
	Event
	refusal(*State) error
}

// Refusal returns why the intent cannot be carried out now, or nil.
func (s *State) Refusal(in Intent) error { return in.refusal(s) }

// openAndIdle refuses an item that is closed or in the agent's hands.
func (s *State) openAndIdle(id string) error {
	it := s.Items[id]
	switch {
	case it == nil || it.Mark == Removed:
		return fmt.Errorf("%s is not in the plan", id)
	case it.Mark != Open:
		return fmt.Errorf("%s is already %s", id, it.Mark)
	case it.Step == StepLand:
		return fmt.Errorf("%s is landing", id)
	case it.Step == StepTurn, it.Send:
		return fmt.Errorf("%s has a turn running; follow it with: ralph logs %[1]s -f", id)
	}
	return nil
}

// Retry gives an item a new set of attempts. Its message answers the agent's
// question, or just advises.
type Retry struct {
	On
	Message string `json:"message,omitempty"`
}

func (e Retry) refusal(s *State) error { return s.openAndIdle(e.Task) }

func (e Retry) apply(s *State) {
	it := s.Items[e.Task]
	asked := it.Hold != nil && it.Hold.Cause == Question
	if !asked {
		it.Attempts, it.Forgiven = 0, 0
	}
	if e.Message != "" {
		it.Message, it.Worked, it.Approval = e.Message, false, ""
	}
	it.Failed, it.Hold = false, nil
	it.unsettle()
}

// Reread asks only that the run has seen the plan as it is now.
type Reread struct{}

func (Reread) refusal(*State) error { return nil }
func (Reread) apply(*State)         {}

// settleApproval binds a person's approval to the work that was just collected.
func (s *State) settleApproval(it *Item) {
	switch {
	case it.Approval != Pending:
	case it.hasWork():
		it.Approval, it.Worked = Given, true
	default:
		it.Approval = ""
	}
}
