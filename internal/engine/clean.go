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
	"ralph/internal/git"
	"ralph/internal/journal"
	"ralph/internal/pane"
)

// Cleaned is what Clean removed, and what it left and why.
type Cleaned struct {
	Worktrees int      `json:"worktrees"`
	Refs      int      `json:"refs"`
	Logs      int      `json:"logs"`
	Kept      []string `json:"kept"`
}

// Clean removes idle worktrees, and the refs and logs of tasks that have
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
		if err := p.removeWorktree(dir, scopes, &cleaned); err != nil {
			cleaned.Kept = append(cleaned.Kept, fmt.Sprintf("%s: %v", dir, err))
		}
	}
	return cleaned, nil
}

// RemovePool leaves no trace of a throwaway project outside its own folder,
// unless a worktree holds unsaved work.
func (p *Project) RemovePool() {
	if len(p.pool.ClaimedBy("")) > 0 {
		return
	}
	for _, dir := range p.pool.Paths() {
		_ = p.removeWorktree(dir, nil, &Cleaned{})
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
	if err := p.vacate(s, owner, state); err != nil {
		return err
	}
	p.closeStrayPanes(s, state)
	for _, problem := range p.rescueStrays(s, state) {
		cleaned.Kept = append(cleaned.Kept, problem.Error())
	}
	return p.dropHistory(s, retention{}, cleaned)
}

// RecoverCheckout gives back a checkout that a dead run had borrowed. Until then
// its config and checks are whatever the agent left, so no run may be made from them.
func (p *Project) RecoverCheckout(ctx context.Context) error {
	if !p.Repo.Lent() || p.refuseInTurn() != nil {
		return nil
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
	return errors.Join(p.vacate(s, owner, state), errors.Join(p.rescueStrays(s, state)...))
}

// vacate collects and frees the worktrees that a dead run left with its items,
// apart from those that wait for a person.
func (p *Project) vacate(s scope, owner *journal.Owner, state *core.State) error {
	census := pane.Census{}
	for _, it := range state.Items {
		if p.paneOf(s, it.ID).Held(census) {
			continue
		}
		for _, step := range []struct {
			name core.Step
			do   func(scope, core.Item) (core.Event, error)
		}{{core.StepCollect, p.collect}, {core.StepRelease, p.release}} {
			if it.Desk == nil || it.Step != "" || it.Desk.Shown && it.Mark == core.Open {
				break
			}
			began := core.Began{On: core.On{Task: it.ID}, Step: step.name}
			ended, err := step.do(s, it.Clone())
			if err != nil {
				break // the worktree keeps its claim, and is reported below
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

func (p *Project) removeWorktree(dir string, scopes []string, cleaned *Cleaned) error {
	w, err := p.pool.TryOpen(dir)
	if err != nil {
		return err
	}
	defer w.Close()
	if claim := w.Claim; claim != nil {
		if slices.ContainsFunc(scopes, func(s string) bool { return strings.HasPrefix(claim.Owner, scope(s).refs()) }) {
			return fmt.Errorf("it is the workspace of %s", path.Base(claim.Owner))
		}
		if err := saveStray(w); err != nil { // the journal that knew of it is gone
			return err
		}
	}
	if _, err := os.Stat(dir); err == nil {
		cleaned.Worktrees++
	}
	return w.Remove()
}

func saveStray(w *git.Worktree) error {
	if _, err := w.Snapshot(""); err != nil {
		return fmt.Errorf("%s holds work that cannot be saved; take what you need, then delete the folder: %w", w.Path, err)
	}
	return w.SetClaim(nil)
}
