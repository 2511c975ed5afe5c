package schedule

import (
	"slices"

	"ralph/internal/core"
	"ralph/internal/work"
)

// earlyStarts returns the tasks that could start on candidates, each with the first commit that has all it needs.
func earlyStarts(s *core.State) (starts []start) {
	limit := s.Run.EarlyDepth()
	if limit == 0 {
		return nil
	}
	depths := map[string]int{} // of the candidates so far: how many unlanded tasks, each needing the last, end there
	depthUnder := func(t core.Task) (depth int, covered bool) {
		for _, need := range s.Unmet(t.Task) {
			if depths[need] == 0 {
				return 0, false
			}
			depth = max(depth, depths[need])
		}
		return depth, true
	}
	sound, _ := queue{s: s, tip: s.Tip}.sound()
	for _, id := range sound {
		under := s.Task(id)
		if !expectedToLand(under) { // no later candidate holds its work
			continue
		}
		if !core.Dependable(under) { // every later one does
			break
		}
		depth, _ := depthUnder(under)
		depths[id] = depth + 1
		for _, t := range s.Ranking().Dependents(id) {
			// Tries would multiply what is at stake.
			if depth, ok := depthUnder(t); ok && depth <= limit && core.MayStartEarly(t) && len(authorsOfTries(t)) <= 1 {
				starts = append(starts, start{t, under.Candidate.Commit})
			}
		}
	}
	return starts
}

// outrankedSoon reports whether work that is moments from its candidate would let a longer path than t's start.
func outrankedSoon(t core.Task) bool {
	s := t.State
	if s.Run.EarlyDepth() == 0 || urgency(t) > 0 {
		return false
	}
	for under := range s.Ranking().Active() {
		if under.Candidate != nil || !imminent(under) {
			continue
		}
		for _, next := range s.Ranking().Dependents(under.ID) {
			if s.Ranking().Before(next, t) && next.Turn == nil &&
				!slices.ContainsFunc(s.Unmet(next.Task), func(id string) bool { return !imminent(s.Task(id)) }) {
				return true
			}
		}
	}
	return false
}

// afterRivals moves a first turn onto the candidates of the tasks that it collides with, where it cannot conflict
// with them. It reports false while one of those is moments from its candidate.
func afterRivals(next start) (_ start, ready bool) {
	t, s := next.Task, next.State
	limit := s.Run.EarlyDepth()
	if limit == 0 || next.onto != s.Tip || urgency(t) > untouched || t.Work != nil || t.Workspace != nil ||
		t.ReadOnly || len(authorsOfTries(t)) > 1 {
		return next, true
	}
	rivals := next.rivals(&filesAtWork{s: s})
	if len(rivals) == 0 || slices.ContainsFunc(rivals, func(r core.Task) bool { return !imminent(r) }) {
		return next, true
	}
	if slices.ContainsFunc(rivals, func(r core.Task) bool { return r.Candidate == nil }) {
		return next, false
	}
	sound, _ := queueOf(t).sound()
	for _, id := range sound {
		under := s.Task(id)
		if !expectedToLand(under) {
			continue
		}
		limit--
		if limit < 0 || !core.Dependable(under) {
			break
		}
		rivals = slices.DeleteFunc(rivals, func(r core.Task) bool { return r.ID == id })
		if len(rivals) == 0 {
			return start{t, under.Candidate.Commit}, true
		}
	}
	return next, true
}

// baseMayLand reports whether it is worth waiting to see if the work that a task began on lands as it was.
// A task waits for its needs in any case, but for other work only while that is on its way.
func baseMayLand(t core.Task) bool {
	awaited := func(basis work.Basis) bool {
		return slices.Contains(t.Needs, basis.Task) || t.State.Task(basis.Task).WantsQueue()
	}
	return t.Early.SentBack == "" && slices.ContainsFunc(t.Early.On, awaited)
}

// gaveUpOnLostBase reports whether a task's agent gave up on top of work that was then sent back. That work may
// have been the reason, and if it was not, the agent will say so again.
func gaveUpOnLostBase(t core.Task) bool {
	hold := t.Hold()
	return hold != nil && hold.Cause == work.Incomplete && t.Early.SentBack != "" && !t.MidTurn() && !t.Failed()
}

// imminent reports whether a task has a candidate to build on, or is moments from one.
func imminent(t core.Task) bool {
	step := t.Doing()
	return core.Dependable(t) ||
		t.Gate == "" && (step == work.StepCollect || step == work.StepRelease || step == work.StepMerge)
}
