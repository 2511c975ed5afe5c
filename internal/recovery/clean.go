package recovery

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"ralph/internal/project"
	"ralph/internal/provision"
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
func Clean(ctx context.Context, p *project.Project) (Cleaned, error) {
	cleaned := Cleaned{Kept: []string{}}
	scopes, err := p.Scopes()
	if err := errors.Join(err, p.RefuseInTurn()); err != nil {
		return cleaned, err
	}
	if err := CloseDeadChats(ctx, p); err != nil {
		return cleaned, err
	}
	for _, s := range scopes {
		if err := unlessTaken(ctx, p, s, func(o *Owned) error { return o.clean(ctx, &cleaned) }); err != nil {
			return cleaned, err
		}
	}
	for _, dir := range p.Pool.Paths() {
		if err := removeWorkspace(p, dir, scopes, &cleaned); err != nil {
			cleaned.Kept = append(cleaned.Kept, fmt.Sprintf("%s: %v", dir, err))
		}
	}
	return cleaned, errors.Join(expireSurplus(p, scopes), p.Pool.ReleaseRefs(), p.Pool.RemoveShared())
}

// RemovePool leaves no trace of a throwaway project outside its own folder,
// unless a workspace holds unsaved work.
func RemovePool(p *project.Project) {
	if len(p.Pool.ClaimedBy("")) > 0 {
		return
	}
	for _, dir := range p.Pool.Paths() {
		_ = removeWorkspace(p, dir, nil, &Cleaned{})
	}
	_ = os.RemoveAll(p.Pool.Dir)
}

func (o *Owned) clean(ctx context.Context, cleaned *Cleaned) error {
	if err := o.Vacate(ctx); err != nil {
		return err
	}
	o.p.Panes(o.scope).CloseStray(o.State)
	for _, problem := range o.SaveStrays(ctx) {
		cleaned.Kept = append(cleaned.Kept, problem.Error())
	}
	return dropHistory(o.p, o.scope, retention{}, cleaned)
}

func removeWorkspace(p *project.Project, dir string, scopes []project.Scope, cleaned *Cleaned) error {
	w, err := p.Pool.TryOpen(dir)
	if err != nil {
		return err
	}
	defer w.Close()
	if claim := w.Claim; claim != nil {
		if slices.ContainsFunc(scopes, func(s project.Scope) bool { return strings.HasPrefix(claim.Owner, s.Refs()) }) {
			return fmt.Errorf("it is the workspace of %s", path.Base(claim.Owner))
		}
		if err := provision.SaveAndFree(context.Background(), w); err != nil { // the journal that knew of it is gone
			return err
		}
	}
	if _, err := os.Stat(dir); err == nil {
		cleaned.Workspaces++
	}
	return w.Remove()
}
