package core

import (
	"fmt"
	"regexp"
	"slices"
)

// Rut is what an item remembers so as not to fail in the same way for ever.
type Rut struct {
	LastTry string   `json:"last_try,omitempty"` // the work that last failed, and how
	Afresh  bool     `json:"afresh,omitempty"`   // that has happened twice, so the conversation is over
	Stumped []string `json:"stumped,omitempty"`  // the agents it has happened to, the latest last
}

// noteTry compares a failed attempt with the one before. Each turn starts from
// the work so far, so one that ends with the same diff leaves the same Work.
func (it *Item) noteTry(f Failure) {
	if it.Turn == nil {
		return
	}
	try := f.Summary
	if it.Work != nil {
		try += " in " + it.Work.Commit
	}
	if it.Afresh = try == it.LastTry; it.Afresh {
		it.Stumped = slices.DeleteFunc(slices.Clone(it.Stumped), func(agent string) bool { return agent == it.Turn.Agent })
		it.Stumped = append(it.Stumped, it.Turn.Agent)
	}
	it.LastTry = try
}

// alikeToStop is how many items in a row must fail alike for the run to stop.
const alikeToStop = 3

// Streak is the items that have failed alike since anything else ended.
type Streak struct {
	Failure string   `json:"failure"`
	Items   []string `json:"items"`
}

// noise is what differs between two outputs of one failure: timings, and the
// numbers of workspaces.
var noise = regexp.MustCompile(`\d+\.\d+|\d+ ?m?s\b|\d+/`)

// noteFailed stops a run in which the trouble seems to be none of the items' own.
func (s *State) noteFailed(it *Item, f Failure) {
	if f.Conflict { // tasks that meet in one file do fail alike, and it says nothing of the rest
		return
	}
	streak := &s.Run.Streak
	if failure := f.Summary + noise.ReplaceAllString(f.Output, ""); failure != streak.Failure {
		*streak = Streak{Failure: failure}
	}
	if !slices.Contains(streak.Items, it.ID) {
		streak.Items = append(streak.Items, it.ID)
	}
	if len(streak.Items) >= alikeToStop {
		s.stop(Stopping{Stuck, fmt.Sprintf("%d tasks in a row failed alike: %s", alikeToStop, f.Summary)})
	}
}
