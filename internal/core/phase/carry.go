package phase

import (
	"cmp"
	"slices"

	"ralph/internal/work"
)

// Carry keeps any merge of the task's work from bringing along lines of its base.
func Carry(t *work.Task) {
	if w := t.Work; w != nil && !w.Carried {
		t.Work = new(*w) // steps in flight share the old one
		t.Work.Carried = true
	}
}

// MoveOnto precedes putting a task's work on a commit that has the given unlanded work. What the task began on and
// that lacks is as good as sent back, though its own verdict may not count yet, or it may only wait for a person.
func MoveOnto(t *work.Task, bases []work.Basis) {
	for _, basis := range t.Early.On {
		if !slices.Contains(bases, basis) {
			t.Early.SentBack = cmp.Or(t.Early.SentBack, basis.Task)
			Carry(t)
		}
	}
}

// CarryPastUndo follows a revert on a branch. All that was begun there may have the reverted lines in its base.
func CarryPastUndo(tasks map[string]*work.Task, branch string) {
	for _, t := range tasks {
		if t.Mark == work.Open && t.Branch == branch {
			Carry(t)
			t.PastUndo = t.Workspace != nil || t.Step != nil
		}
	}
}
