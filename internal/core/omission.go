package core

import (
	"slices"
	"strings"
)

// Omission is something that was written in an item's workspace and cannot land.
// It is kept under a ref of its own.
type Omission struct {
	Kind   OmissionKind `json:"kind"`
	Paths  []string     `json:"paths"` // the first of them
	Count  int          `json:"count"`
	Ref    string       `json:"ref"`
	Tree   string       `json:"tree,omitempty"`
	Worker string       `json:"worker,omitempty"` // in whose clone the ref is, if not in this one
}

// OmissionKind says why something cannot land.
type OmissionKind string

// The kinds that change an item's way.
const (
	OmittedIgnored   OmissionKind = "ignored"
	OmittedLink      OmissionKind = "link"
	OmittedNested    OmissionKind = "nested"
	OmittedBranch    OmissionKind = "branch"
	OmittedSubmodule OmissionKind = "submodule"
)

// OmittedAs returns the item's omissions of some kinds.
func (it *Item) OmittedAs(kinds ...OmissionKind) []Omission {
	return slices.DeleteFunc(slices.Clone(it.Omitted), func(o Omission) bool { return !slices.Contains(kinds, o.Kind) })
}

// noteOmitted takes in a snapshot's omissions, and reports whether a submodule
// has edits that were not known.
func (it *Item) noteOmitted(found []Omission) (newInSubmodule bool) {
	afterTurn := it.Turn != nil && it.Turn.Unjudged
	if afterTurn {
		found = slices.Concat(found, it.Turn.Omitted)
	}
	// A workspace that was laid out again lacks them, and the agent is yet to hear of them.
	if it.ReadOnly || len(found) == 0 && !afterTurn {
		return false
	}
	known := it.Omitted
	it.Omitted = found
	return slices.ContainsFunc(it.OmittedAs(OmittedSubmodule), func(o Omission) bool {
		return !slices.ContainsFunc(known, func(other Omission) bool { return other.Ref == o.Ref })
	})
}

// holdForSubmodule keeps an item from being ticked while part of its work belongs to another repository.
func (it *Item) holdForSubmodule() {
	var paths []string
	for _, o := range it.OmittedAs(OmittedSubmodule) {
		paths = append(paths, o.Paths...)
	}
	it.Hold, it.Worked, it.Approval = &Hold{Cause: InSubmodule, Reason: strings.Join(paths, ", ")}, false, ""
}

// owesTelling reports whether the agent may think that it has delivered files
// which would not land. It gets one turn, at no attempt, to put that right.
func (s *State) owesTelling(it *Item) bool {
	return !it.Told && it.Gate != ManualGate && s.Mode == Auto && len(it.OmittedAs(OmittedIgnored, OmittedLink, OmittedNested, OmittedBranch)) > 0
}
