package core

import (
	"slices"

	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// A try is a task like any other, with one attempt, that stops where it would land. Its
// own task waits meanwhile, and then takes over one try's work. So only one can ever land.

// TriesBegan has tries make a task's first attempt, one for each author.
type TriesBegan struct {
	On
	Authors []work.Author `json:"authors"`
}

func (e TriesBegan) apply(s *State) {
	t, n := s.Task(e.Task), 1
	phase.ClearMessage(t.Task)
	t.Tries, s.ranked = work.Tries{Running: true}, nil
	for _, author := range e.Authors {
		for s.Tasks[work.TryID(t.ID, n)] != nil { // a task that was undone has had tries before
			n++
		}
		try := &work.Task{Spec: t.TrySpec(work.TryID(t.ID, n), author)}
		try.Phase = work.Writing{}
		s.Tasks[try.ID] = try
		t.Tries.IDs = append(t.Tries.IDs, try.ID)
	}
}

// OpenTries returns the tries that the task waits for.
func (t Task) OpenTries() (tries []Task) {
	for _, id := range t.Tries.IDs {
		if t.Tries.Running {
			tries = append(tries, t.State.Task(id))
		}
	}
	return tries
}

// MayPick reports whether the task could go on by itself with the work of a try.
func (t Task) MayPick() bool {
	return t.Tries.Running && t.movable() && t.automatic() && !t.State.Run.Rules.Passive
}

// Picked ends a task's tries. The task goes on from where the first of them stands.
type Picked struct {
	On
	Ranked []string `json:"ranked"` // best first
}

func (e Picked) apply(s *State) {
	t, best := s.Task(e.Task), s.Tasks[e.Ranked[0]].Clone()
	endTries(t)
	own, message := t.Progress, t.Writing().Message
	t.Progress = best.Progress
	t.Asked, t.Verdicts.Shown, t.Repeats = own.Asked, nil, work.Repeats{}
	t.Tries = work.Tries{IDs: e.Ranked, Picked: best.ID}
	phase.SetApproval(t.Task, "")
	if best.Failed() && !best.Judging() && best.Attempts > 0 && best.Failure != nil {
		t.Tried = nil
		for _, id := range e.Ranked[1:] {
			t.Tried = slices.Concat(t.Tried, s.Tasks[id].Tried)
		}
		fail(t, *best.Failure)
	}
	if message != "" { // it came too late for the tries
		phase.StepIn(t.Task)
		phase.SendBack(t.Task, message)
	}
}

// settleTries ends the tries of a task that a person has taken in hand.
func settleTries(t Task) {
	asked := t.Writing().Sent || t.Asked.Check || t.Asked.Approval || t.Asked.Visit
	if asked || t.Occupied || t.Work != nil || t.Judging() || t.Gate == work.ManualGate || t.ReadOnly {
		endTries(t)
	}
}

// endTries closes a task's tries. Their turns are cancelled, and their work is saved and stays under their refs.
func endTries(t Task) {
	for _, try := range t.OpenTries() {
		try.Ended = try.TryState()
		closeOut(try)
		try.Mark, t.State.ranked = work.Skipped, nil
	}
	t.Tries.Running = false
}

// standingOfTries is that of a task while any of its tries is at work, or has a person in it.
func standingOfTries(t Task) (Standing, bool) {
	var all []Standing
	for _, try := range t.OpenTries() {
		all = append(all, t.State.Standing(try.Task))
	}
	for _, standing := range []Standing{{Status: Running}, {Status: Verifying}, {Blocked, ByManual, Attended}} {
		if slices.Contains(all, standing) {
			return standing, true
		}
	}
	return Standing{}, false
}
