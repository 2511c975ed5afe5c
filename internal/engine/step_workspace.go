package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"ralph/internal/core"
	"ralph/internal/git"
)

// open lays out the tip and the item's work in a worktree, and claims it.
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
			err = errors.Join(err, saveStray(w))
		}
	}()

	merge, err := r.rebase(j.def, work, j.Onto)
	if err != nil {
		return nil, err
	}
	desk := core.Desk{Path: w.Path, Base: j.Onto, Tree: merge.Tree, Conflicts: merge.Conflicts, Shared: j.Shared}
	layout := git.Layout{Commit: j.Onto}
	if work != nil {
		layout.Tree = merge.Tree
		desk.Conflicts = slices.Compact(slices.Sorted(slices.Values(slices.Concat(merge.Conflicts, work.Markers))))
	}
	failure, err := r.furnish(ctx, j, w, layout, j.Onto)
	if err == nil && !j.Shared {
		err = w.Overlay(slices.Concat(agentFiles, r.cfg.Copy))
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

func (r *Run) claim(j job, base string) *git.Claim {
	claim := &git.Claim{Owner: r.scope.refs() + j.Task, Base: base}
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

// vacatedDesk returns the item's newest work and, if it has a worktree already,
// that worktree: saved and ready to be laid out again.
func (r *Run) vacatedDesk(j job) (*git.Worktree, *core.Work, error) {
	if j.it.Desk == nil {
		return nil, j.it.Work, nil
	}
	w, err := r.openDesk(r.scope, j.it)
	if w == nil {
		return nil, j.it.Work, err
	}
	snapshot, err := r.snapshot(w, j.it.Desk, j.it.Desk.Tree)
	if err == nil {
		r.results <- result{event: core.Collected{On: j.On, Snapshot: snapshot}}
		err = w.SetClaim(nil)
	}
	if err != nil || j.Shared || j.it.Desk.Shared { // or the work moves between a worktree and the checkout
		w.Close()
		w = nil
	}
	if snapshot.Tree == j.it.Desk.Tree || j.it.ReadOnly {
		return w, j.it.Work, err
	}
	return w, snapshot.Work, err
}

// acquire prefers the worktree of the item's last turn: its files are nearly
// right, and the agent's conversation can go on there.
func (r *Run) acquire(ctx context.Context, j job) (*git.Worktree, error) {
	if r.trying && !j.Shared {
		w, err := r.pool.Acquire(ctx, "", j.spare, 1)
		if err != nil {
			return nil, err
		}
		if err := w.Remove(); err != nil { // a trial must not pass on what earlier runs left
			w.Close()
			return nil, err
		}
		return w, nil
	}
	if j.Shared {
		return r.borrow(ctx, j)
	}
	preferred := ""
	if j.it.Turn != nil {
		preferred = j.it.Turn.Workspace
	}
	size := r.rules.MaxParallelTurns
	if !r.rules.Unchecked {
		size += r.rules.MaxParallelChecks
	}
	return r.pool.Acquire(ctx, preferred, j.spare, size)
}

// spareWorktrees lists those that items would like back.
func (r *Run) spareWorktrees() (paths []string) {
	for it := range r.state.Active() {
		if it.Turn != nil && it.Mark == core.Open && !it.Failed && it.Step != core.StepLand {
			paths = append(paths, it.Turn.Workspace)
		}
	}
	return paths
}

// borrow takes the user's checkout, once any other run has given it back.
func (r *Run) borrow(ctx context.Context, j job) (*git.Worktree, error) {
	for {
		head, err := r.Repo.Resolve("HEAD")
		if err != nil {
			return nil, err
		}
		w, err := r.pool.Borrow(*r.claim(j, head), r.Branch, r.ownFiles())
		if !errors.Is(err, git.ErrInUse) {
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

// giveUp ends the use of a worktree that no item keeps. A borrowed checkout is
// saved first, and given back.
func giveUp(w *git.Worktree) error {
	defer w.Close()
	if w.Claim == nil {
		return nil
	}
	return saveStray(w)
}

// openDesk locks an item's worktree. It returns nil if that is no longer the
// item's, or no longer there.
func (p *Project) openDesk(s scope, it core.Item) (*git.Worktree, error) {
	w, err := p.pool.Open(it.Desk.Path)
	if err != nil {
		return nil, err
	}
	if w.Claim != nil && w.Claim.Owner == s.refs()+it.ID {
		if _, err = os.Stat(w.Path); !errors.Is(err, os.ErrNotExist) {
			return w, nil
		}
		err = w.SetClaim(nil)
	}
	w.Close()
	return nil, err
}

func (p *Project) collect(s scope, it core.Item) (core.Event, error) {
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
	collected.Lost = false
	collected.Snapshot, err = p.snapshot(w, it.Desk, known)
	return collected, err
}

func (p *Project) snapshot(w *git.Worktree, desk *core.Desk, known string) (core.Snapshot, error) {
	saved, err := w.Snapshot(known)
	if err != nil {
		return core.Snapshot{}, fmt.Errorf("the work could not be saved, so it stays in %s, which will not be reused: %w", w.Path, err)
	}
	snapshot := core.Snapshot{Tree: saved.Tree, Ref: saved.Ref, PlanEdit: saved.PlanEdit}
	if saved.Commit != "" {
		snapshot.Work = &core.Work{Base: desk.Base, Commit: saved.Commit}
		snapshot.Work.Markers, err = p.Repo.Marked(desk.Base, saved.Tree, slices.Concat(desk.Conflicts, saved.Unmerged))
	}
	return snapshot, err
}

func (p *Project) release(s scope, it core.Item) (core.Event, error) {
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
		if _, err := w.Snapshot(it.Desk.Tree); err != nil {
			return nil, err
		}
	}
	return released, w.SetClaim(nil)
}

// rescueStrays saves and frees the worktrees that a scope has claimed but whose
// claim the journal does not know: after a crash at just that moment, a failed
// snapshot, or the loss of the journal.
func (p *Project) rescueStrays(s scope, state *core.State) (problems []error) {
	desks := map[string]bool{}
	for _, it := range state.Items {
		if it.Desk != nil {
			desks[it.Desk.Path] = true
		}
	}
	for _, path := range p.pool.ClaimedBy(s.refs()) {
		if !desks[path] {
			if err := p.rescue(path); err != nil {
				problems = append(problems, err)
			}
		}
	}
	return problems
}

func (p *Project) rescue(path string) error {
	w, err := p.pool.Open(path)
	if err != nil {
		return err
	}
	defer w.Close()
	return saveStray(w)
}
