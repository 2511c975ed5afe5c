package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/pane"
	"ralph/internal/workspace"
)

// Cleaned is what Clean removed, and what it left and why.
type Cleaned struct {
	Workspaces int      `json:"worktrees"`
	Refs       int      `json:"refs"`
	Logs       int      `json:"logs"`
	Kept       []string `json:"kept"`
}

// Clean removes idle workspaces, and the refs and logs of tasks that have
// landed. Work that has not landed is saved first, and its refs stay.
func (p *Project) Clean(ctx context.Context) (Cleaned, error) {
	cleaned := Cleaned{Kept: []string{}}
	scopes, err := p.journal.Scopes()
	if err := errors.Join(err, p.refuseInTurn()); err != nil {
		return cleaned, err
	}
	if err := p.closeDeadSittings(ctx); err != nil {
		return cleaned, err
	}
	for _, s := range scopes {
		if err := p.cleanScope(ctx, scope(s), &cleaned); err != nil {
			return cleaned, err
		}
	}
	for _, dir := range p.pool.Paths() {
		if err := p.removeWorkspace(dir, scopes, &cleaned); err != nil {
			cleaned.Kept = append(cleaned.Kept, fmt.Sprintf("%s: %v", dir, err))
		}
	}
	return cleaned, errors.Join(p.pool.ReleaseRefs(), p.pool.RemoveShared())
}

// RemovePool leaves no trace of a throwaway project outside its own folder,
// unless a workspace holds unsaved work.
func (p *Project) RemovePool() {
	if len(p.pool.ClaimedBy("")) > 0 {
		return
	}
	for _, dir := range p.pool.Paths() {
		_ = p.removeWorkspace(dir, nil, &Cleaned{})
	}
	_ = os.RemoveAll(p.pool.Dir)
}

func (p *Project) cleanScope(ctx context.Context, s scope, cleaned *Cleaned) error {
	owner, state, err := p.takeOver(ctx, s, false)
	if _, running := errors.AsType[*journal.Holder](err); running {
		return nil
	}
	if err != nil {
		return err
	}
	defer owner.Close()
	if err := p.vacate(ctx, s, owner, state); err != nil {
		return err
	}
	p.closeStrayPanes(s, state)
	for _, problem := range p.rescueStrays(ctx, s, state) {
		cleaned.Kept = append(cleaned.Kept, problem.Error())
	}
	return p.dropHistory(s, retention{}, cleaned)
}

// RecoverCheckout restores the files that a dead run had half written, and gives
// back a checkout that it had borrowed. Until then the config may be anything,
// so no run may be made from them.
func (p *Project) RecoverCheckout(ctx context.Context) error {
	if p.refuseInTurn() != nil {
		return nil
	}
	if err := p.Checkout.Recover(); err != nil || !p.Lent() {
		return err
	}
	scopes, err := p.journal.Scopes()
	i := slices.IndexFunc(scopes, func(s string) bool { return slices.Contains(p.pool.ClaimedBy(scope(s).refs()), p.Repo.Checkout) })
	if err != nil || i < 0 {
		return err
	}
	s := scope(scopes[i])
	owner, state, err := p.takeOver(ctx, s, false)
	if _, running := errors.AsType[*journal.Holder](err); running {
		return nil
	}
	if err != nil {
		return err
	}
	defer owner.Close()
	return errors.Join(p.vacate(ctx, s, owner, state), errors.Join(p.rescueStrays(ctx, s, state)...))
}

// vacateWorktrees saves and removes the worktrees of format 1 that other scopes still have.
func (p *Project) vacateWorktrees(ctx context.Context, own scope) {
	worktrees := p.pool.Worktrees()
	if len(worktrees) == 0 {
		return
	}
	scopes, _ := p.journal.Scopes()
	for _, name := range scopes {
		s := scope(name)
		if s == own || !slices.ContainsFunc(p.pool.ClaimedBy(s.refs()), func(path string) bool { return slices.Contains(worktrees, path) }) {
			continue
		}
		if owner, state, err := p.takeOver(ctx, s, false); err == nil { // or it is left to its own run, or to clean
			_, _, _ = p.vacate(ctx, s, owner, state), p.rescueStrays(ctx, s, state), owner.Close()
		}
	}
}

// vacate collects and frees the workspaces that a dead run left with its items,
// apart from those that wait for a person.
func (p *Project) vacate(ctx context.Context, s scope, owner *journal.Owner, state *core.State) error {
	census, obsolete := pane.Census{}, p.pool.Worktrees()
	for _, it := range state.Items {
		if p.paneOf(s, it.ID).Held(census) {
			continue
		}
		for _, step := range []struct {
			name core.Step
			do   func(context.Context, scope, core.Item) (core.Event, error)
		}{{core.StepCollect, p.collect}, {core.StepRelease, p.release}} {
			if it.Desk == nil || it.Step != "" || it.Desk.Shown && it.Mark == core.Open && !slices.Contains(obsolete, it.Desk.Path) {
				break
			}
			began := core.Began{On: core.On{Task: it.ID}, Step: step.name}
			ended, err := step.do(ctx, s, it.Clone())
			if err != nil {
				break // the workspace keeps its claim, and is reported below
			}
			state.Apply(began)
			state.Apply(ended)
			if err := owner.Append(began, ended); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Project) removeWorkspace(dir string, scopes []string, cleaned *Cleaned) error {
	w, err := p.pool.TryOpen(dir)
	if err != nil {
		return err
	}
	defer w.Close()
	if claim := w.Claim; claim != nil {
		if slices.ContainsFunc(scopes, func(s string) bool { return strings.HasPrefix(claim.Owner, scope(s).refs()) }) {
			return fmt.Errorf("it is the workspace of %s", path.Base(claim.Owner))
		}
		if err := saveStray(context.Background(), w); err != nil { // the journal that knew of it is gone
			return err
		}
	}
	if _, err := os.Stat(dir); err == nil {
		cleaned.Workspaces++
	}
	return w.Remove()
}

func saveStray(ctx context.Context, w *workspace.Workspace) error {
	if _, err := w.Snapshot(ctx, ""); err != nil {
		return fmt.Errorf("%s holds work that cannot be saved; take what you need, then delete the folder: %w", w.Path, err)
	}
	return w.SetClaim(nil)
}
