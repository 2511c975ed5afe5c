package work

import (
	"fmt"
	"strings"
)

// MostTries bounds best_of.
const MostTries = 16

// Tries are those of a task whose first attempt is made several times.
type Tries struct {
	IDs     []string `json:"ids,omitempty"` // best first, once one is picked
	Running bool     `json:"running,omitempty"`
	Picked  string   `json:"picked,omitempty"` // the one whose work the task took over
}

// tryMark is in no id of a plan, and is safe in a ref, a file's name and a shell.
const tryMark = "+"

// TryID returns the id of a task's nth try.
func TryID(task string, n int) string { return fmt.Sprint(task, tryMark, n) }

// IsTry reports whether the spec is that of one try at a task.
func (a Spec) IsTry() bool { return strings.Contains(a.ID, tryMark) }

// OwnID is the id in the source: a try's is that of its task.
func (a Spec) OwnID() string { id, _, _ := strings.Cut(a.ID, tryMark); return id }

// TryNumber is "" unless the spec is that of a try.
func (a Spec) TryNumber() string { _, n, _ := strings.Cut(a.ID, tryMark); return n }

// TrySpec returns that of a try at the task. The gate is the task's own affair.
func (a Spec) TrySpec(id string, by Author) Spec {
	a.ID, a.Agent, a.Model, a.Gate, a.BestOf = id, by.Agent, by.Model, "", 0
	return a
}

// TryState is how far a try has come.
type TryState string

// The states of a try.
const (
	TryUnfinished TryState = "unfinished"
	TryPassed     TryState = "passed"
	TryHeld       TryState = "held" // it would need a person to go on
	TryFailed     TryState = "failed"
)

// TryState returns how far a try has come, or had when it was closed.
func (p *Progress) TryState() TryState {
	switch {
	case p.Ended != "":
		return p.Ended
	case p.Failed():
		return TryFailed
	case p.Hold() != nil:
		return TryHeld
	case p.Approval() == Due:
		return TryPassed
	}
	return TryUnfinished
}
