package core

import "ralph/internal/work"

// Status is a task's state, as the manual names it.
type Status string

// The statuses.
const (
	Ready     Status = "ready"
	Running   Status = "running"
	Verifying Status = "verifying"
	Blocked   Status = "blocked"
	Failed    Status = "failed"
	Done             = Status(work.Done)
	Skipped          = Status(work.Skipped)
)

// Blocker is the kind of thing that holds a task up.
type Blocker string

// The blockers, in the order in which they apply.
const (
	ByDependency Blocker = "dependency" // another task
	ByManual     Blocker = "manual"     // something that only a person can do
	ByApproval   Blocker = "approval"   // a decision on its work: approve or reject
	ByMode       Blocker = "mode"       // the run's mode
)

// The causes for which a task is blocked, beside those of a hold.
const (
	Upstream        work.Cause = "upstream"    // it needs a task that is neither done nor skipped
	Gated           work.Cause = "gate"        // it has a gate, or approval is "always"
	HasFindings     work.Cause = "guard"       // the guard has a finding, or the work edits an uncommitted file
	HasDoubts       work.Cause = "evidence"    // it has a doubt that no reviewer has cleared
	Attended        work.Cause = "held"        // a person is in its pane or chat
	InteractiveMode work.Cause = "interactive" // nothing moves by itself until `run mode auto`
)

// Standing is where a task stands. Blocker and Cause are set when it is Blocked.
type Standing struct {
	Status  Status
	Blocker Blocker
	Cause   work.Cause
}

// NeedsPerson reports whether the task is blocked until a person acts.
func (st Standing) NeedsPerson() bool { return st.Status == Blocked && st.Blocker != ByDependency }

// Rests reports whether the task is open, and nothing but a person will move it.
func (st Standing) Rests() bool { return st.Status == Failed || st.NeedsPerson() }

// Standing says where a task stands.
func (s *State) Standing(of *work.Task) Standing {
	t := Task{of, s}
	byHand := t.Writing().Sent || t.approved()
	if standing, ok := standingOfTries(t); ok {
		return standing
	}
	switch step := t.Doing(); {
	case t.Successor != nil && t.Successor.Mark == work.Open:
		return Standing{Status: Ready}
	case t.Successor != nil:
		return Standing{Status: Status(t.Successor.Mark)}
	case t.Mark != work.Open:
		return Standing{Status: Status(t.Mark)}
	case step == work.StepTurn, step == work.StepOpen && t.WantsTurn(), s.Live() && t.MidTurn():
		return Standing{Status: Running}
	case step == work.StepLand, s.Live() && (t.WantsQueue() || Yields(t) && t.upForJudgement()):
		return Standing{Status: Verifying}
	case t.Failed():
		return Standing{Status: Failed}
	case !t.needsMet():
		return Standing{Blocked, ByDependency, Upstream}
	case t.Hold() != nil:
		return Standing{Blocked, ByManual, t.Hold().Cause}
	case t.Occupied && !byHand:
		return Standing{Blocked, ByManual, Attended}
	case t.Gate == work.ManualGate && !byHand:
		return Standing{Blocked, ByManual, Gated}
	case t.awaitsApproval() && t.HeldForDoubts():
		return Standing{Blocked, ByApproval, HasDoubts}
	case t.awaitsApproval() && len(t.Verdicts.Shown) > 0:
		return Standing{Blocked, ByApproval, HasFindings}
	case t.awaitsApproval():
		return Standing{Blocked, ByApproval, Gated}
	case s.Mode == Interactive && !byHand:
		return Standing{Blocked, ByMode, InteractiveMode}
	}
	return Standing{Status: Ready}
}

// Owed reports whether something that a person asked of the task is yet to come to its end.
func (s *State) Owed(of *work.Task) bool {
	t := Task{of, s}
	visit := t.Asked.Visit && (t.Workspace == nil || !t.Workspace.Shown || t.Step != nil)
	return t.Writing().Sent && t.needsMet() || t.Asked.Check || t.Asked.Approval || visit || t.Undoing() || !t.saved() ||
		t.Approval() == work.Given && t.upForJudgement() || t.Doing() == work.StepTurn || t.Doing() == work.StepLand
}

// HeldByMode returns the tasks whose work, or whose workspace, a switch to auto would land with no further word.
func (s *State) HeldByMode() []string {
	ids := []string{}
	for _, id := range s.Order {
		t := s.Task(id)
		atHand := t.Judging() || t.Work != nil || t.Workspace != nil || t.Tries.Running
		if s.Mode == Interactive && atHand && t.movable() && t.Gate == "" && !t.needsApproval() && !t.approved() {
			ids = append(ids, id)
		}
	}
	return ids
}

// Result is how a run came out.
type Result int

// The results, from best to worst.
const (
	Complete Result = iota
	Waiting         // work is left that needs a person
	Unsuccessful
	OverLimit
)

// Result says how the run stands once nothing more can move.
func (s *State) Result() Result {
	result := Complete
	for _, t := range s.Ranking().byPriority() {
		switch {
		case t.Successor != nil && t.Successor.Mark == work.Open: // a person is still in the old one's workspace
			result = max(result, Waiting)
		case t.Mark != work.Open || !s.Selected(t.Task):
		case s.Run.outOfTurns() && (t.WantsTurn() || t.Tries.Running):
			result = max(result, OverLimit)
		case t.Failed():
			result = max(result, Unsuccessful)
		default:
			result = max(result, Waiting)
		}
	}
	if stop := s.Run.Stop; stop != nil && result != Complete {
		switch stop.Cause {
		case AtLimit:
			result = OverLimit
		case Fault, Aborted:
			result = max(result, Unsuccessful)
		}
	}
	return result
}

// AwaitsPerson reports whether a person could get the run moving again.
func (s *State) AwaitsPerson() bool {
	if s.Run.Stop != nil || s.Result() == OverLimit {
		return false
	}
	for _, t := range s.Ranking().byPriority() {
		if s.Selected(t.Task) && s.Standing(t.Task).NeedsPerson() {
			return true
		}
	}
	return false
}
