package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ralph/internal/core"
	"ralph/internal/workspace"
)

// open lays out the tip and the item's work in a workspace, and claims it.
func (r *Run) open(ctx context.Context, j job) (_ core.Event, err error) {
	w, work, err := r.vacatedDesk(j)
	if err == nil && w == nil {
		w, err = r.acquire(ctx, j)
	}
	if err != nil {
		return nil, err
	}
	defer w.Close()
	defer func() {
		if err != nil && w.Claim != nil {
			err = errors.Join(err, saveStray(r.saving, w))
		}
	}()

	merge, err := r.rebase(j.def, work, j.Onto)
	if err != nil {
		return nil, err
	}
	desk := core.Desk{Path: w.Path, Base: j.Onto, Tree: merge.Tree, Conflicts: merge.Conflicts, Shared: j.Shared}
	layout := workspace.Layout{Commit: j.Onto}
	if work != nil {
		layout.Tree = merge.Tree
		desk.Conflicts = slices.Compact(slices.Sorted(slices.Values(slices.Concat(merge.Conflicts, work.Markers))))
	}
	failure, err := r.furnish(ctx, j, w, layout)
	for _, ignored := range j.it.OmittedAs(core.OmittedIgnored) {
		if err == nil && r.Repo.Has(ignored.Tree) { // its ref may have been deleted, or be on a worker
			err = w.Restore(ctx, ignored.Tree)
		}
	}
	if err != nil {
		return nil, err
	}
	// If the item's own work broke the setup, its agent is the one to mend that.
	if failure != nil && work == nil {
		return nil, fmt.Errorf("%s\n%s", failure.Summary, failure.Output)
	}
	if err := w.SetClaim(r.claim(j, j.Onto)); err != nil || !r.rules.Panes {
		return core.Opened{On: j.On, Desk: desk}, err
	}
	return core.Opened{On: j.On, Desk: desk}, r.openPane(ctx, r.scope, r.cfg, j.Task, desk)
}

func (r *Run) claim(j job, base string) *workspace.Claim {
	claim := &workspace.Claim{Owner: r.scope.refs() + j.Task, Base: base}
	if r.planFile != nil {
		claim.Plan = r.planFile.path
	}
	return claim
}

// ownFiles are the files in the checkout that a run keeps writing to.
func (r *Run) ownFiles() []string {
	if r.planFile != nil && r.planFile.inRepository() {
		return []string{notesFile, r.planFile.path}
	}
	return []string{notesFile}
}

// vacatedDesk returns the item's newest work and, if it has a workspace already,
// that workspace: saved and ready to be laid out again.
func (r *Run) vacatedDesk(j job) (*workspace.Workspace, *core.Work, error) {
	if j.it.Desk == nil {
		return nil, j.it.Work, nil
	}
	w, err := r.openDesk(r.scope, j.it)
	if w == nil {
		return nil, j.it.Work, err
	}
	// The work may move between a workspace and the checkout.
	leaves := j.Shared || j.it.Desk.Shared || w.Obsolete()
	snapshot, err := r.snapshot(r.saving, w, j.it.Desk, j.it.Desk.Tree)
	if err == nil {
		r.results <- result{event: core.Collected{On: j.On, Snapshot: snapshot}}
		err = w.SetClaim(nil)
	}
	if err != nil || leaves {
		w.Close()
		w = nil
	}
	if snapshot.Tree == j.it.Desk.Tree || j.it.ReadOnly {
		return w, j.it.Work, err
	}
	return w, snapshot.Work, err
}

// acquire gives a turn the workspace of the item's last, if it can: the files
// are nearly right, and the agent's conversation can go on there.
func (r *Run) acquire(ctx context.Context, j job) (*workspace.Workspace, error) {
	if j.Shared {
		return r.borrow(ctx, j)
	}
	want := workspace.Request{Role: workspace.ForChecks}
	if j.Step == core.StepOpen || j.Step == core.StepReview {
		want = workspace.Request{Role: workspace.ForTurns, Spare: j.spare, Size: r.rules.MaxParallelTurns}
		if !r.rules.Unchecked {
			want.Size += r.rules.MaxParallelChecks
		}
		if j.it.Turn != nil {
			want.Preferred = j.it.Turn.Workspace
		}
	}
	w, err := r.pool.Acquire(ctx, want)
	if err == nil && r.trying { // a trial must not pass on what earlier runs left
		if err := w.Empty(); err != nil {
			w.Close()
			return nil, err
		}
	}
	return w, err
}

// spareWorkspaces lists those that items would like back.
func (r *Run) spareWorkspaces() (paths []string) {
	for it := range r.state.Active() {
		if it.Turn != nil && it.Mark == core.Open && !it.Failed && it.Step != core.StepLand {
			paths = append(paths, it.Turn.Workspace)
		}
	}
	return paths
}

// borrow takes the user's checkout, once any other run has given it back.
func (r *Run) borrow(ctx context.Context, j job) (*workspace.Workspace, error) {
	for {
		head, err := r.Repo.Resolve("HEAD")
		if err != nil {
			return nil, err
		}
		w, err := r.pool.Shared.Borrow(*r.claim(j, head), r.Branch, r.ownFiles())
		if !errors.Is(err, workspace.ErrInUse) {
			return w, err
		}
		if slices.Contains(r.pool.ClaimedBy(r.scope.refs()), r.Repo.Checkout) {
			return nil, errors.New("the checkout holds work that could not be saved; take what you need, then run: ralph clean")
		}
		if err := cmp.Or(r.RecoverCheckout(ctx), sleep(ctx, 200*time.Millisecond)); err != nil {
			return nil, err
		}
	}
}

// giveUp ends the use of a workspace that no item keeps. A borrowed checkout is
// saved first, and given back.
func giveUp(w *workspace.Workspace) error {
	defer w.Close()
	if w.Claim == nil {
		return nil
	}
	return saveStray(context.Background(), w)
}

// openDesk locks an item's workspace. It returns nil if that is no longer the
// item's, or no longer there.
func (p *Project) openDesk(s scope, it core.Item) (*workspace.Workspace, error) {
	w, err := p.pool.Open(it.Desk.Path)
	if errors.Is(err, workspace.ErrForeign) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if w.Claim != nil && w.Claim.Owner == s.refs()+it.ID {
		if w.IsThere() {
			return w, nil
		}
		err = w.SetClaim(nil)
	}
	w.Close()
	return nil, err
}

func (p *Project) collect(ctx context.Context, s scope, it core.Item) (core.Event, error) {
	collected := core.Collected{On: core.On{Task: it.ID}, Snapshot: core.Snapshot{Tree: it.Desk.Tree}, Lost: true}
	w, err := p.openDesk(s, it)
	if w == nil {
		return collected, errors.Join(err, p.paneOf(s, it.ID).Close())
	}
	defer w.Close()
	known := it.Desk.Tree
	if it.KeepsConflicts() {
		known = ""
	}
	collected.Lost, collected.Obsolete = false, w.Obsolete()
	collected.Snapshot, err = p.snapshot(ctx, w, it.Desk, known)
	return collected, err
}

func (p *Project) snapshot(ctx context.Context, w *workspace.Workspace, desk *core.Desk, known string) (core.Snapshot, error) {
	saved, err := w.Snapshot(ctx, known)
	if err != nil {
		return core.Snapshot{}, fmt.Errorf("the work could not be saved, so it stays in %s, which will not be reused: %w", w.Path, err)
	}
	snapshot := core.Snapshot{Tree: saved.Tree, Ref: saved.Ref, PlanEdit: saved.PlanEdit, Omitted: omissionsOf(saved)}
	if saved.Commit != "" {
		snapshot.Work = &core.Work{Base: desk.Base, Commit: saved.Commit}
		snapshot.Work.Markers, err = p.Repo.Marked(desk.Base, saved.Tree, slices.Concat(desk.Conflicts, saved.Unmerged))
	}
	return snapshot, err
}

func omissionsOf(saved workspace.Snapshot) (all []core.Omission) {
	for _, o := range saved.Omitted[:min(len(saved.Omitted), findingsKept)] {
		paths := o.Paths[:min(len(o.Paths), findingsKept)]
		all = append(all, core.Omission{Kind: core.OmissionKind(o.Kind), Paths: paths, Count: len(o.Paths), Ref: o.Ref, Tree: o.Tree})
	}
	return all
}

func (p *Project) release(ctx context.Context, s scope, it core.Item) (core.Event, error) {
	released := core.Released{On: core.On{Task: it.ID}}
	if err := p.paneOf(s, it.ID).Close(); err != nil {
		return nil, err
	}
	w, err := p.openDesk(s, it)
	if w == nil {
		return released, err
	}
	defer w.Close()
	if it.Desk.Shared { // the user may be typing in it at any time
		if _, err := w.Snapshot(ctx, it.Desk.Tree); err != nil {
			return nil, err
		}
	}
	return released, w.SetClaim(nil)
}

// rescueStrays saves and frees the workspaces that a scope has claimed but whose
// claim the journal does not know: after a crash at just that moment, a failed
// snapshot, or the loss of the journal.
func (p *Project) rescueStrays(ctx context.Context, s scope, state *core.State) (problems []error) {
	desks := map[string]bool{}
	for _, it := range state.Items {
		if it.Desk != nil {
			desks[it.Desk.Path] = true
		}
	}
	for _, path := range p.pool.ClaimedBy(s.refs()) {
		if !desks[path] {
			if err := p.rescue(ctx, path); err != nil {
				problems = append(problems, err)
			}
		}
	}
	return problems
}

func (p *Project) rescue(ctx context.Context, path string) error {
	w, err := p.pool.Open(path)
	if err != nil {
		return err
	}
	defer w.Close()
	return saveStray(ctx, w)
}
