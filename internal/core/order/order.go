// Package order says which of a source's tasks should start first. Like core, it has no I/O, clock or randomness.
package order

import (
	"cmp"
	"math"
	"slices"

	"ralph/internal/work"
)

// Sort orders tasks by the priority that their source gives them, and then by the chain of open tasks that waits on
// each, since the longest chain bounds the whole run. Ties keep the given order, and needs precede their dependents.
// Prioritized reports whether any task has a priority.
func Sort(ids []string, tasks map[string]*work.Task) (sorted []string, prioritized bool) {
	fromLast := dependentsFirst(ids, tasks)
	open, chain := map[string]int{}, map[string]int{} // the second has closed tasks too, to keep needs first
	for _, id := range fromLast {
		throughThis := open[id]
		if tasks[id].Mark == work.Open {
			throughThis++
		}
		for _, need := range tasks[id].Needs {
			open[need] = max(open[need], throughThis)
			chain[need] = max(chain[need], chain[id]+1)
		}
	}
	priority := priorities(fromLast, tasks)
	sorted = slices.Clone(ids)
	slices.SortStableFunc(sorted, func(a, b string) int {
		return cmp.Or(cmp.Compare(priority[b], priority[a]), open[b]-open[a], chain[b]-chain[a])
	})
	return sorted, priority != nil
}

// dependentsFirst puts each task after all those that need it.
func dependentsFirst(ids []string, tasks map[string]*work.Task) []string {
	unplaced := map[string]int{} // how many of a task's dependents are not yet in the list
	for _, id := range ids {
		for _, need := range tasks[id].Needs {
			unplaced[need]++
		}
	}
	placed := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return unplaced[id] > 0 })
	for i := 0; i < len(placed); i++ {
		for _, need := range tasks[placed[i]].Needs {
			unplaced[need]--
			if unplaced[need] == 0 {
				placed = append(placed, need)
			}
		}
	}
	return placed
}

// priorities gives no task a higher one than an open task that it needs. It returns nil if no task has a priority.
func priorities(fromLast []string, tasks map[string]*work.Task) map[string]int {
	if !slices.ContainsFunc(fromLast, func(id string) bool { return tasks[id].Priority != 0 }) {
		return nil
	}
	priority := make(map[string]int, len(fromLast))
	for _, id := range slices.Backward(fromLast) {
		t := tasks[id]
		priority[id] = t.Priority
		if Met(t) {
			priority[id] = math.MaxInt
		}
		for _, need := range t.Needs {
			priority[id] = min(priority[id], priority[need])
		}
	}
	return priority
}

// Met reports whether those who need a task can go ahead.
func Met(t *work.Task) bool { return t.Mark != work.Open && !t.Undoing() && t.Successor == nil }
