package core

import (
	"fmt"
	"slices"
	"strings"
)

// Undo asks for a done item to be reverted and reopened. The revert goes through
// the landing queue like any work, after those of the items that need it.
type Undo struct {
	On
	Cascade bool `json:"cascade,omitempty"`
	// Commits are the landings that git knows of, for those the journal does not.
	Commits map[string]string `json:"commits,omitempty"`
}

// DoneDependents returns the done items that need the given one, however
// indirectly, in the plan's order.
func (s *State) DoneDependents(id string) []string {
	affected := map[string]bool{id: true}
	for _, it := range s.byPriority() { // needs come before their dependents
		if slices.ContainsFunc(it.Needs, func(need string) bool { return affected[need] }) {
			affected[it.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Order), func(other string) bool {
		return other == id || !affected[other] || s.Items[other].Mark != Done
	})
}

func (e Undo) refusal(s *State) error {
	if it := s.Items[e.Task]; it.Mark != Done && !it.Undo { // the plan may be ahead of a revert that a crash cut short
		return fmt.Errorf("%s is not done, so there is nothing to undo", e.Task)
	}
	if dependents := s.DoneDependents(e.Task); len(dependents) > 0 && !e.Cascade {
		return fmt.Errorf("%s is needed by work that is done: %s.\nTo undo that too: ralph undo %[1]s --cascade", e.Task, strings.Join(dependents, ", "))
	}
	return s.stillGoing()
}

func (e Undo) apply(s *State) {
	for _, id := range append(s.DoneDependents(e.Task), e.Task) {
		it := s.Items[id]
		if it.Commit == "" && !it.Inherited {
			it.Commit = e.Commits[id]
		}
		it.Undo, it.Failure, it.Passed = true, nil, ""
	}
}

// undoable reports whether it is the item's turn to be reverted.
func (s *State) undoable(it *Item) bool {
	return it.Undo && !slices.ContainsFunc(s.DoneDependents(it.ID), func(id string) bool { return s.Items[id].Undo })
}

// dropUndo gives up on reverting an item, and on all that waited for that.
func (s *State) dropUndo(it *Item, why Failure) {
	for _, other := range s.Items {
		if other.Undo && slices.Contains(s.DoneDependents(other.ID), it.ID) {
			other.Undo, other.Failure = false, &Failure{Summary: it.ID + " needs it, and could not be undone first: " + why.Summary}
		}
	}
	it.Undo, it.Failure = false, &why
}
