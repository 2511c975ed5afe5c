package core

import (
	"fmt"
	"slices"
	"strings"

	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// Intent is an event that a person asks for, and that the state may refuse.
type Intent interface {
	Event
	refusal(*State) error
}

// Refusal returns why the intent cannot be carried out now, or nil.
func (s *State) Refusal(in Intent) error {
	id := TaskOf(in)
	if t := s.Tasks[id]; id != "" && (t == nil || t.Mark == work.Removed && t.Successor == nil) {
		return fmt.Errorf("%s is not in the plan", id)
	}
	if _, presence := in.(Presence); id != "" && s.Tasks[id].IsTry() && !presence {
		return fmt.Errorf("%s is a try, which can only be read; act on %s", id, s.Tasks[id].OwnID())
	}
	if err := in.refusal(s); err != nil {
		return err
	}
	if bound, ok := in.(interface{ stale(*work.Task) error }); ok {
		return bound.stale(s.Tasks[id])
	}
	return nil
}

// needIdle refuses a task that is closed or in the agent's hands.
func needIdle(s *State, id string) error {
	switch t := s.Tasks[id]; {
	case t.Mark != work.Open:
		return fmt.Errorf("%s is already %s", id, t.Mark)
	case t.Doing() == work.StepLand:
		return fmt.Errorf("%s is landing; if no build is running, finish that with: ralph build", id)
	case t.Doing() == work.StepTurn, t.Writing().Sent:
		return fmt.Errorf("%s has a turn running; follow it with: ralph logs %[1]s -f", id)
	case slices.ContainsFunc(s.Task(id).OpenTries(), func(try Task) bool { return try.Doing() == work.StepTurn }):
		return fmt.Errorf("%s has tries running; see them with: ralph status", id)
	}
	return nil
}

// needWorkable is needIdle for an intent that needs the run to act.
func needWorkable(s *State, id string) error {
	if err := needIdle(s, id); err != nil {
		return err
	}
	if waits := s.Tasks[id].Waits; waits != "" {
		return fmt.Errorf("%s cannot start yet: %s", id, waits)
	} else if unmet := s.Unmet(s.Tasks[id]); unmet != nil {
		return fmt.Errorf("%s needs %s first; finish or skip that", id, strings.Join(unmet, ", "))
	}
	return needGoing(s)
}

func needGoing(s *State) error {
	if stop := s.Run.Stop; stop != nil && s.Live() {
		return fmt.Errorf("the build is stopping (%s); try again once it has ended", stop.Reason)
	}
	return nil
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
		for id := range s.Tasks {
			phase.LookAgain(s.Tasks[id]) // take the work at hand, whoever made it
		}
	}
	s.Mode = e.Mode
}

// Retry gives a task a new set of attempts. Its message answers the agent's question, or just advises.
type Retry struct {
	On
	Seen
	Message string `json:"message,omitempty"`
}

func (e Retry) refusal(s *State) error { return needIdle(s, e.Task) }

func (e Retry) apply(s *State) {
	t := s.Task(e.Task)
	if t.Failed() {
		t.Attempts = 0
	}
	if e.Message != "" {
		phase.Tell(t.Task, e.Message)
	}
	phase.StepIn(t.Task)
	phase.LookAgain(t.Task)
}

// Send asks for one turn now, whatever the mode or the task's gate.
type Send struct {
	On
	Text string `json:"text"`
}

func (e Send) refusal(s *State) error {
	if s.Run.outOfTurns() && s.Live() {
		return fmt.Errorf("the build has had its %d turns (--max-iterations)", s.Run.Turns)
	}
	return needWorkable(s, e.Task)
}

func (e Send) apply(s *State) {
	t := s.Task(e.Task)
	phase.StepIn(t.Task)
	phase.Tell(t.Task, e.Text)
	phase.SetOwed(t.Task, e.Text, true)
	s.Pauses.Resume(s.OwnAgent(t.Task)) // the person may know that the limit is lifted
}

// Verify asks for a run of the checks on what the task's workspace holds now.
type Verify struct{ On }

func (e Verify) refusal(s *State) error { return needWorkable(s, e.Task) }

func (e Verify) apply(s *State) {
	t := s.Task(e.Task)
	t.Asked.Check, t.Verdicts.Tested, t.Candidate = true, work.Passed{}, nil
	phase.LookAgain(t.Task)
}

// Approve lets the work that was seen land, if it passes the checks.
type Approve struct {
	On
	Seen
}

func (e Approve) refusal(s *State) error {
	switch t := s.Task(e.Task); {
	case t.Doing() == work.StepLand && !t.Undoing(): // a crash cut the landing short
		return nil
	case t.Workspace == nil && !t.hasWork() && needWorkable(s, e.Task) == nil:
		return NothingToApprove(t.Task)
	}
	return needWorkable(s, e.Task)
}

// NothingToApprove is the refusal of an approval with no work behind it.
func NothingToApprove(t *work.Task) error {
	if t.Question != "" {
		return fmt.Errorf("%s has no work to approve, and has asked a question. Answer it: ralph tell %[1]s TEXT", t.ID)
	}
	return fmt.Errorf("%s has no work to approve. Have the agent start on it: ralph turn send %[1]s TEXT\n"+
		"or tick it as it is: ralph task done %[1]s", t.ID)
}

func (e Approve) apply(s *State) {
	t := s.Task(e.Task)
	t.Verdicts.Approved = e.Work
	phase.StepIn(t.Task)
	if t.Doing() == work.StepLand {
		phase.SetApproval(t.Task, work.Given)
		return
	}
	// It covers the findings that are on show, which they are while it is due.
	if t.Approval() == work.Due {
		t.Verdicts.Cleared = t.Verdicts.Shown
	} else if !t.approved() {
		t.Verdicts.Cleared = nil
	}
	phase.SetApproval(t.Task, "")
	phase.SetOwed(t.Task, "", false)
	t.Asked.Approval, t.Failure, t.Candidate = true, nil, nil
	t.Verdicts.Tested = work.Passed{} // a pass from an earlier run may be hours old
	phase.LookAgain(t.Task)
}

// settleApproval binds a person's approval to the work, once that has been collected.
// It follows every event, so an approval lapses whatever changes the work.
func settleApproval(t Task) {
	if t.Asked.Approval && t.saved() {
		t.Asked.Approval = false
		if t.hasWork() {
			t.Enter(work.Judging{Approval: work.Given})
		}
	}
	approved := t.Verdicts.Approved
	if t.Approval() == work.Given && approved != "" && approved != t.Version() && t.Doing() != work.StepLand {
		phase.SetApproval(t.Task, "")
	}
}

// Reject sends a task's work back to its agent.
type Reject struct {
	On
	Seen
	Feedback string `json:"feedback,omitempty"`
}

func (e Reject) refusal(s *State) error {
	if t := s.Tasks[e.Task]; needIdle(s, e.Task) == nil && t.Work == nil && !t.Judging() {
		return fmt.Errorf("%s has no work to reject", e.Task)
	}
	return needIdle(s, e.Task)
}

func (e Reject) apply(s *State) {
	t := s.Task(e.Task)
	phase.StepIn(t.Task)
	phase.Tell(t.Task, strings.TrimSpace("I reviewed this work, and it cannot land as it is.\n\n"+e.Feedback))
}

// Received puts another clone's work in the place of the task's, with a new set of attempts.
type Received struct {
	On
	work.Handover
	Ref  string `json:"ref,omitempty"`
	Over string `json:"over,omitempty"` // the task's Ref, when it was found to hold nothing that would be missed
	From string `json:"from"`           // a remote
}

func (e Received) refusal(s *State) error {
	t := s.Task(e.Task)
	inCheckout := t.Workspace != nil && t.Workspace.Shared
	if t.Step != nil || t.MidTurn() || t.Occupied || t.approved() || t.Ref != e.Over || inCheckout {
		return fmt.Errorf("%s is being worked on here", e.Task)
	}
	return needIdle(s, e.Task)
}

func (e Received) apply(s *State) {
	t := s.Task(e.Task)
	endTries(t)
	phase.Receive(t.Task, e.Handover, e.Ref)
	phase.SetJudging(t.Task, e.Judging && t.hasWork())
	phase.HoldIfGivenUp(t.Task, e.GaveUp)
	phase.HoldIfUnanswered(t.Task)
}
