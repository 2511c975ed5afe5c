package core

import (
	"slices"
	"strings"
	"unicode"

	"ralph/internal/work"
)

// What format 1 stored is read by the rules that it was written under. Nothing here may change.

// Format 1 names no executor. It follows from these.
type (
	format1Rules struct {
		Fleet bool `json:"fleet,omitempty"`
	}
	format1Began struct {
		Delegated bool `json:"delegated,omitempty"`
	}
)

func (e format1Began) executor(r Rules) (name string, outlives bool) {
	switch {
	case e.Delegated:
		return "operator", true
	case r.Panes:
		return "tmux", true
	case r.Fleet:
		return "temporal", true
	}
	return "process", false
}

// wasTakenForSame is how format 1 told tasks apart: most of the shorter title's words are in the other.
func wasTakenForSame(t Task, spec work.Spec) bool {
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
