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
	sound, _ := queue{s}.sound()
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
	imminent := func(id string) bool {
		need := s.Task(id)
		step := need.Doing()
		return core.Dependable(need) ||
			need.Gate == "" && (step == work.StepCollect || step == work.StepRelease || step == work.StepMerge)
	}
	for under := range s.Ranking().Active() {
		if under.Candidate != nil || !imminent(under.ID) {
			continue
		}
		for _, next := range s.Ranking().Dependents(under.ID) {
			if s.Ranking().Before(next, t) && next.Turn == nil &&
				!slices.ContainsFunc(s.Unmet(next.Task), func(id string) bool { return !imminent(id) }) {
				return true
			}
		}
	}
	return false
}
