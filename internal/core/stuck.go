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

// noteFailed stops a run in which the trouble seems to be none of the tasks' own.
func (r *Run) noteFailed(t Task, f work.Failure) {
	if f.Conflict || t.IsTry() { // tries, and tasks that meet in one file, do fail alike: it says nothing of the rest
		return
	}
	if failure := f.Summary + noise.ReplaceAllString(f.Output, ""); failure != r.Streak.Failure {
		r.Streak = Streak{Failure: failure}
	}
	if !slices.Contains(r.Streak.Tasks, t.ID) {
		r.Streak.Tasks = append(r.Streak.Tasks, t.ID)
	}
	if len(r.Streak.Tasks) >= alikeToStop {
		r.stop(Stopping{Stuck, fmt.Sprintf("%d tasks in a row failed alike: %s", alikeToStop, f.Summary)})
	}
}
