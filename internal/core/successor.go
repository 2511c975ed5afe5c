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
func (it *Item) supersede(spec Spec, exact bool) bool {
	if it.Successor == nil && (exact && it.isSame(spec) || !exact && it.wasTakenForSame(spec)) {
		return false
	}
	if it.Mark == Open {
		it.closeOut()
	}
	it.Mark, it.Successor = Removed, &spec
	return true
}

// isSame reports whether spec says what the item does. No likeness is enough:
// "version 1" and "version 2" are nearer than a typo and its correction.
func (it *Item) isSame(spec Spec) bool {
	unknown := it.Digest == ""                      // format 1 kept only the title
	settled := it.Mark == Done && spec.Mark == Done // trackers add to a task as they close it
	return it.Title == spec.Title && (it.Digest == spec.Digest || unknown || settled)
}

// succeed puts a waiting successor in the item's place, if that is free.
func (s *State) succeed(it *Item) {
	if next := it.Successor; next != nil && it.Step == "" && it.Desk == nil {
		if it.Ref != "" {
			it.Abandoned = append(slices.Clone(it.Abandoned), it.Ref)
		}
		it.Spec, it.Progress, it.Usage, it.Successor = *next, next.untouched(), Usage{}, nil
		it.Inherited, s.sorted = true, nil
	}
}

// wasTakenForSame is the rule by which format 1 wrote its events, and so the one
// by which they must be read: most of the shorter title's words are in the other.
func (it *Item) wasTakenForSame(spec Spec) bool {
	a, b := titleWords(it.Title), titleWords(spec.Title)
	if len(a) > len(b) {
		a, b = b, a
	}
	shared := len(slices.DeleteFunc(slices.Clone(a), func(word string) bool { return !slices.Contains(b, word) }))
	begun := it.Turn != nil || it.Commit != "" || it.Desk != nil || it.Work != nil
	return !begun || it.Title == spec.Title || 3*shared > 2*len(a)
}

func titleWords(title string) []string {
	return strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}
