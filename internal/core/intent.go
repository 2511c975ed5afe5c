package core

import (
	"fmt"
	"strings"
)

// Intent is an event that a person asks for, and that the state may refuse.
type Intent interface {
	Event
	refusal(*State) error
}

// Refusal returns why the intent cannot be carried out now, or nil.
func (s *State) Refusal(in Intent) error {
	if id := TaskOf(in); id != "" && (s.Items[id] == nil || s.Items[id].Mark == Removed && s.Items[id].Successor == nil) {
		return fmt.Errorf("%s is not in the plan", id)
	}
	return in.refusal(s)
}

// idle refuses an item that is closed or in the agent's hands.
func (s *State) idle(id string) error {
	switch it := s.Items[id]; {
	case it.Mark != Open:
		return fmt.Errorf("%s is already %s", id, it.Mark)
	case it.Step == StepLand:
		return fmt.Errorf("%s is landing; if no build is running, finish that with: ralph build", id)
	case it.Step == StepTurn, it.Send:
		return fmt.Errorf("%s has a turn running; follow it with: ralph logs %[1]s -f", id)
	}
	return nil
}

// workable is idle for an intent that needs the run to act.
func (s *State) workable(id string) error {
	if err := s.idle(id); err != nil {
		return err
	}
	if unmet := s.Unmet(s.Items[id]); unmet != nil {
		return fmt.Errorf("%s needs %s first; finish or skip that", id, strings.Join(unmet, ", "))
	}
	return s.stillGoing()
}

func (s *State) stillGoing() error {
	if stop := s.Run.Stop; stop != nil && s.Live() {
		return fmt.Errorf("the build is stopping (%s); try again once it has ended", stop.Reason)
	}
	return nil
}

// stepIn is what every word from a person does: it lifts what was waiting for
// one, and the attempts so far no longer count against the item.
func (it *Item) stepIn() {
	it.Failed, it.Hold, it.Forgiven, it.Called = false, nil, it.Attempts, true
	it.LastTry, it.Afresh = "", false
}

// Reread asks only that the run has seen the plan as it is now.
type Reread struct{}

func (Reread) refusal(*State) error { return nil }
func (Reread) apply(*State)         {}

func (Stopping) refusal(*State) error { return nil }

// SetMode switches the scheduler on or off.
type SetMode struct {
	Mode Mode `json:"mode"`
}

func (SetMode) refusal(*State) error { return nil }

func (e SetMode) apply(s *State) {
	if s.Mode == Interactive && e.Mode == Auto {
		for _, it := range s.Items {
			it.unsettle() // take the work at hand, whoever made it
		}
	}
	s.Mode = e.Mode
}

// Retry gives an item a new set of attempts. Its message answers the agent's
// question, or just advises.
type Retry struct {
	On
	Message string `json:"message,omitempty"`
}

func (e Retry) refusal(s *State) error { return s.idle(e.Task) }

func (e Retry) apply(s *State) {
	it := s.Items[e.Task]
	if it.Failed {
		it.Attempts = 0
	}
	if e.Message != "" {
		it.sendBack(e.Message)
	}
	it.stepIn()
	it.unsettle()
}

// sendBack makes the item due a turn, with a message for the agent.
func (it *Item) sendBack(message string) {
	if it.Message != "" && it.Message != message { // no turn has had that one yet
		it.heard()
	}
	it.Message, it.Worked, it.Check, it.Approval = message, false, false, ""
}

// Send asks for one turn now, whatever the mode or the item's gate.
type Send struct {
	On
	Text string `json:"text"`
}

func (e Send) refusal(s *State) error {
	if s.outOfTurns() && s.Live() {
		return fmt.Errorf("the build has had its %d turns (--max-iterations)", s.Run.Turns)
	}
	return s.workable(e.Task)
}

func (e Send) apply(s *State) {
	it := s.Items[e.Task]
	it.stepIn()
	it.sendBack(e.Text)
	it.Send = true
	Resumed{s.OwnAgent(it)}.apply(s) // the person may know that the limit is lifted
}

// Verify asks for a run of the checks on what the item's workspace holds now.
type Verify struct{ On }

func (e Verify) refusal(s *State) error { return s.workable(e.Task) }

func (e Verify) apply(s *State) {
	it := s.Items[e.Task]
	it.Check, it.Passed, it.Candidate = true, "", nil
	it.unsettle()
}

// Approve lets what the item's workspace holds now land, if it passes the checks.
type Approve struct{ On }

func (e Approve) refusal(s *State) error {
	switch it := s.Items[e.Task]; {
	case it.Step == StepLand && !it.Undo: // a crash cut the landing short
		return nil
	case it.Desk == nil && !it.hasWork() && s.workable(e.Task) == nil:
		return NothingToApprove(e.Task)
	}
	return s.workable(e.Task)
}

// NothingToApprove is the refusal of an approval with no work behind it.
func NothingToApprove(id string) error {
	return fmt.Errorf("%s has no work to approve. Have the agent start on it: ralph turn send %[1]s TEXT\nor tick it as it is: ralph task done %[1]s", id)
}

func (e Approve) apply(s *State) {
	it := s.Items[e.Task]
	it.stepIn()
	if it.Step == StepLand {
		it.Approval = Given
		return
	}
	it.clearFindings()
	it.Approval, it.Message, it.Failure, it.Passed, it.Candidate = Pending, "", nil, "", nil
	it.unsettle()
}

// settleApproval binds a person's approval to the work, once that has been collected.
func (it *Item) settleApproval() {
	switch {
	case it.Approval != Pending || !it.settled():
	case it.hasWork():
		it.Approval, it.Worked = Given, true
	default:
		it.Approval = ""
	}
}

// Reject sends an item's work back to its agent.
type Reject struct {
	On
	Feedback string `json:"feedback,omitempty"`
}

func (e Reject) refusal(s *State) error {
	if it := s.Items[e.Task]; s.idle(e.Task) == nil && it.Work == nil && !it.Worked {
		return fmt.Errorf("%s has no work to reject", e.Task)
	}
	return s.idle(e.Task)
}

func (e Reject) apply(s *State) {
	it := s.Items[e.Task]
	it.stepIn()
	it.sendBack(strings.TrimSpace("I reviewed this work, and it cannot land as it is.\n\n" + e.Feedback))
}

// Visit asks for the item's workspace to be laid out for a person.
type Visit struct{ On }

func (e Visit) refusal(s *State) error { return s.workable(e.Task) }

func (e Visit) apply(s *State) {
	it := s.Items[e.Task]
	it.Occupied, it.Visited = true, true
	if it.Desk != nil && !it.Desk.Shared {
		it.Desk.Shown = true
	}
}

// Presence says that a person has entered or left an item's workspace.
type Presence struct {
	On
	There bool `json:"there"`
}

func (Presence) refusal(*State) error { return nil }

func (e Presence) apply(s *State) {
	it := s.Items[e.Task]
	if it.Occupied = e.There; !e.There {
		it.Visited = false
		it.unsettle()
	}
}

// Talked records a conversation that a person had with an agent in the item's
// workspace, as one turn.
type Talked struct {
	On
	ID    string `json:"id"`
	Agent string `json:"agent"`
	Outcome
}

func (e Talked) refusal(s *State) error {
	if it := s.Items[e.Task]; it.Step == StepTurn || it.Mark != Open || it.Desk == nil {
		return fmt.Errorf("%s is not waiting for a person", e.Task)
	}
	return nil
}

func (e Talked) apply(s *State) {
	it := s.Items[e.Task]
	turn := Turn{ID: e.ID, Workspace: it.Desk.Path, Agent: e.Agent, Outcome: e.Outcome}
	if last := it.Turn; last != nil && last.Session == e.Session {
		turn.Spent = last.Spent
	}
	it.Attempts++
	it.Turn, it.Forgiven, it.Message = &turn, it.Attempts, ""
	if it.Hold != nil && it.Hold.Cause == Question { // it has had the chance to be answered
		it.Hold = nil
	}
	if it.Step != StepLand {
		it.Approval = ""
	}
}
