package core

import (
	"maps"
	"slices"
)

// Clone returns a copy that can take events of its own.
func (s *State) Clone() *State {
	c := *s
	c.Order, c.Queue, c.Pauses, c.sorted = slices.Clone(s.Order), slices.Clone(s.Queue), maps.Clone(s.Pauses), nil
	c.Items = make(map[string]*Item, len(s.Items))
	for id, it := range s.Items {
		c.Items[id] = new(it.Clone())
	}
	return &c
}
