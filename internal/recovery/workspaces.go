package recovery

import (
	"context"
	"errors"
	"slices"

	"ralph/internal/core"
	"ralph/internal/pane"
	"ralph/internal/project"
	"ralph/internal/provision"
	"ralph/internal/work"
)

// Vacate collects and frees the workspaces that a dead run left with its tasks,
// apart from those that wait for a person. One that cannot be saved keeps its claim.
func (o *Owned) Vacate(ctx context.Context) error {
	census := pane.Census{}
	obsolete := o.p.Pool.Worktrees()
	saver := provision.NewSaver(o.p, o.scope)
	idle := func(t *work.Task) bool {
		if t.Workspace == nil || t.Step != nil {
			return false
		}
		waitsForAPerson := t.Workspace.Shown && t.Mark == work.Open
		return !waitsForAPerson || slices.Contains(obsolete, t.Workspace.Path)
	}
	for id, t := range o.State.Tasks {
		if o.p.Panes(o.scope).Of(id).Held(census) || !idle(t) {
			continue
		}
		snapshot, unsaved := saver.Collect(ctx, t.Clone())
		if unsaved != nil {
			continue
		}
		on := core.On{Task: id}
		err := o.Record(began(on, work.StepCollect), core.Collected{On: on, Snapshot: snapshot})
		if err == nil && idle(t) && saver.Release(ctx, t.Clone()) == nil {
			err = o.Record(began(on, work.StepRelease), core.Released{On: on})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func began(on core.On, kind work.StepKind) core.Began {
	return core.Began{On: on, Step: work.Step{Kind: kind}}
}

// Collect saves one task's workspace, if it has one.
func (o *Owned) Collect(ctx context.Context, id string) error {
	t, on := o.State.Tasks[id], core.On{Task: id}
	if t == nil || t.Workspace == nil {
		return nil
	}
	snapshot, err := provision.NewSaver(o.p, o.scope).Collect(ctx, t.Clone())
	if err != nil {
		return err
	}
	return o.Record(began(on, work.StepCollect), core.Collected{On: on, Snapshot: snapshot})
}

// SaveStrays saves and frees the workspaces that the scope has claimed, and that the journal gives to no task.
func (o *Owned) SaveStrays(ctx context.Context) (problems []error) {
	strays := o.p.Pool.ClaimedBy(o.scope.Refs())
	for _, t := range o.State.Tasks {
		strays = slices.DeleteFunc(strays, func(path string) bool { return t.Workspace != nil && t.Workspace.Path == path })
	}
	for _, path := range strays {
		w, err := o.p.Pool.Open(path)
		if err == nil {
			err = provision.SaveAndFree(ctx, w)
			w.Close()
		}
		if err != nil {
			problems = append(problems, err)
		}
	}
	return problems
}

// freeAll frees all of a scope's workspaces that it can.
func freeAll(ctx context.Context, p *project.Project, s project.Scope) error {
	return unlessTaken(ctx, p, s, func(o *Owned) error {
		return errors.Join(o.Vacate(ctx), errors.Join(o.SaveStrays(ctx)...))
	})
}

// Checkout restores the files that a dead run had half written, and gives back
// a checkout that it had borrowed. Until then the config may be anything, so no
// run may be made from it.
func Checkout(ctx context.Context, p *project.Project) error {
	if p.RefuseInTurn() != nil {
		return nil
	}
	if err := p.Checkout.Recover(); err != nil || !p.Lent() {
		return err
	}
	scopes, err := p.Scopes()
	for _, s := range scopes {
		if slices.Contains(p.Pool.ClaimedBy(s.Refs()), p.Repo.Checkout) {
			return freeAll(ctx, p, s)
		}
	}
	return err
}

// VacateWorktrees saves and removes the worktrees of format 1 that other scopes still have.
func (o *Owned) VacateWorktrees(ctx context.Context) {
	worktrees := o.p.Pool.Worktrees()
	if len(worktrees) == 0 {
		return
	}
	isWorktree := func(path string) bool { return slices.Contains(worktrees, path) }
	scopes, _ := o.p.Scopes()
	for _, s := range scopes {
		if s != o.scope && slices.ContainsFunc(o.p.Pool.ClaimedBy(s.Refs()), isWorktree) {
			_ = freeAll(ctx, o.p, s) // or it is left to its own run, or to clean
		}
	}
}

// vacateIssues saves and frees the workspaces of the scopes that issues once had, whose tasks go on in their build's.
func vacateIssues(ctx context.Context, p *project.Project) error {
	vacate := func(o *Owned) (err error) {
		for id, t := range o.State.Tasks {
			if t.Step == nil {
				err = errors.Join(err, o.Collect(ctx, id))
			}
		}
		if err != nil {
			return err
		}
		return errors.Join(o.Record(core.Disowned{}), errors.Join(o.SaveStrays(ctx)...))
	}
	scopes, err := p.Scopes()
	for _, s := range scopes {
		if p.KindOf(s) == project.IssueKind && len(p.Pool.ClaimedBy(s.Refs())) > 0 {
			err = errors.Join(err, unlessTaken(ctx, p, s, vacate))
		}
	}
	return err
}

// CloseChat skips a chat's task, and frees its workspace. A proposal stays under refs/ralph/.
func CloseChat(ctx context.Context, p *project.Project, s project.Scope) error {
	o, err := TakeOver(ctx, p, s, true)
	if err != nil {
		return err
	}
	defer o.Close()
	for _, t := range o.State.Tasks {
		if t.Mark == work.Open {
			skipped := work.Spec{ID: t.ID, Title: t.Title, Mark: work.Skipped}
			err = errors.Join(err, o.Record(core.Planned{Specs: []work.Spec{skipped}}))
		}
	}
	return errors.Join(err, o.Vacate(ctx), errors.Join(o.SaveStrays(ctx)...))
}

// CloseDeadChats closes those whose process was killed.
func CloseDeadChats(ctx context.Context, p *project.Project) error {
	scopes, err := p.Scopes()
	for _, s := range scopes {
		dead := p.KindOf(s) == project.ChatKind && !p.Owned(p.ScopeOf(project.PresenceKind, s.Name()))
		if dead && len(p.Pool.ClaimedBy(s.Refs())) > 0 {
			err = errors.Join(err, CloseChat(ctx, p, s))
		}
	}
	return err
}
