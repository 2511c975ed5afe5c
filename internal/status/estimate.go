package status

import (
	"slices"
	"time"

	"ralph/internal/work"
)

// pace is the seconds that a task spends with its agent, and with its judges.
type pace struct{ turns, checks float64 }

// pace is the mean of the tasks that are done, repairs included, or until there
// is one, of those that have finished a turn.
func (t *timeline) pace() (mean pace, known bool) {
	spent, worked := map[string]pace{}, map[string]bool{}
	someDone := false
	for _, span := range t.closed {
		p := spent[span.Task]
		took := span.End.Sub(span.Start).Seconds()
		if span.Step == work.StepTurn {
			p.turns += took
		} else {
			p.checks += took
		}
		spent[span.Task] = p
		if span.Verdict == string(work.Finished) {
			worked[span.Task] = true
			someDone = someDone || t.state.Tasks[span.Task].Mark == work.Done
		}
	}
	n := 0.0
	for id := range worked {
		if !someDone || t.state.Tasks[id].Mark == work.Done {
			n++
			mean.turns += (spent[id].turns - mean.turns) / n
			mean.checks += (spent[id].checks - mean.checks) / n
		}
	}
	return mean, n > 0
}

// secondsLeft is the longer of the longest chain of open tasks, and all their
// work shared among the slots.
func (t *timeline) secondsLeft(now time.Time) *float64 {
	mean, known := t.pace()
	if !known {
		return nil
	}
	var total pace
	var longest float64
	ends := map[string]float64{}
	willNotRun := map[string]bool{}
	for _, task := range slices.Concat(t.state.Waves()...) {
		stopped := t.state.Run.Stop != nil && task.Step == nil
		behindAnother := slices.ContainsFunc(task.Needs, func(need string) bool { return willNotRun[need] })
		if task.Failed() || stopped || behindAnother {
			willNotRun[task.ID] = true
			continue
		}
		left := t.left(task, mean, now)
		total.turns += left.turns
		total.checks += left.checks
		for _, need := range task.Needs {
			ends[task.ID] = max(ends[task.ID], ends[need])
		}
		ends[task.ID] += left.turns + left.checks
		longest = max(longest, ends[task.ID])
	}
	if longest == 0 {
		return nil
	}
	rules := t.state.Run.Rules
	turns := total.turns/float64(max(1, rules.MaxParallelTurns)) + min(mean.checks, total.checks)
	return new(max(longest, turns, total.checks/float64(max(1, rules.MaxParallelChecks))))
}

// left is what remains of a task's share. A step that overruns is never thought to be all but over.
func (t *timeline) left(task *work.Task, mean pace, now time.Time) pace {
	span, busy := t.open[task.ID]
	gone := now.Sub(span.Start).Seconds()
	rest := func(whole float64) float64 { return max(whole-gone, max(whole, gone)/5) }
	switch {
	case busy && span.Step == work.StepTurn:
		return pace{rest(mean.turns), mean.checks}
	case busy:
		return pace{0, rest(mean.checks)}
	case task.Approval() == work.Due, task.Doing() == work.StepLand:
		return pace{}
	case task.Judging(), task.Turn != nil && task.Turn.Uncollected:
		return pace{0, mean.checks}
	}
	return mean
}
