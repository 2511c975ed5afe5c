package core

import (
	"cmp"
	"slices"

	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// A task may have its first turn on the candidates of those that it needs. Its work is only its difference
// from that base, so it carries nothing of theirs. It is in the queue only while they are ahead of it.

// deepest is how many unlanded tasks, each needing the last, a turn may start on.
const deepest = 3

// EarlyDepth is that limit as it stands. It halves when a candidate is sent back, and grows by one at each landing.
func (r *Run) EarlyDepth() int {
	if !r.Rules.StartEarly || r.Rules.Shared {
		return 0
	}
	return deepest - r.Backoff
}

func (r *Run) backOff() { r.Backoff = deepest - (deepest-r.Backoff)/2 }

// Dependable reports whether others may build on the task's candidate: it needs no person, and has no doubt that
// could send it back. The lack of a test is such a doubt only while a reviewer is yet to read the work.
func Dependable(t Task) bool {
	c := t.Candidate
	if c == nil || c.Failure != nil || t.Mark != work.Open || t.Undoing() || t.IsTry() || t.Asked.Check ||
		t.Gate != "" || !t.automatic() || len(t.Findings()) > 0 {
		return false
	}
	p := c.Proof
	if t.ClaimsDone() && !t.Reviewed(p) { // only its agent's word stands for it
		return false
	}
	return p == nil || len(p.Grave)+len(p.Lesser) == 0 && !p.OwesOldTests &&
		(p.Untested == "" || t.Reviewed(p) || len(t.Readers()) == 0)
}

// standsOnQueue reports whether the task began early, and all that it needs has landed or is dependable and ahead.
func standsOnQueue(t Task) bool {
	if !t.Early.Began() {
		return false
	}
	ahead := t.State.Queue
	if at := slices.Index(ahead, t.ID); at >= 0 {
		ahead = ahead[:at]
	}
	return !slices.ContainsFunc(t.Needs, func(id string) bool {
		need := t.State.Task(id)
		return !need.met() && (!slices.Contains(ahead, id) || !Dependable(need))
	})
}

// MayStartEarly reports whether a task that waits for others could have its first turn on their candidates.
// A read-only task may not, since nothing could tell whether its answer still held if they changed.
func MayStartEarly(t Task) bool {
	if t.Step != nil || t.Workspace != nil || t.Turn != nil || t.Work != nil || t.ReadOnly || t.needsMet() {
		return false
	}
	begun := *t.Task
	begun.Early.On = []work.Basis{{}}
	return Task{&begun, t.State}.MayStart()
}

// unlandedIn returns the work of the queue that is in a commit.
func unlandedIn(t Task, commit string) (bases []work.Basis) {
	for _, id := range slices.Backward(t.State.Queue) {
		if under := t.State.Tasks[id]; commit != t.Tip() && under.Candidate != nil && under.Candidate.Commit == commit {
			bases, commit = append(bases, work.Basis{Task: id, Judged: under.Judged()}), under.Candidate.Onto
		}
	}
	return bases
}

// beginEarly notes which unlanded work is in the commit that a task's turn starts from.
func beginEarly(t Task, open work.Step) {
	s, bases := t.State, unlandedIn(t, open.Onto)
	if phase.MoveOnto(t.Task, bases); t.WantsTurn() || open.Under != "" {
		t.Early = work.Early{Under: open.Under}
	}
	t.Early.On = append(t.Early.On, bases...)
	if t.Early.Began() && !slices.Contains(s.Early, t.ID) {
		s.Early = append(s.Early, t.ID)
	}
}

// settleEarly follows what has become of the work that tasks began on.
func settleEarly(s *State) {
	s.Early = slices.DeleteFunc(s.Early, func(id string) bool {
		t := s.Task(id)
		followBases(t)
		switch {
		case t.Mark == work.Done:
			t.Early = work.Early{}
		case t.Turn == nil && t.Doing() != work.StepOpen &&
			(!t.WantsTurn() || !t.Workspace.Is(work.Ready) || t.Early.SentBack != ""):
			t.Early = work.Early{}
			if t.Workspace.Is(work.Ready) { // no turn was spent, so it can start over
				t.Workspace.State = work.Saved
			}
		case t.Early.SentBack != "" && t.Judging() && t.Work == nil && !t.approved() && t.Doing() != work.StepLand:
			waste(t) // it found nothing to do in files that will not land
			phase.SetJudging(t.Task, false)
		case t.Judging(): // a person has put its work up for judgement all the same
			t.Early.Failure = nil
		}
		s.ranked.update(t, t.met())
		return !t.Early.Began()
	})
}

func followBases(t Task) {
	var left []work.Basis
	for _, basis := range t.Early.On {
		switch under := t.State.Tasks[basis.Task]; {
		case under.Commit() != "":
		case under.Doing() == work.StepLand,
			under.Mark == work.Open && under.Judging() && !under.Failed() && under.Judged() == basis.Judged:
			left = append(left, basis)
		default:
			t.Early.SentBack = basis.Task
		}
	}
	t.Early.On = left
	if t.Early.SentBack != "" {
		phase.Carry(t.Task)
	}
}

// failTurn puts off the failure of a turn that may have met a fault in the work that it began on.
func failTurn(t Task, f work.Failure) {
	if t.Early.Under != "" && len(t.Early.On) > 0 && t.Early.SentBack == "" {
		t.Early.Failure = &f
	} else {
		fail(t, f)
	}
}

// TurnCounted settles an early turn that failed or gave up. What has not landed by now is as good as sent back.
type TurnCounted struct{ On }

func (e TurnCounted) apply(s *State) {
	t := s.Task(e.Task)
	f := *cmp.Or(t.Early.Failure, &work.Failure{Summary: "the agent gave up", Output: t.GaveUp})
	t.Early.Failure, t.GaveUp = nil, ""
	phase.Free(t.Task, work.Incomplete)
	phase.MoveOnto(t.Task, nil)
	fail(t, f)
}

// waste writes off a turn that began on work which was then sent back.
func waste(t Task) {
	t.Wasted++
	t.Early = work.Early{}
	phase.Refund(t.Task)
}
