package phase

import (
	"slices"
	"strings"
	"unicode"

	"ralph/internal/work"
)

// IsSame reports whether spec says what the task does, so that the task keeps its progress. No likeness is enough:
// "version 1" and "version 2" are nearer than a typo and its correction.
func IsSame(t *work.Task, spec work.Spec) bool {
	unknown := t.Digest == ""                                // format 1 kept only the title
	settled := t.Mark == work.Done && spec.Mark == work.Done // trackers add to a task as they close it
	return t.Title == spec.Title && (t.Digest == spec.Digest || unknown || settled)
}

// WasSame is IsSame as format 1 had it: most of the shorter title's words are in the other. Old journals are read by
// it, so it may not change.
func WasSame(t *work.Task, spec work.Spec) bool {
	a, b := titleWords(t.Title), titleWords(spec.Title)
	if len(a) > len(b) {
		a, b = b, a
	}
	shared := len(slices.DeleteFunc(slices.Clone(a), func(word string) bool { return !slices.Contains(b, word) }))
	begun := t.Turn != nil || t.Commit() != "" || t.Workspace != nil || t.Work != nil
	return !begun || t.Title == spec.Title || 3*shared > 2*len(a)
}

func titleWords(title string) []string {
	divides := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	return strings.FieldsFunc(strings.ToLower(title), divides)
}
