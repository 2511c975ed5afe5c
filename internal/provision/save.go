package provision

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ralph/internal/project"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// Saver saves and frees the workspaces of one scope's tasks. It needs no run.
type Saver struct {
	p     *project.Project
	scope *project.Scope
}

// NewSaver returns a scope's.
func NewSaver(p *project.Project, s project.Scope) Saver { return Saver{p, &s} }

// Lock opens a task's workspace. It returns nil if that is no longer the task's, or no longer there.
func (s Saver) Lock(t work.Task) (*workspace.Workspace, error) {
	w, err := s.p.Pool.Open(t.Workspace.Path)
	if errors.Is(err, workspace.ErrForeign) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if w.Claim != nil && w.Claim.Owner == s.scope.Refs()+t.ID {
		if w.IsThere() {
			return w, nil
		}
		err = w.SetClaim(nil)
	}
	w.Close()
	return nil, err
}

// Collect saves a task's workspace.
func (s Saver) Collect(ctx context.Context, t work.Task) (work.Snapshot, error) {
	known := t.Workspace.Tree
	w, err := s.Lock(t)
	if w == nil {
		return work.Snapshot{Tree: known, Lost: true}, errors.Join(err, s.p.Panes(*s.scope).Of(t.ID).Close())
	}
	defer w.Close()
	if t.KeepsConflicts() {
		known = ""
	}
	snapshot, err := s.snapshot(ctx, w, t, known)
	snapshot.Obsolete = w.Obsolete()
	return snapshot, err
}

func (s Saver) snapshot(ctx context.Context, w *workspace.Workspace, t work.Task, known string) (work.Snapshot, error) {
	was := t.Workspace
	saved, err := w.Snapshot(ctx, known)
	if err != nil {
		const format = "the work could not be saved, so it stays in %s, which will not be reused: %w"
		return work.Snapshot{}, fmt.Errorf(format, w.Path, err)
	}
	if saved.Work != nil {
		saved.Work.Markers, err = s.p.Repo.Marked(was.Base, saved.Tree, slices.Concat(was.Conflicts, saved.Unmerged))
	}
	return saved.Snapshot, err
}

// Release gives up a task's workspace.
func (s Saver) Release(ctx context.Context, t work.Task) error {
	if err := s.p.Panes(*s.scope).Of(t.ID).Close(); err != nil {
		return err
	}
	w, err := s.Lock(t)
	if w == nil {
		return err
	}
	defer w.Close()
	if t.Workspace.Shared { // the user may be typing in it at any time
		if _, err := w.Snapshot(ctx, t.Workspace.Tree); err != nil {
			return err
		}
	}
	return w.SetClaim(nil)
}

// SaveAndFree ends any claim on a workspace that no task has.
func SaveAndFree(ctx context.Context, w *workspace.Workspace) error {
	if w.Claim == nil {
		return nil
	}
	if _, err := w.Snapshot(ctx, ""); err != nil {
		return fmt.Errorf("%s holds work that cannot be saved; take what you need, then delete the folder: %w", w.Path, err)
	}
	return w.SetClaim(nil)
}
