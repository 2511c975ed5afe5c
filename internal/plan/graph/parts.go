package graph

import (
	"cmp"
	"slices"
	"strings"
)

// IsPart reports whether an id is that of a part of another task, as T4.2 is of T4.
func IsPart(id, whole string) bool {
	n, ok := strings.CutPrefix(id, whole+".")
	return ok && n != "" && strings.Trim(n, "0123456789") == ""
}

// FollowParts reads a split in a format that has no way to state one: entries such as T4.1 and T4.2 that stand right
// above T4. They start where it would have, with its gate, and take turns. It comes last.
func (doc *Document) FollowParts() {
	var wholes, order []*Entry     // those that the next entry up could be a part of; those that have parts
	parts := map[*Entry][]*Entry{} // the last first
	for _, e := range slices.Backward(doc.Entries) {
		if e.IsGroup {
			continue
		}
		for len(wholes) > 0 && !doc.claimsPart(e, wholes[len(wholes)-1]) {
			wholes = wholes[:len(wholes)-1]
		}
		if len(wholes) > 0 {
			whole := wholes[len(wholes)-1]
			if parts[whole] = append(parts[whole], e); len(parts[whole]) == 1 {
				order = append(order, whole)
			}
		}
		wholes = append(wholes, e)
	}
	isPart := map[*Entry]bool{}
	for _, whole := range order {
		needs := slices.DeleteFunc(slices.Clone(whole.Needs), func(id string) bool { return IsPart(id, whole.ID) })
		after, next := whole.After, whole
		for _, part := range parts[whole] {
			part.Gate, part.Priority, isPart[part] = cmp.Or(part.Gate, whole.Gate), whole.Priority, true
			next.After, next = append(slices.Clip(next.After), part), part
		}
		next.Needs, next.After = slices.Concat(next.Needs, needs), slices.Concat(next.After, after)
	}
	if order == nil {
		return
	}
	for i, wave := range doc.Waves { // a part belongs in the wave of its whole
		wave = slices.DeleteFunc(slices.Clone(wave), func(e *Entry) bool { return isPart[e] })
		for n := 0; n < len(wave); n++ {
			wave = append(wave, parts[wave[n]]...)
		}
		doc.Waves[i] = wave
	}
}

// claimsPart reports whether e is a part of whole. Where the format has no ids, a part has its own in its title.
func (doc *Document) claimsPart(e, whole *Entry) bool {
	if id, title := CutID(e.Title); e.derived && IsPart(id, whole.ID) && title != "" && !doc.HasID(id) {
		e.ID, e.Title = id, title
	}
	return IsPart(e.ID, whole.ID)
}

// HasID reports whether any entry has that id, in any case.
func (doc *Document) HasID(id string) bool {
	return slices.ContainsFunc(doc.Entries, func(e *Entry) bool { return FoldID(e.ID) == FoldID(id) })
}
