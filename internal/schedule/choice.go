package schedule

import (
	"slices"

	"ralph/internal/core"
	"ralph/internal/work"
)

// start is a task that could have a turn, and the commit that it would start from.
type start struct {
	core.Task
	onto string
}

// lookAhead bounds the search for a task that collides with none, or a decision's cost would grow with the plan.
// Tasks in a row that name the same files count as one.
const lookAhead = 100

// choose returns the start that goes next, given the tasks that were begun and may go on. It has no task if none does.
func choose(s *core.State, begun []core.Task, busy load) start {
	var best start
	var bestCollides bool
	taken := &filesAtWork{s: s}
	consider := func(next start) (collides bool) {
		if Suspect(next.Task) != "" {
			return true
		}
		collides = len(next.rivals(taken)) > 0
		if best.Task.Task == nil || next.beats(collides, best, bestCollides) {
			best, bestCollides = next, collides
		}
		return collides
	}
	for _, t := range begun {
		consider(start{t, t.Tip()})
	}
	for _, early := range earlyStarts(s) {
		consider(early)
	}
	seen := 0 // that collide. None but the first of those can be the best.
	isTaken := func(file string) bool { return taken.of(file) != nil }
	ruledOut := func(t core.Task) bool {
		if seen == 0 || seen >= lookAhead || !slices.ContainsFunc(t.Names, isTaken) {
			return false
		}
		seen++
		return true
	}
	for t := range s.Ranking().Fresh(ruledOut) {
		if !t.MayStart() || t.WritesInCheckout() && busy.checkout {
			continue
		}
		seen++
		if !consider(start{t, t.Tip()}) || seen >= lookAhead {
			break
		}
	}
	return best
}

// beats puts first what cannot wait, then what collides with nothing, then what was begun, then the longest path.
func (a start) beats(aCollides bool, b start, bCollides bool) bool {
	switch ua, ub := urgency(a.Task), urgency(b.Task); {
	case aCollides != bCollides && max(ua, ub) < lostRace:
		return bCollides
	case ua != ub:
		return ua > ub
	}
	return a.State.Ranking().Before(a.Task, b.Task)
}

// The urgencies, from the least.
const (
	untouched = iota
	underWay
	lostRace
	sent
)

func urgency(t core.Task) int {
	switch {
	case t.Writing().Sent:
		return sent
	case t.Races > 0:
		return lostRace
	case t.Turn != nil, t.IsTry():
		return underWay
	}
	return untouched
}

// filesAtWork has, for each file, the tasks on their way to landing that name it or have changed it.
// It looks only when it is asked, since much work may be waiting for checks, and many tasks name no file.
type filesAtWork struct {
	s     *core.State
	tasks map[string][]core.Task
}

func (f *filesAtWork) of(file string) []core.Task {
	if f.tasks == nil {
		f.tasks = map[string][]core.Task{}
		for t := range f.s.Ranking().Active() {
			queues := t.Judging() && t.Hold() == nil && !t.Failed() && t.Approval() != work.Due
			if queues || t.Step != nil || t.Workspace.Is(work.Ready) {
				for _, known := range t.KnownFiles() {
					f.tasks[known] = append(f.tasks[known], t)
				}
			}
		}
	}
	return f.tasks[file]
}

// rivals returns the tasks that share a file with this one, and whose work its turn would not start from.
func (a start) rivals(taken *filesAtWork) (rivals []core.Task) {
	for _, file := range a.KnownFiles() {
		for _, t := range taken.of(file) {
			builtOn := a.onto != a.Tip() && t.Candidate != nil
			if t.OwnID() != a.OwnID() && t.Branch == a.Branch && !builtOn {
				rivals = append(rivals, t)
			}
		}
	}
	return rivals
}
