package core

import (
	"iter"
	"slices"

	"ralph/internal/core/order"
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
	kinds       order.Kinds
	unlike      []int // by rank, the next whose task names other files
	prioritized bool  // then the order depends on which tasks are open
}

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

func rank(s *State) *Ranking {
	r := &Ranking{planned: len(s.Order), rank: make(map[string]int, len(s.Tasks)), dependents: map[string][]Task{}}
	var ids, others []string
	ids, r.prioritized = order.Sort(s.Order, s.Tasks)
	for at, id := range ids {
		r.rank[id] = at
	}
	for id := range s.Tasks {
		if _, planned := r.rank[id]; !planned {
			others = append(others, id)
		}
	}
	slices.Sort(others)
	for at, id := range append(ids, others...) {
		r.tasks = append(r.tasks, s.Task(id))
		r.rank[id] = at
	}
	for _, id := range s.Order {
		for _, need := range s.Tasks[id].Needs {
			r.dependents[need] = append(r.dependents[need], s.Task(id))
		}
	}
	r.kinds, r.unlike = order.NewKinds(len(r.tasks)), make([]int, len(r.tasks))
	for at, t := range slices.Backward(r.tasks) {
		r.unlike[at] = at + 1
		if at+1 < len(r.tasks) && slices.Equal(t.Names, r.tasks[at+1].Names) {
			r.unlike[at] = r.unlike[at+1]
		}
		r.classify(t)
	}
	return r
}

// update follows an event that changed one task, and so may have freed its dependents.
func (r *Ranking) update(t Task, wasMet bool) {
	if r == nil {
		return
	}
	r.classify(t)
	if t.met() != wasMet && r.prioritized {
		t.State.ranked = nil
	} else if t.met() != wasMet {
		for _, dependent := range r.dependents[t.ID] {
			r.classify(dependent)
		}
	}
}

func (r *Ranking) classify(t Task) { r.kinds.Set(r.rank[t.ID], kindOf(t)) }

// all yields the tasks of a kind, by priority. With one that it passes over go those next to it that name the same.
func (r *Ranking) all(kind byte, passOver func(Task) bool) iter.Seq[Task] {
	return func(yield func(Task) bool) {
		for at := r.kinds.Next(kind, 0); at >= 0; at = r.kinds.Next(kind, at+1) {
			if passOver != nil && passOver(r.tasks[at]) {
				at = r.unlike[at] - 1
			} else if !yield(r.tasks[at]) {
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
