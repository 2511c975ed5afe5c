package status

import (
	"context"
	"fmt"
	"io"

	"ralph/internal/work"
)

// Diff writes what a task changed: as landed, or else its newest work. It
// reports whether there is any such work.
func (v *View) Diff(w io.Writer, id string) (found bool, err error) {
	now, t, err := v.Find(id)
	if err != nil {
		return false, err
	}
	commit := t.Commit()
	if commit == "" && t.Mark == work.Done && now.File != nil {
		landed, _ := now.File.Landed()
		commit = landed[id]
	}
	var from, to string
	if commit == "" && t.Workspace != nil { // if it is gone, the last snapshot will do
		from, to, _ = v.Pool.Peek(context.Background(), t.Workspace.Path)
	}
	switch {
	case to != "":
	case commit != "":
		from, to = commit+"^", commit+"^{tree}"
	case t.Work != nil:
		from, to = t.Work.Base, t.Work.Commit+"^{tree}"
	default:
		return false, nil
	}
	if now.File != nil { // the tick is ralph's doing, not the task's
		if to, err = v.WithPlanOf(v.Path, from, to); err != nil {
			return false, err
		}
	}
	if err := v.Repo.Diff(w, from, to); err != nil {
		return false, fmt.Errorf("%s: %w", id, err)
	}
	return true, nil
}
