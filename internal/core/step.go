package core

import (
	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// Began is the decision to take a step. The engine names a turn's executor.
type Began struct {
	On
	work.Step
	format1Began
}

func (e Began) apply(s *State) {
	t, step := s.Task(e.Task), e.Step
	if step.Kind == work.StepTurn || step.Kind == work.StepRead {
		step.Budget = shareFor(t)
	}
	t.Step = &step
	if step.ID != "" {
		s.Run.Logs++
	}
	switch step.Kind {
	case work.StepOpen:
		t.PastUndo = t.PastUndo && t.Workspace != nil
		beginEarly(t, step)
		if t.Races > 0 && s.Leader == "" && t.WantsTurn() {
			s.Leader = t.ID
		}
	case work.StepTurn:
		if step.Executor == "" {
			step.Executor, step.Outlives = e.executor(s.Run.Rules)
		}
		beginTurn(t)
	case work.StepCollect:
		t.Workspace.State = work.Saved
	case work.StepAmend:
		if t.Work != nil && step.Onto == t.Tip() {
			phase.MoveOnto(t.Task, nil)
		}
	case work.StepMerge:
		queue{s}.add(t)
		phase.MoveOnto(t.Task, unlandedIn(t, step.Onto))
	}
}

// EndsStep reports whether an event shows that its task's step, if that has a log, is over.
func EndsStep(e Event) bool {
	switch e := e.(type) {
	case VerdictGiven:
		return !e.Early
	case Opened, TurnEnded, StepAbandoned, Began:
		return true
	}
	return false
}

// Branched ends StepBranch. The target and the source say what came of it.
type Branched struct{ On }

func (e Branched) apply(s *State) { s.Tasks[e.Task].Step = nil }

// Placed says, in the course of a step, where it is.
type Placed struct {
	On
	work.Placed
}

func (e Placed) apply(s *State) {
	if step := s.Tasks[e.Task].Step; step != nil {
		step.Placed = &e.Placed
	}
}

// FailureNoted changes nothing. It puts in the task's history the failure that
// the event before it amounted to.
type FailureNoted struct {
	On
	Failure work.Failure `json:"failure"`
}

func (FailureNoted) apply(*State) {}

// StepAbandoned ends a step that came to no result: it was cancelled or, with an
// Error, could not be done. Neither is the agent's doing, so neither costs an attempt.
// An Error counts only on the tip, since work that is yet to land may have caused it.
type StepAbandoned struct {
	On
	Error string `json:"error,omitempty"`
}

func (e StepAbandoned) apply(s *State) {
	t := s.Task(e.Task)
	kind, under := t.Doing(), t.Step.StandsOn()
	t.Step, t.Candidate = nil, nil
	if kind == work.StepOpen || kind == work.StepCollect || kind == work.StepRelease {
		t.Workspace = nil // the pool keeps whatever could not be saved
		if t.Turn != nil {
			t.Turn.Uncollected = false
		}
	}
	if e.Error == "" {
		return
	}
	switch t.BrokeOn = under; {
	case under != "":
		return
	case t.Undoing():
		dropUndo(t, work.Failure{Summary: e.Error})
		return
	}
	phase.GiveUp(t.Task, work.Failure{Summary: e.Error})
	phase.WithdrawApproval(t.Task)
	phase.SetOwed(t.Task, t.Writing().Message, false)
	t.Asked.Check, t.Asked.Visit = false, false
	// The next task would meet it too, unless it is one workspace's trouble or one pull request's.
	if kind != work.StepCollect && !t.Ahead {
		s.Run.stop(Stopping{Fault, t.ID + ": " + e.Error})
	}
}

// ActionOn returns a task's step in flight, if it has one, with copies of the task and of those that it needs.
func (s *State) ActionOn(id string, def work.Definition) work.Action {
	t := s.Tasks[id]
	a := work.Action{Task: t.Clone(), Def: def, Tip: s.Task(id).Tip()}
	if t.Step != nil {
		a.Step = *t.Step
	}
	a.Task.Remarks = remarksOn(s, t.OwnID())
	for _, need := range t.Needs {
		a.Needs = append(a.Needs, s.Tasks[need].Clone())
	}
	return a
}
