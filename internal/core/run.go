package core

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"ralph/internal/core/pause"
	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// Run is the current or last run.
type Run struct {
	RunStarted
	Turns int        `json:"turns"`
	Logs  int        `json:"logs"` // steps with an id so far
	Usage work.Usage `json:"usage"`
	Stop  *Stopping  `json:"stop,omitempty"`
	Ended bool       `json:"ended,omitempty"`

	Reviews work.Usage `json:"reviews,omitzero"` // the part of Usage that reviewers took
	// Unable are the agents that could not start a review which another may give.
	Unable []string `json:"unable,omitempty"`

	TurnedAway int     `json:"turned_away,omitempty"` // of Turns; MaxTurns does not count them
	Streak     Streak  `json:"streak,omitzero"`
	Setback    Setback `json:"setback,omitzero"`  // the last; SetbackOf says whether it still holds
	Window     int     `json:"window,omitempty"`  // how far the queue speculates; 0: as far as it can
	Backoff    int     `json:"backoff,omitempty"` // how much less deep than it could a turn may start early
}

// RunStarted opens a run. It also closes the last one, which may have died.
type RunStarted struct {
	ID     string `json:"id"`
	Branch string `json:"branch,omitempty"`
	// Repository is the git directory, by which a copy knows that the run was not its own.
	Repository string          `json:"repository,omitempty"`
	Rules      Rules           `json:"rules"`
	Flags      json.RawMessage `json:"flags,omitempty"` // for commands that carry on by hand
	At         time.Time       `json:"at,omitzero"`
	Spent      work.Usage      `json:"spent,omitzero"` // before it, out of its budget
}

func (e RunStarted) apply(s *State) {
	RunEnded{}.apply(s)
	last := s.Run.Rules
	s.Run = Run{RunStarted: e, Usage: e.Spent}
	s.Run.keepBudget()
	if e.Rules.MaxLimitWait == 0 && !e.Rules.Passive { // it would not wait, so it may as well try
		s.Pauses = nil
	}
	maps.DeleteFunc(s.Pauses, func(_ string, p pause.Pause) bool { // it may have credit now, or a lower reserve
		return p.Ending == work.NoCredit || p.Used > 0 && !e.Rules.Passive && !e.Rules.Reserves(p.Used)
	})
	for id := range s.Tasks {
		t := s.Task(id)
		phase.LookAgain(t.Task)
		settleApproval(t)
		succeed(t)
		t.Asked = work.Asked{Approval: t.Asked.Approval}
		phase.SetOwed(t.Task, t.Writing().Message, false)
		if t.Doing() != work.StepLand {
			phase.KeepDone(t.Task)
		}
		if e.Rules.MergeVersion != last.MergeVersion {
			t.Verdicts.Shown = nil
		}
		if e.Rules.TestVersion != last.TestVersion {
			t.Verdicts.Tested = work.Passed{}
		}
		phase.Free(t.Task, work.InCheckout)
		if !e.Rules.Passive {
			phase.Free(t.Task, work.Operator)
		}
		// What failed with attempts to spare was not the agent's doing.
		if t.Failed() && (t.Judging() || !t.outOfAttempts()) {
			phase.Revive(t.Task)
		}
	}
}

// RunEnded closes a run. Steps still in flight died with it, except a landing,
// which may have taken effect, and a turn that outlives it: the next run picks
// those up.
type RunEnded struct {
	Cut []CutTurn `json:"cut,omitempty"`
}

// CutTurn is what its log shows of a turn or a review that died with its run.
type CutTurn struct {
	On
	Session string     `json:"session,omitempty"`
	Usage   work.Usage `json:"usage,omitzero"`
}

func (e RunEnded) apply(s *State) {
	s.Run.Ended = true
	for _, cut := range e.Cut {
		if t := s.Tasks[cut.Task]; t != nil && t.Step.LosesAgent() {
			cut.count(s)
		}
	}
	for id, t := range s.Tasks {
		if t.Step.LosesAgent() { // no log has been read, so its cost is unknown
			CutTurn{On: On{id}, Usage: work.Usage{Partial: true}}.count(s)
		}
		switch t.Doing() {
		case work.StepLand, work.StepTurn:
			continue
		case work.StepOpen, work.StepRelease:
			t.Workspace = nil // half made or half gone; its work was collected first
		}
		t.Step, t.Candidate = nil, nil
	}
	s.Queue = slices.DeleteFunc(s.Queue, func(id string) bool { return s.Tasks[id].Doing() != work.StepLand })
}

func (c CutTurn) count(s *State) {
	t, e := s.Task(c.Task), interrupted(c.Task, "")
	e.Usage = c.Usage
	if t.Doing() == work.StepRead {
		countReview(t, t.Step.Agent, e.Outcome)
		t.Step = nil
		return
	}
	if c.Session != "" {
		e.Agent, e.Session = t.Turn.Agent, c.Session
	}
	e.apply(s)
}

func interrupted(id, agent string) TurnEnded {
	e := TurnEnded{On: On{id}, Agent: agent}
	e.Ending = work.Interrupted
	return e
}

// Disowned says that the repository is a copy, and that the workspaces and the
// turns in flight are the original's. Saved work carries over.
type Disowned struct{}

func (Disowned) apply(s *State) {
	s.Run.Repository = ""
	for id, t := range s.Tasks {
		if t.Doing() == work.StepTurn {
			interrupted(id, t.Turn.Agent).apply(s)
		}
		if t.Turn != nil {
			t.Turn.Uncollected, t.Turn.Workspace = false, ""
		}
		t.Workspace, t.Occupied = nil, false
	}
	RunEnded{}.apply(s)
}

// StopCause is why a run winds down.
type StopCause string

// The causes of a stop. All but Aborted let finished work land.
const (
	BrokenBase StopCause = "broken_base" // start no more tasks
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

func (e Stopping) apply(s *State) { s.Run.stop(e) }

// stop keeps the most severe of the reasons to stop.
func (r *Run) stop(e Stopping) {
	if r.Stop == nil || slices.Index(stopsBySeverity, e.Cause) > slices.Index(stopsBySeverity, r.Stop.Cause) {
		r.Stop = &e
	}
}

// Aborted reports whether the run is to end at once.
func (r *Run) Aborted() bool { return r.Stop != nil && r.Stop.Cause == Aborted }

// Moved says that someone else moved the target.
type Moved struct {
	Tip    string `json:"tip"`
	Branch string `json:"branch,omitempty"` // a task's own
}

func (e Moved) apply(s *State) {
	if e.Branch == "" {
		s.Tip = e.Tip
	} else {
		s.Tips[e.Branch] = e.Tip
	}
}
