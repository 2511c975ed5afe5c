package core

import (
	"bytes"
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"ralph/internal/work"
)

// Ranking sorts the tasks by priority and by whether a decision could concern
// them, so that a decision costs the same in a plan of any size. It is derived
// from the state, and made again after an event that may touch many tasks.
type Ranking struct {
	tasks       []Task // the source's by priority, then tries and those that have left it
	planned     int
	rank        map[string]int
	dependents  map[string][]Task
	kinds       []byte  // by rank
	spans       [3]span // by kind, the ranks outside which there is none
	unlike      []int   // by rank, the next whose task names other files
	prioritized bool    // then the order depends on which tasks are open
}

type span struct{ from, to int }

// The kinds of task.
const (
	dormant byte = iota // closed, or waiting for what it needs
	fresh               // it could only be given its first turn
	active              // it has a step, a workspace, work, or a person's attention
)

func kindOf(t Task) byte {
	switch {
	case t.Step != nil, t.Workspace != nil, t.Occupied, t.Undoing(), t.Asked.Visit, t.IsTry() && t.Mark == work.Open:
		return active
	case t.Mark == work.Open && (t.Early.Began() || t.Split.Unseen != nil):
		return active
	case t.Mark != work.Open, !t.Asked.Check && !t.needsMet():
		return dormant
	case t.Turn == nil && t.Active() == work.Writing{} && t.Asked == work.Asked{} && t.Hold() == nil &&
		t.Gate != work.ManualGate && !t.Tries.Running:
		return fresh
	}
	return active
}

// Ranking returns that of the state as it is now.
func (s *State) Ranking() *Ranking {
	if s.ranked == nil {
		s.ranked = rank(s)
	}
	return s.ranked
}

// rank orders tasks by the priority that their source gives them, and then by the chain of open tasks that waits on
// each, since the longest chain bounds the whole run. Ties keep the source's order.
func rank(s *State) *Ranking {
	r := &Ranking{planned: len(s.Order), rank: make(map[string]int, len(s.Tasks)), dependents: map[string][]Task{}}
	waiting := map[string]int{} // dependents whose own chain is not yet known
	for _, id := range s.Order {
		t := s.Task(id)
		r.tasks, r.rank[id] = append(r.tasks, t), 0
		for _, need := range t.Needs {
			r.dependents[need] = append(r.dependents[need], t)
			waiting[need]++
		}
	}
	open, chain := map[string]int{}, map[string]int{} // the second has closed tasks too, to keep needs first
	known := slices.DeleteFunc(slices.Clone(s.Order), func(id string) bool { return waiting[id] > 0 })
	for i := 0; i < len(known); i++ {
		t, own := s.Tasks[known[i]], 0
		if t.Mark == work.Open {
			own = 1
		}
		for _, need := range t.Needs {
			open[need], chain[need] = max(open[need], open[t.ID]+own), max(chain[need], chain[t.ID]+1)
			if waiting[need]--; waiting[need] == 0 {
				known = append(known, need)
			}
		}
	}
	priority := priorities(s, known)
	r.prioritized = priority != nil
	slices.SortStableFunc(r.tasks, func(a, b Task) int {
		return cmp.Or(cmp.Compare(priority[b.ID], priority[a.ID]), open[b.ID]-open[a.ID], chain[b.ID]-chain[a.ID])
	})

	for id := range s.Tasks {
		if _, planned := r.rank[id]; !planned {
			r.tasks = append(r.tasks, s.Task(id))
		}
	}
	slices.SortFunc(r.tasks[r.planned:], func(a, b Task) int { return strings.Compare(a.ID, b.ID) })
	r.kinds, r.unlike = make([]byte, len(r.tasks)), make([]int, len(r.tasks))
	for i, t := range slices.Backward(r.tasks) {
		if r.rank[t.ID], r.unlike[i] = i, i+1; i+1 < len(r.tasks) && slices.Equal(t.Names, r.tasks[i+1].Names) {
			r.unlike[i] = r.unlike[i+1]
		}
		r.sort(t)
	}
	return r
}

// priorities gives no task a higher one than an open task that it needs, so that needs still come first. The ids have
// dependents first. It returns nil if no task has a priority.
func priorities(s *State, ids []string) map[string]int {
	if !slices.ContainsFunc(ids, func(id string) bool { return s.Tasks[id].Priority != 0 }) {
		return nil
	}
	priority := make(map[string]int, len(ids))
	for _, id := range slices.Backward(ids) {
		t := s.Task(id)
		if priority[id] = t.Priority; t.met() {
			priority[id] = math.MaxInt
		}
		for _, need := range t.Needs {
			priority[id] = min(priority[id], priority[need])
		}
	}
	return priority
}

// update follows an event that changed one task, and so may have freed its dependents.
func (r *Ranking) update(t Task, wasMet bool) {
	if r == nil {
		return
	}
	r.sort(t)
	if t.met() != wasMet && r.prioritized {
		t.State.ranked = nil
	} else if t.met() != wasMet {
		for _, dependent := range r.dependents[t.ID] {
			r.sort(dependent)
		}
	}
}

// sort gives a task its kind.
func (r *Ranking) sort(t Task) {
	at, kind := r.rank[t.ID], kindOf(t)
	was, now := r.kinds[at], &r.spans[kind]
	if r.kinds[at] = kind; now.from == now.to {
		now.from, now.to = at, at
	}
	now.from, now.to = min(now.from, at), max(now.to, at+1)
	for old := &r.spans[was]; old.from < old.to && r.kinds[old.from] != was; {
		old.from++
	}
}

// all yields the tasks of a kind, by priority. With one that it passes over go those next to it that name the same.
func (r *Ranking) all(kind byte, passOver func(Task) bool) iter.Seq[Task] {
	return func(yield func(Task) bool) {
		for at := r.spans[kind].from; at < r.spans[kind].to; at++ {
			skip := bytes.IndexByte(r.kinds[at:r.spans[kind].to], kind)
			if at += skip; skip >= 0 && passOver != nil && passOver(r.tasks[at]) {
				at = r.unlike[at] - 1
			} else if skip < 0 || !yield(r.tasks[at]) {
				return
			}
		}
	}
}

// Active yields the tasks that have been begun, and that a decision could concern.
func (r *Ranking) Active() iter.Seq[Task] { return r.all(active, nil) }

// Fresh yields those that could only be given their first turn, but for any whose Names rule them out.
func (r *Ranking) Fresh(ruledOut func(Task) bool) iter.Seq[Task] { return r.all(fresh, ruledOut) }

// Dependents returns the tasks that need one.
func (r *Ranking) Dependents(id string) []Task { return r.dependents[id] }

// Before reports whether one task has priority over another.
func (r *Ranking) Before(a, b Task) bool { return r.rank[a.ID] < r.rank[b.ID] }

// byPriority returns the source's tasks. Needs always come before their dependents.
func (r *Ranking) byPriority() []Task { return r.tasks[:r.planned] }

// Active yields, by priority, every task that has a step in flight, a workspace,
// work that may yet land, or a person's attention.
func (s *State) Active() iter.Seq[*work.Task] {
	return func(yield func(*work.Task) bool) {
		s.Ranking().Active()(func(t Task) bool { return yield(t.Task) })
	}
}

// Waves returns the open tasks in the order that a run with no failures would
// take them. Each wave needs only those before it.
func (s *State) Waves() (waves [][]*work.Task) {
	wave := map[string]int{}
	for _, t := range s.Ranking().byPriority() {
		if t.Mark != work.Open || !s.Selected(t.Task) {
			continue
		}
		n := 0
		for _, need := range t.Needs {
			n = max(n, wave[need])
		}
		if n == len(waves) {
			waves = append(waves, nil)
		}
		waves[n], wave[t.ID] = append(waves[n], t.Task), n+1
	}
	return waves
}
