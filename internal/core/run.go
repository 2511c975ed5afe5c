package core

import (
	"encoding/json"
	"slices"
	"time"
)

// RunStarted opens a run. It also closes the last one, which may have died.
type RunStarted struct {
	ID         string          `json:"id"`
	Branch     string          `json:"branch,omitempty"`
	Repository string          `json:"repository,omitempty"` // its git directory, by which a copy knows that the run was not its own
	Rules      Rules           `json:"rules"`
	Flags      json.RawMessage `json:"flags,omitempty"` // for commands that carry on by hand
	At         time.Time       `json:"at,omitzero"`
}

func (e RunStarted) apply(s *State) {
	RunEnded{}.apply(s)
	newChecks := e.Rules.Checks != s.Run.Rules.Checks
	newGuard := e.Rules.Guard != s.Run.Rules.Guard
	s.Run = Run{RunStarted: e}
	if e.Rules.MaxLimitWait == 0 && !e.Rules.Passive { // it would not wait, so it may as well try
		s.Pauses = nil
	}
	for _, it := range s.Items {
		it.unsettle()
		it.settleApproval()
		s.succeed(it)
		it.Called, it.Send, it.Check, it.Visited = false, false, false, false
		it.Undo = it.Undo && it.Step == StepLand
		if newGuard {
			it.Findings = nil
		}
		if newChecks {
			it.Passed = ""
		}
		if it.Hold != nil && (it.Hold.Cause == Checkout || it.Hold.Cause == Operator && !e.Rules.Passive) {
			it.Hold = nil
		}
		// What failed with attempts to spare was not the agent's doing.
		it.Failed = it.Failed && !it.Worked && s.outOfAttempts(it)
	}
}

// RunEnded closes a run. Steps still in flight died with it, except a landing,
// which may have taken effect, and a turn that outlives it: the next run picks
// those up.
type RunEnded struct{}

func (RunEnded) apply(s *State) {
	s.Run.Ended = true
	for _, it := range s.Items {
		switch it.Step {
		case StepLand:
			continue
		case StepTurn:
			if it.Turn.Outlives() {
				continue
			}
			TurnEnded{On: On{it.ID}, Outcome: Outcome{Ending: Interrupted}}.apply(s)
		case StepOpen, StepRelease:
			it.Desk = nil // half made or half gone; its work was collected first
		}
		it.Step, it.Candidate = "", nil
	}
	s.Queue = slices.DeleteFunc(s.Queue, func(id string) bool { return s.Items[id].Step != StepLand })
}

// StopCause is why a run winds down.
type StopCause string

// The causes of a stop. All but Aborted let finished work land.
const (
	BrokenBase StopCause = "broken_base" // start no more items
	Requested  StopCause = "requested"   // start no more turns, here and below
	Stuck      StopCause = "stuck"
	AtLimit    StopCause = "limit"
	Fault      StopCause = "fault"
	Aborted    StopCause = "aborted" // end everything, and save the workspaces
)

var stopsBySeverity = []StopCause{BrokenBase, Requested, Stuck, AtLimit, Fault, Aborted}

// Stopping winds a run down.
type Stopping struct {
	Cause  StopCause `json:"cause"`
	Reason string    `json:"reason"`
}

func (e Stopping) apply(s *State) { s.stop(e) }

// stop keeps the most severe of the reasons to stop.
func (s *State) stop(e Stopping) {
	old := s.Run.Stop
	if old == nil || slices.Index(stopsBySeverity, e.Cause) > slices.Index(stopsBySeverity, old.Cause) {
		s.Run.Stop = &e
	}
}

func (s *State) aborted() bool { return s.Run.Stop != nil && s.Run.Stop.Cause == Aborted }

// Moved says that someone else moved the target.
type Moved struct {
	Tip string `json:"tip"`
}

func (e Moved) apply(s *State) { s.Tip = e.Tip }

// Planned is a change to the plan: only what differs, so that the journal does
// not grow with the square of a plan's size.
type Planned struct {
	Specs []Spec   `json:"specs,omitempty"`
	Order []string `json:"order,omitempty"` // nil: as before
	// Exact makes a task that says anything else another task. Only format 1 lacks it.
	Exact bool `json:"exact,omitempty"`
}

// Replan returns the event that brings the state in line with specs, if one
// is needed.
func (s *State) Replan(specs []Spec) (Planned, bool) {
	change := Planned{Exact: true}
	order := make([]string, len(specs))
	for i, spec := range specs {
		order[i] = spec.ID
		if it := s.Items[spec.ID]; it == nil || !it.equal(spec) {
			change.Specs = append(change.Specs, spec)
		}
	}
	if !slices.Equal(order, s.Order) {
		change.Order = order
	}
	return change, change.Specs != nil || change.Order != nil
}

func (e Planned) apply(s *State) {
	for _, spec := range e.Specs {
		s.respecify(spec, e.Exact)
	}
	if e.Order != nil {
		listed := make(map[string]bool, len(e.Order))
		for _, id := range e.Order {
			listed[id] = true
		}
		for _, id := range s.Order {
			if spec := s.Items[id].Spec; !listed[id] {
				spec.Mark = Removed
				s.respecify(spec, e.Exact)
			}
		}
		s.Order = slices.Clone(e.Order)
	}
}

func (s *State) respecify(spec Spec, exact bool) {
	it := s.Items[spec.ID]
	if it == nil {
		s.Items[spec.ID] = &Item{Spec: spec, Progress: spec.untouched()}
		return
	}
	if it.supersede(spec, exact) {
		s.succeed(it)
		return
	}
	switch {
	case spec.Mark != Open && it.Mark == Open:
		it.closeOut()
	case it.Step == StepLand: // the plan may show either side of it
	case spec.Mark == Open && (it.Commit != "" || it.Undo):
		it.Progress = spec.untouched()
	case spec.Mark == Open && it.Mark != Open: // a person wants it after all
		it.Failed, it.Forgiven = false, it.Attempts
		it.Worked = it.Worked || spec.Checkpoint && it.Turn == nil
	case spec.Mark != Done:
		it.Undo = false
	}
	if spec.Checkpoint != it.Checkpoint && it.Turn == nil && it.Work == nil && it.Step != StepLand {
		it.Worked = spec.untouched().Worked
	}
	if !slices.Equal(spec.Verify, it.Verify) && it.Step != StepLand {
		it.Passed, it.Candidate = "", nil
	}
	if !spec.sameAllowances(it.Spec) && it.Step != StepLand {
		it.Findings, it.Candidate = nil, nil
	}
	it.Spec = spec
}

// Disowned says that the repository is a copy, and that the workspaces and the
// turns in flight are the original's. Saved work carries over.
type Disowned struct{}

func (Disowned) apply(s *State) {
	s.Run.Repository = ""
	for _, it := range s.Items {
		if it.Step == StepTurn {
			TurnEnded{On: On{it.ID}, Agent: it.Turn.Agent, Outcome: Outcome{Ending: Interrupted}}.apply(s)
		}
		if it.Turn != nil {
			it.Turn.Unjudged, it.Turn.Workspace = false, ""
		}
		it.Desk, it.Occupied = nil, false
	}
	RunEnded{}.apply(s)
}
