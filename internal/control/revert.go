package control

import (
	"fmt"

	"ralph/internal/core"
	"ralph/internal/work"
)

// Undoing returns the intent to undo a task, with the commits that git knows
// for tasks that landed before this journal began.
func (c Control) Undoing(id string, cascade bool) (core.Undo, error) {
	undo := core.Undo{On: core.On{Task: id}, Cascade: cascade, Commits: map[string]string{}}
	state, err := c.Now()
	if err != nil || c.IsJob() {
		return undo, err
	}
	file := state.File
	if c.OfForge() {
		return undo, fmt.Errorf("%s is for an issue; close its pull request, or revert its commit with git", id)
	}
	if file == nil {
		return undo, fmt.Errorf("%s is a round of a loop, not a task; revert its commit with git", id)
	}
	if _, err := state.Find(id); err != nil {
		return undo, err
	}
	landed, err := file.Landed()
	for _, task := range append(state.DoneDependents(id), id) {
		t := state.Tasks[task]
		undo.Commits[task] = landed[task]
		if t.Mark == work.Done && t.Commit() == "" && landed[task] != "" && !file.LandedAs(t, landed[task]) {
			return undo, fmt.Errorf("%s said something else when it landed as %.7s, so that may be another task's commit.\n"+
				"If it is this one's, take it back with: git revert %.7[2]s\nTo run the task again, untick it in %s",
				task, landed[task], c.Path)
		}
	}
	return undo, err
}
