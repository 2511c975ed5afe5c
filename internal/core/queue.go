package core

import (
	"cmp"
	"slices"

	"ralph/internal/work"
)

// queue is the landing queue, which is speculative. Each candidate is built on
// the nearest one ahead that may yet land, and is tested at the same time as it.
// A candidate counts, for or against its task, only when it was built on the tip.
//
// A failure wastes every test behind it. So, like TCP's, the queue's window
// halves at each failure and grows by one at each landing.
type queue struct{ s *State }

func (q queue) add(t task) {
	if t.Candidate = nil; !slices.Contains(q.s.Queue, t.ID) {
		q.s.Queue = append(q.s.Queue, t.ID)
	}
}

func (q queue) prune() {
	q.s.Queue = slices.DeleteFunc(q.s.Queue, func(id string) bool {
		t := q.s.task(id)
		leaves := t.Doing() != work.StepLand && !t.wantsQueue()
		if leaves {
			t.Candidate = nil
		}
		return leaves
	})
}

// sound returns the head of the queue whose candidates are built on the right
// commit, and the commit that the next one must be built on.
func (q queue) sound() (sound []string, onto string) {
	onto = q.s.Tip
	for i, id := range q.s.Queue {
		t := q.s.task(id)
		if t.Candidate == nil || t.Candidate.Onto != onto {
			return q.s.Queue[:i], onto
		}
		if expectedToLand(t) {
			onto = t.Candidate.Commit
		}
	}
	return q.s.Queue, onto
}

func expectedToLand(t task) bool {
	return t.Doing() == work.StepLand || t.Candidate.Failure == nil && t.mayLand()
}

// windowIsFull reports whether one more candidate would rest on too many verdicts that are not yet in.
func (q queue) windowIsFull(sound []string) bool {
	unproven := 0
	for _, id := range sound {
		if t := q.s.task(id); expectedToLand(t) && (unproven > 0 || !t.Candidate.Passed) {
			unproven++
		}
	}
	return q.s.Run.Window > 0 && unproven >= q.s.Run.Window
}

func (r *Run) narrowWindow() { r.Window = max(1, cmp.Or(r.Window, r.Rules.MaxParallelChecks)/2) }

func (r *Run) widenWindow() {
	if r.Window++; r.Window == 1 || r.Window >= r.Rules.MaxParallelChecks {
		r.Window = 0
	}
}

// next decides the queue's next move, if it has one.
func (q queue) next(busy load) Event {
	s, rules := q.s, q.s.Run.Rules
	sound, onto := q.sound()
	mayTest := busy.checks < rules.MaxParallelChecks && busy.hasRoom(rules)
	for _, id := range sound {
		t := s.task(id)
		switch c := t.Candidate; {
		case t.Step != nil:
		case !c.Passed && c.Failure == nil:
			if mayTest && !busy.checkout {
				return begin(t, work.Step{Kind: work.StepTest, Shared: rules.Shared})
			}
		case c.Passed && t.wantsReading() && !s.AwaitsReader(t.Task):
			if mayTest && hasShare(s) {
				return begin(t, work.Step{Kind: work.StepRead, Agent: s.Pauses.firstAvailable(t.readers())})
			}
		case c.Onto != s.Tip || busy.landing:
		case c.Passed && t.mayLand():
			if !busy.checkout {
				return Began{On: On{id}, Step: work.Step{Kind: work.StepLand, Shared: rules.Shared}}
			}
		default:
			return VerdictCounted{On{id}, c.Failure}
		}
	}
	// A candidate that cannot be tested now would only go stale.
	if !mayTest || busy.merging || q.windowIsFull(sound) {
		return nil
	}
	if len(sound) < len(s.Queue) {
		return towardsCandidate(s.task(s.Queue[len(sound)]), onto, busy)
	}
	for t := range s.ranking().all(active) {
		if t.Step == nil && t.Candidate == nil && t.wantsQueue() {
			return towardsCandidate(t, onto, busy)
		}
	}
	return nil
}

// towardsCandidate has work amended before it joins the queue, since what a
// formatter rewrites must be in the tree that is tested.
func towardsCandidate(t task, onto string, busy load) Event {
	switch rules := t.s.Run.Rules; {
	case t.Step != nil:
	case !rules.Amends || t.Verdicts.Amended != nil || t.Undoing():
		return Began{On: On{t.ID}, Step: work.Step{Kind: work.StepMerge, Onto: onto}}
	case !busy.checkout:
		return begin(t, work.Step{Kind: work.StepAmend, Onto: t.s.Tip, Shared: rules.Shared})
	}
	return nil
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
		if t.Candidate = &c; c.Proof != nil && !c.Proof.Owed() {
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
	t := s.task(e.Task)
	s.Tip, s.Run.Streak, t.Step = e.Commit, Streak{}, nil
	if s.Run.widenWindow(); t.Undoing() {
		t.Mark = work.Open
		t.Progress = untouched(t.Spec)
		return
	}
	t.Mark, t.Phase = work.Done, work.Landed{Commit: e.Commit}
	t.Work, t.Ref, t.Candidate, t.Failure = nil, "", nil, nil
	closeOut(t)
}

// Held ends a StepLand that would have harmed the user's checkout.
type Held struct {
	On
	Hold work.Hold `json:"hold"`
}

func (e Held) apply(s *State) {
	t := s.task(e.Task)
	if t.Step, t.Asked.Check = nil, false; t.Undoing() {
		dropUndo(t, work.Failure{Summary: e.Hold.Reason})
	} else {
		hold(t, e.Hold)
	}
}

// Freed lifts a task's hold.
type Freed struct{ On }

func (e Freed) apply(s *State) { free(s.task(e.Task)) }
