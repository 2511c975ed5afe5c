package core

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"ralph/internal/work"
)

// What format 1 stored is read by the rules that it was written under. Nothing here may change.

// format1Events has an event for each judge, where there is now one for all.
var format1Events = map[string]func([]byte) (Event, error){
	"Hooked": func(data []byte) (Event, error) {
		var e struct {
			On
			work.Amendment
			Refusal *work.Failure
		}
		err := json.Unmarshal(data, &e)
		v := work.SendBackIf(e.Refusal)
		v.Amendment = e.Amendment
		return VerdictGiven{On: e.On, Step: work.StepAmend, Verdict: v}, err
	},
	"Checked": func(data []byte) (Event, error) {
		var e struct {
			On
			Failure *work.Failure
			Early   bool
		}
		err := json.Unmarshal(data, &e)
		return VerdictGiven{On: e.On, Step: work.StepTest, Verdict: work.SendBackIf(e.Failure), Early: e.Early}, err
	},
	"Reviewed": func(data []byte) (Event, error) {
		var e struct {
			On
			work.Outcome
			Agent, Work string
		}
		err := json.Unmarshal(data, &e)
		return VerdictGiven{On: e.On, Step: work.StepRead, Agent: e.Agent, Judged: e.Work, Verdict: e.AsReview()}, err
	},
}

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
func wasTakenForSame(t task, spec work.Spec) bool {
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
