package core

import (
	"fmt"
	"regexp"
	"slices"

	"ralph/internal/work"
)

// alikeToStop is how many tasks in a row must fail alike for the run to stop.
const alikeToStop = 3

// Streak is the tasks that have failed alike since anything else ended.
type Streak struct {
	Failure string   `json:"failure"`
	Tasks   []string `json:"tasks"`
}

// noise is what differs between two outputs of one failure: timings, and the numbers of workspaces.
var noise = regexp.MustCompile(`\d+\.\d+|\d+ ?m?s\b|\d+/`)

// noteFailed follows the giving up of a task, and stops a run in which the trouble seems to be none of the tasks' own.
func noteFailed(t Task, f work.Failure) {
	streak := &t.State.Run.Streak
	switch {
	case t.IsTry(), t.Ahead: // a task's tries do fail alike, and a pull request's branch says nothing of the rest
	case f.Preexisting:
		stopStarting(t, BrokenBase, "the checks already failed before "+t.ID+", so no more tasks were started")
	case !f.Conflict: // tasks that meet in one file fail alike too
		if failure := f.Summary + noise.ReplaceAllString(f.Output, ""); failure != streak.Failure {
			*streak = Streak{Failure: failure}
		}
		if !slices.Contains(streak.Tasks, t.ID) {
			streak.Tasks = append(streak.Tasks, t.ID)
		}
		if len(streak.Tasks) >= alikeToStop {
			stopStarting(t, Stuck, fmt.Sprintf("%d tasks in a row failed alike: %s", alikeToStop, f.Summary))
		}
	}
}

// Setback takes the place of a stop in a run that Follows. Its source holds back new work, and all else goes on.
type Setback struct {
	Task   string `json:"task"` // whose failure brought it about
	Tip    string `json:"tip"`  // on which that failed
	Reason string `json:"reason"`
}

func stopStarting(t Task, cause StopCause, reason string) {
	if r := &t.State.Run; r.Rules.Follows {
		r.Setback = Setback{t.ID, t.Tip(), "needs " + t.ID + " retried, or the base to move: " + reason}
	} else {
		r.stop(Stopping{cause, reason})
	}
}

// SetbackOf returns the zero value unless one holds. It is over when its task is retried or closed, or has another tip.
func SetbackOf(s *State) Setback {
	last := s.Run.Setback
	if t := s.Task(last.Task); t.Task != nil && s.Live() && t.Mark == work.Open && t.Failed() && t.Tip() == last.Tip {
		return last
	}
	return Setback{}
}
