package core

import (
	"fmt"
	"strings"

	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// Note has words for a task that does not wait for a person. None of its work lands before a turn has had them.
type Note struct {
	On
	Seen
	Text string `json:"text"`
}

func (e Note) refusal(s *State) error {
	switch t := s.Tasks[e.Task]; {
	case t.Mark == work.Skipped, t.Successor != nil: // it is about to be reopened, or replaced
	case t.Mark != work.Open, t.Doing() == work.StepLand:
		return needIdle(s, e.Task)
	case !t.MidTurn() && (t.Failed() || t.Hold() != nil):
		return fmt.Errorf("%s has just come to wait for you; see: ralph review", e.Task)
	}
	return nil
}

func (e Note) apply(s *State) {
	switch t := s.Task(e.Task); {
	case t.Successor != nil:
		phase.KeepRemark(t.Task, e.Text)
	case t.Tries.Running:
		phase.KeepRemark(t.Task, e.Text)
		for _, try := range t.OpenTries() {
			if try.Hold() == nil || try.MidTurn() { // it would pass for an answer
				Note{On: On{try.ID}, Text: e.Text}.apply(s)
			}
		}
	case t.MidTurn():
		phase.KeepRemark(t.Task, e.Text)
		t.Unheard = strings.TrimSpace(t.Unheard + "\n\n" + e.Text)
	default:
		t.Forgiven = t.Attempts
		phase.Tell(t.Task, e.Text)
	}
}

// Steerable reports whether a note would end the task's turn, since another can take its place at once.
// A turn in a pane, with the operator or on a worker is left to finish.
func (s *State) Steerable(t *work.Task) bool {
	return t.Doing() == work.StepTurn && !t.Step.Outlives && s.Schedules(t) && !s.Run.outOfTurns()
}

// Schedules reports whether a live run would give the task a turn with no word from a person.
func (s *State) Schedules(t *work.Task) bool {
	return s.Live() && s.Run.Stop == nil && !s.Run.Rules.Passive && Task{t, s}.automatic()
}
