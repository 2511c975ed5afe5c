package core

import (
	"slices"
	"strings"
	"unicode"
)

// People rewrite a plan for the next feature and start again from T1. The new T1
// must inherit nothing: not the old one's work, attempts, approval or commit.
// So the old item is closed as if it had been removed, and its successor takes
// its place once its steps have ended and its workspace has been saved.

// supersede reports whether spec is another task under the item's id, and if so
// makes it the successor.
func (it *Item) supersede(spec Spec) bool {
	begun := it.Turn != nil || it.Commit != "" || it.Desk != nil || it.Work != nil
	if it.Successor == nil && (!begun || reworded(it.Title, spec.Title)) {
		return false
	}
	if it.Mark == Open {
		it.closeOut()
	}
	it.Mark, it.Successor = Removed, &spec
	return true
}

// succeed puts a waiting successor in the item's place, if that is free.
func (s *State) succeed(it *Item) {
	if next := it.Successor; next != nil && it.Step == "" && it.Desk == nil {
		it.Spec, it.Progress, it.Usage, it.Successor = *next, next.untouched(), Usage{}, nil
		it.Inherited, s.sorted = true, nil
	}
}

// reworded reports whether two titles are alike enough to be one task's: most
// of the shorter one's words are in the other.
func reworded(old, edited string) bool {
	a, b := titleWords(old), titleWords(edited)
	if len(a) > len(b) {
		a, b = b, a
	}
	shared := len(slices.DeleteFunc(slices.Clone(a), func(word string) bool { return !slices.Contains(b, word) }))
	return old == edited || 3*shared > 2*len(a)
}

func titleWords(title string) []string {
	return strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}
