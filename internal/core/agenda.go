package core

import (
	"bytes"
	"iter"
	"slices"
	"strings"
)

// agenda sorts the items by priority and by whether a decision could concern
// them, so that a decision costs the same in a plan of any size. It is derived
// from the state, and made again after an event that may touch many items.
type agenda struct {
	ranked     []*Item // the plan's items by priority, then those that have left it
	planned    int
	rank       map[string]int
	dependents map[string][]*Item
	kinds      []byte // by rank
}

// The kinds of item.
const (
	dormant byte = iota // closed, or waiting for what it needs
	fresh               // it could only be given its first turn
	active              // it has a step, a workspace, work, or a person's attention
)

func (s *State) kindOf(it *Item) byte {
	switch {
	case it.Step != "", it.Desk != nil, it.Occupied, it.Undo, it.Visited:
		return active
	case it.Mark != Open, !it.Check && !s.needsMet(it):
		return dormant
	case it.Turn == nil && !it.Worked && it.Asked == Asked{} && it.Hold == nil && it.Gate != ManualGate:
		return fresh
	}
	return active
}

// rankItems orders items by the length of the chain that waits on each, since
// the longest chain bounds the whole run. Ties keep the plan's order.
func (s *State) rankItems() *agenda {
	a := &agenda{planned: len(s.Order), rank: make(map[string]int, len(s.Items)), dependents: map[string][]*Item{}}
	waiting := map[string]int{} // dependents whose own chain is not yet known
	for _, id := range s.Order {
		a.ranked, a.rank[id] = append(a.ranked, s.Items[id]), 0
		for _, need := range s.Items[id].Needs {
			a.dependents[need] = append(a.dependents[need], s.Items[id])
			waiting[need]++
		}
	}
	chain := map[string]int{}
	known := slices.DeleteFunc(slices.Clone(s.Order), func(id string) bool { return waiting[id] > 0 })
	for i := 0; i < len(known); i++ {
		for _, need := range s.Items[known[i]].Needs {
			chain[need] = max(chain[need], chain[known[i]]+1)
			if waiting[need]--; waiting[need] == 0 {
				known = append(known, need)
			}
		}
	}
	slices.SortStableFunc(a.ranked, func(a, b *Item) int { return chain[b.ID] - chain[a.ID] })

	for id, it := range s.Items {
		if _, planned := a.rank[id]; !planned {
			a.ranked = append(a.ranked, it)
		}
	}
	slices.SortFunc(a.ranked[a.planned:], func(a, b *Item) int { return strings.Compare(a.ID, b.ID) })
	for i, it := range a.ranked {
		a.rank[it.ID], a.kinds = i, append(a.kinds, s.kindOf(it))
	}
	return a
}

func (s *State) agenda() *agenda {
	if s.sorted == nil {
		s.sorted = s.rankItems()
	}
	return s.sorted
}

// resort follows an event that changed one item, and so may have freed its dependents.
func (s *State) resort(it *Item, wasMet bool) {
	a := s.sorted
	if a == nil {
		return
	}
	a.kinds[a.rank[it.ID]] = s.kindOf(it)
	if it.met() != wasMet {
		for _, dependent := range a.dependents[it.ID] {
			a.kinds[a.rank[dependent.ID]] = s.kindOf(dependent)
		}
	}
}

// all yields the items of a kind, by priority.
func (a *agenda) all(kind byte) iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		for at := 0; ; at++ {
			skip := bytes.IndexByte(a.kinds[at:], kind)
			if at += skip; skip < 0 || !yield(a.ranked[at]) {
				return
			}
		}
	}
}

// Active yields, by priority, every item that has a step in flight, a workspace,
// work that may yet land, or a person's attention.
func (s *State) Active() iter.Seq[*Item] { return s.agenda().all(active) }

// byPriority returns the plan's items. Needs always come before their dependents.
func (s *State) byPriority() []*Item { return s.agenda().ranked[:s.sorted.planned] }

// Waves returns the open items in the order that a run with no failures would
// take them. Each wave needs only those before it.
func (s *State) Waves() [][]*Item {
	var waves [][]*Item
	wave := map[string]int{}
	for _, it := range s.byPriority() {
		if it.Mark != Open || !s.Selected(it) {
			continue
		}
		n := 0
		for _, need := range it.Needs {
			n = max(n, wave[need])
		}
		if n == len(waves) {
			waves = append(waves, nil)
		}
		waves[n], wave[it.ID] = append(waves[n], it), n+1
	}
	return waves
}
