package core

import (
	"errors"
	"fmt"

	"ralph/internal/work"
)

// ErrStale refuses an intent about work or a question that is no longer the task's.
var ErrStale = errors.New("has changed since it was shown")

// Seen is what a person had in front of them when they decided. An empty field binds nothing.
type Seen struct {
	Work     string `json:"work,omitempty"`     // a Task.Version
	Question string `json:"question,omitempty"` // a Task.QuestionID
	// Over is the task's saved version when Work was found in its workspace, which the core cannot look at.
	Over string `json:"over,omitempty"`
}

// Against returns ErrStale if the task, whose newest work has that version, is not as it was seen.
func (seen Seen) Against(t *work.Task, version string) error {
	if t.Successor != nil { // that is the task on show, and it has no work yet
		version = work.None
	}
	otherQuestion := seen.Question != "" && seen.Question != t.QuestionID()
	switch {
	case !otherQuestion && (seen.Work == "" || seen.Work == version || seen.Over == version):
		return nil
	case t.Mark != work.Open:
		return fmt.Errorf("%s %w: it is already %s", t.ID, ErrStale, t.Mark)
	case t.Asks():
		return fmt.Errorf("%s %w. Its agent now asks: %s", t.ID, ErrStale, t.Hold().Reason)
	case otherQuestion:
		return fmt.Errorf("%s %w: that question is no longer open", t.ID, ErrStale)
	case version == work.None:
		return fmt.Errorf("%s %w: it has no work now", t.ID, ErrStale)
	}
	return fmt.Errorf("%s %w: its work is now %s. Read it first: ralph diff %[1]s", t.ID, ErrStale, version)
}

func (seen Seen) stale(t *work.Task) error { return seen.Against(t, t.Version()) }
