package core

import "slices"

// Status is an item's state, as the contract names it.
type Status string

// The statuses, beside the marks "done" and "skipped".
const (
	Ready     Status = "ready"
	Running   Status = "running"
	Verifying Status = "verifying"
	Blocked   Status = "blocked"
	Failed    Status = "failed"
)

// Blocker is the kind of thing that holds an item up.
type Blocker string

// The blockers, in the order in which they apply.
const (
	ByDependency Blocker = "dependency"
	ByManual     Blocker = "manual"
	ByApproval   Blocker = "approval"
	ByMode       Blocker = "mode"
)

// Cause says which thing of a Blocker's kind it is.
type Cause string

// The causes.
const (
	Upstream        Cause = "upstream"
	Gated           Cause = "gate"
	Guarded         Cause = "guard"
	Question        Cause = "question"
	Checkout        Cause = "checkout"
	InSubmodule     Cause = "submodule"
	Operator        Cause = "operator"
	Attended        Cause = "held"
	InteractiveMode Cause = "interactive"
)

// Standing is where an item stands. Blocker and Cause are set when it is Blocked.
type Standing struct {
	Status  Status
	Blocker Blocker
	Cause   Cause
}

// NeedsPerson reports whether only a person can move the item on.
func (st Standing) NeedsPerson() bool { return st.Status == Blocked && st.Blocker != ByDependency }

// Standing says where an item stands.
func (s *State) Standing(it *Item) Standing {
	byHand := it.Send || it.approved()
	switch {
	case it.Successor != nil && it.Successor.Mark == Open:
		return Standing{Status: Ready}
	case it.Successor != nil:
		return Standing{Status: Status(it.Successor.Mark)}
	case it.Mark != Open:
		return Standing{Status: Status(it.Mark)}
	case it.Step == StepTurn, it.Step == StepOpen && s.wantsTurn(it), s.Live() && it.Turn != nil && it.Turn.Unjudged:
		return Standing{Status: Running}
	case it.Step == StepLand, s.Live() && s.wantsCheck(it):
		return Standing{Status: Verifying}
	case it.Failed:
		return Standing{Status: Failed}
	case !s.needsMet(it):
		return Standing{Blocked, ByDependency, Upstream}
	case it.Hold != nil:
		return Standing{Blocked, ByManual, it.Hold.Cause}
	case it.Occupied && !byHand:
		return Standing{Blocked, ByManual, Attended}
	case it.Gate == ManualGate && !byHand:
		return Standing{Blocked, ByManual, Gated}
	case it.awaitsApproval() && len(it.Findings) > 0:
		return Standing{Blocked, ByApproval, Guarded}
	case it.awaitsApproval():
		return Standing{Blocked, ByApproval, Gated}
	case s.Mode == Interactive && !byHand:
		return Standing{Blocked, ByMode, InteractiveMode}
	}
	return Standing{Status: Ready}
}

// Unmet returns the items that it needs and that are still open.
func (s *State) Unmet(it *Item) []string {
	var unmet []string
	for _, need := range it.Needs {
		if !s.Items[need].met() {
			unmet = append(unmet, need)
		}
	}
	return unmet
}

func (s *State) needsMet(it *Item) bool {
	return !slices.ContainsFunc(it.Needs, func(need string) bool { return !s.Items[need].met() })
}

// met reports whether those who need the item can go ahead.
func (it *Item) met() bool { return it.Mark != Open && !it.Undo && it.Successor == nil }

// Selected reports whether the run was asked to see to the item.
func (s *State) Selected(it *Item) bool {
	r := s.Run.Rules
	return it.Called || !r.Passive && (r.Only == "" || r.Only == it.ID)
}

// movable reports whether nothing but a gate or the mode is in the item's way.
func (s *State) movable(it *Item) bool {
	return it.Mark == Open && !it.Failed && it.Hold == nil && s.needsMet(it)
}

// automatic reports whether the item moves with no word from a person.
func (s *State) automatic(it *Item) bool {
	return s.Mode == Auto && it.Gate != ManualGate && !it.Occupied && s.Selected(it)
}

func (it *Item) approved() bool { return it.Approval == Pending || it.Approval == Given }

func (it *Item) needsApproval() bool { return it.Gate == ApprovalGate || len(it.Findings) > 0 }

func (it *Item) awaitsApproval() bool { return it.needsApproval() && it.Approval == Due }

// settled reports whether the item's workspace holds nothing unseen.
func (it *Item) settled() bool { return it.Step != StepCollect && (it.Desk == nil || !it.Desk.Stale) }

func (s *State) wantsTurn(it *Item) bool {
	scheduled := s.automatic(it) && !s.Run.Rules.Passive && !it.Worked && !it.Check && !it.approved()
	return (it.Send || scheduled) && s.movable(it)
}

// upForJudgement reports whether a verdict on the item's work would count.
func (s *State) upForJudgement(it *Item) bool {
	return it.Worked && s.movable(it) && (it.Approval == Given && s.Selected(it) || s.automatic(it) && !it.awaitsApproval())
}

func (s *State) wantsCheck(it *Item) bool {
	return (it.Check && it.Mark == Open || s.upForJudgement(it) && !s.AwaitsReviewer(it)) && it.settled() || s.undoable(it)
}

func (s *State) mayLand(it *Item) bool {
	needsNobody := it.Gate == "" && len(it.Candidate.Findings) == 0
	return it.Undo || s.upForJudgement(it) && !s.AwaitsReviewer(it) && (needsNobody || it.Approval == Given && it.cleared())
}

// wantsDesk reports whether the item waits for a person who may want to look
// at its files or work on them.
func (s *State) wantsDesk(it *Item) bool {
	if it.Visited {
		return true
	}
	if it.Mark != Open || !s.Selected(it) || it.Failed || !s.needsMet(it) {
		return false
	}
	if it.Hold != nil { // a late operator may still be writing there
		return it.Hold.Cause == Question || it.Hold.Cause == Operator
	}
	return it.Gate == ManualGate || it.awaitsApproval() ||
		s.Mode == Interactive && (it.Turn != nil || it.Send)
}

// Owed reports whether something that a person asked of the item is yet to
// come to its end.
func (s *State) Owed(it *Item) bool {
	return it.Send || it.Check || it.Undo || it.Approval == Pending || it.Visited && (it.Desk == nil || !it.Desk.Shown || it.Step != "") ||
		it.Approval == Given && s.upForJudgement(it) || it.Step == StepTurn || it.Step == StepLand || !it.settled()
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
	for _, it := range s.byPriority() {
		switch {
		case it.Successor != nil && it.Successor.Mark == Open: // a person is still in the old one's workspace
			result = max(result, Waiting)
		case it.Mark != Open || !s.Selected(it):
		case s.outOfTurns() && s.wantsTurn(it):
			result = max(result, OverLimit)
		case it.Failed:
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
	for _, it := range s.byPriority() {
		if s.Selected(it) && s.Standing(it).NeedsPerson() {
			return true
		}
	}
	return false
}
