package core

import (
	"cmp"
	"slices"

	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// queue keeps the landing queue in step with its tasks. Package schedule decides its moves.
type queue struct{ s *State }

func (q queue) add(t Task) {
	t.Candidate = nil
	if !slices.Contains(q.s.Queue, t.ID) {
		q.s.Queue = append(q.s.Queue, t.ID)
	}
}

// prune goes on until none leaves, since one that does takes along those that stand on it.
func (q queue) prune() {
	leaves := func(id string) bool {
		t := q.s.Task(id)
		return t.Doing() != work.StepLand && !t.WantsQueue()
	}
	for at := slices.IndexFunc(q.s.Queue, leaves); at >= 0; at = slices.IndexFunc(q.s.Queue, leaves) {
		q.s.Tasks[q.s.Queue[at]].Candidate = nil
		q.s.Queue = slices.Delete(q.s.Queue, at, at+1)
	}
}

func (r *Run) narrowWindow() { r.Window = max(1, cmp.Or(r.Window, r.Rules.MaxParallelChecks)/2) }

func (r *Run) widenWindow() {
	r.Window++
	if r.Window == 1 || r.Window >= r.Rules.MaxParallelChecks {
		r.Window = 0
	}
}

// Merged ends StepMerge.
type Merged struct {
	On
	Candidate work.Candidate `json:"candidate"`
}

func (e Merged) apply(s *State) {
	t := s.Tasks[e.Task]
	t.Step = nil
	if c := e.Candidate; slices.Contains(s.Queue, t.ID) {
		c.Passed = c.Failure == nil && c.Tree == t.Verdicts.Tested.On && !c.Proof.Owed()
		t.Verdicts.Size = c.Size
		t.Candidate = &c
		if c.Proof != nil && !c.Proof.Owed() {
			t.Verdicts.Proof = c.Proof
		}
	}
}

// Landed ends StepLand: the candidate is the tip, and the plan has its tick.
type Landed struct {
	On
	Commit string `json:"commit"`
}

func (e Landed) apply(s *State) {
	t := s.Task(e.Task)
	Moved{e.Commit, t.Branch}.apply(s)
	t.Step = nil
	s.Run.Backoff = max(0, s.Run.Backoff-1)
	if !t.Ahead { // it shows that the base and the agent are sound
		s.Run.Streak, s.Run.Setback = Streak{}, Setback{}
	}
	s.Run.widenWindow()
	if t.Undoing() {
		t.Mark = work.Open
		t.Progress = phase.Untouched(t.Spec)
		phase.CarryPastUndo(s.Tasks, t.Branch)
		return
	}
	t.Mark, t.Phase = work.Done, work.Landed{Commit: e.Commit}
	t.Work, t.Ref = nil, ""
	t.Candidate, t.Failure = nil, nil
	closeOut(t)
}

// Held ends a StepLand that would have harmed the user's checkout.
type Held struct {
	On
	Hold work.Hold `json:"hold"`
}

func (e Held) apply(s *State) {
	t := s.Task(e.Task)
	t.Step, t.Asked.Check = nil, false
	if t.Undoing() {
		dropUndo(t, work.Failure{Summary: e.Hold.Reason})
	} else {
		phase.Hold(t.Task, e.Hold)
	}
}

// Freed lifts a task's hold.
type Freed struct{ On }

func (e Freed) apply(s *State) { phase.Free(s.Tasks[e.Task]) }
