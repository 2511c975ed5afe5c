package core

import (
	"fmt"
	"slices"
	"strings"

	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// Undo asks for a done task to be reverted and reopened. The revert goes through
// the landing queue like any work, after those of the tasks that need it.
type Undo struct {
	On
	Cascade bool `json:"cascade,omitempty"`
	// Commits are the landings that git knows of, for those the journal does not.
	Commits map[string]string `json:"commits,omitempty"`
}

// DoneDependents returns the done tasks that need the given one, however indirectly, in the plan's order.
func (s *State) DoneDependents(id string) []string {
	affected := map[string]bool{id: true}
	for _, t := range s.Ranking().byPriority() { // needs come before their dependents
		if slices.ContainsFunc(t.Needs, func(need string) bool { return affected[need] }) {
			affected[t.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Order), func(other string) bool {
		return other == id || !affected[other] || s.Tasks[other].Mark != work.Done
	})
}

func (e Undo) refusal(s *State) error {
	// The plan may be ahead of a revert that a crash cut short.
	if t := s.Tasks[e.Task]; t.Mark != work.Done && !t.Undoing() {
		return fmt.Errorf("%s is not done, so there is nothing to undo", e.Task)
	}
	if dependents := s.DoneDependents(e.Task); len(dependents) > 0 && !e.Cascade {
		return fmt.Errorf("%s is needed by work that is done: %s.\nTo undo that too: ralph undo %[1]s --cascade",
			e.Task, strings.Join(dependents, ", "))
	}
	return needGoing(s)
}

func (e Undo) apply(s *State) {
	for _, id := range append(s.DoneDependents(e.Task), e.Task) {
		t := s.Tasks[id]
		commit := t.Commit()
		if commit == "" && !t.Inherited {
			commit = e.Commits[id]
		}
		t.Phase = work.Undoing{Commit: commit, Then: t.Active()}
		t.Failure, t.Verdicts.Tested = nil, work.Passed{}
	}
}

// dropUndo gives up on reverting a task, and on all that waited for that.
func dropUndo(t Task, why work.Failure) {
	for id, other := range t.State.Tasks {
		if other.Undoing() && slices.Contains(t.State.DoneDependents(id), t.ID) {
			phase.KeepDone(t.State.Tasks[id])
			other.Failure = &work.Failure{Summary: t.ID + " needs it, and could not be undone first: " + why.Summary}
		}
	}
	phase.KeepDone(t.Task)
	t.Failure = &why
}

// Redo puts work up for landing with no turn: the revert of a task's undoing.
type Redo struct {
	On
	Work    work.Work `json:"work"`
	Subject string    `json:"subject,omitempty"`
}

func (e Redo) refusal(s *State) error { return needWorkable(s, e.Task) }

func (e Redo) apply(s *State) {
	t := s.Tasks[e.Task]
	t.Work, t.WorkTree = &e.Work, ""
	t.Subject = e.Subject
	t.Verdicts.Redone = e.Work.Commit
	Approve{On: e.On}.apply(s)
}
