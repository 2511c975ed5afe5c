package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ralph/internal/git"
	"ralph/internal/work"
)

// Snapshot is a workspace's files, saved.
type Snapshot struct {
	work.Snapshot
	Unmerged []string // files left in conflict by the agent's own merge, rebase or checkout
}

// Snapshot saves the files of a claimed workspace under a new ref, whether the
// agent committed them, switched branch or left them loose. It saves no work
// if they are the base's, or the known tree, which is saved already. Whatever
// else was written there gets refs of its own.
func (w *Workspace) Snapshot(ctx context.Context, known string) (snap Snapshot, err error) {
	if w.Claim == nil || !w.IsThere() { // deleted from under us: there is nothing left to save
		return Snapshot{Snapshot: work.Snapshot{Tree: known}}, nil
	}
	err = w.withStage(ctx, w.Claim.Base, false, func(s *stage) (err error) {
		if err := w.pool.Shared.stageAll(w, s.tree); err != nil {
			return err
		}
		if snap.Omitted, err = s.keepOmissions(); err != nil {
			return err
		}
		onBranches, err := s.keepCommits()
		snap.Omitted = work.FirstFew(append(snap.Omitted, onBranches...))
		for i, o := range snap.Omitted {
			snap.Omitted[i].Paths, snap.Omitted[i].Count = work.FirstFew(o.Paths), len(o.Paths)
		}
		if err := errors.Join(err, s.carryForward()); err != nil {
			return err
		}
		if snap.PlanEdit, err = s.omitPlanEdits(); err != nil {
			return err
		}
		if snap.Tree, snap.Unmerged = s.tree, s.unmerged; s.tree != known && len(s.changes) > 0 {
			snap.Work = &work.Work{Base: s.base, Paths: work.FirstFew(git.Paths(s.changes))}
			snap.Work.Commit, snap.Ref, err = s.keep(s.tree, "")
		}
		return err
	})
	return snap, err
}

func (s *stage) keep(tree, suffix string) (commit, ref string, err error) {
	return s.w.repo.Keep(s.w.Claim.Owner, s.base, tree, suffix)
}

// planEdit returns the change to the plan, if there is one.
func (s *stage) planEdit() []git.Change {
	elsewhere := func(c git.Change) bool { return !git.AtOrBelow(c.Path, s.w.Claim.Plan) }
	return slices.DeleteFunc(slices.Clone(s.changes), elsewhere)
}

// omitPlanEdits leaves them out of the work, but does not lose them.
func (s *stage) omitPlanEdits() (edited bool, err error) {
	edit := s.planEdit()
	if len(edit) == 0 {
		return false, nil
	}
	if _, _, err := s.keep(s.tree, withPlanEdits); err != nil {
		return true, err
	}
	return true, s.write(git.Undone(edit))
}

// Peek returns the base and the tree of a claimed workspace as it is now. It
// takes no lock and changes nothing there, so an agent may be at work.
func (p *Pool) Peek(ctx context.Context, path string) (base, tree string, err error) {
	return peek(ctx, p, path, false)
}

// PeekWork is Pool.Peek for the tree that a snapshot would save as work, which has no edit to the plan.
func PeekWork(ctx context.Context, p *Pool, path string) (base, tree string, err error) {
	return peek(ctx, p, path, true)
}

func peek(ctx context.Context, p *Pool, path string, asWork bool) (base, tree string, err error) {
	w, err := p.look(path)
	if err != nil || p.Foreign(path) || w.Claim == nil || !w.IsThere() {
		return "", "", errors.Join(err, fmt.Errorf("%s holds no work", path))
	}
	err = w.withStage(ctx, w.Claim.Base, false, func(s *stage) error {
		err := s.carryForward()
		if edit := s.planEdit(); err == nil && asWork && len(edit) > 0 {
			err = s.write(git.Undone(edit))
		}
		tree = s.tree
		return err
	})
	return w.Claim.Base, tree, err
}

// Restage returns the tree that a commit would have after a hook: with what it
// has staged, and what it has done to the files that were staged already.
func (w *Workspace) Restage(ctx context.Context, before string) (tree string, err error) {
	err = w.withStage(ctx, before, true, func(s *stage) error {
		tree = s.tree
		return nil
	})
	if err != nil {
		return "", err
	}
	// The hook may run again, and looks at the workspace's own index.
	cmd := w.filesCmd(ctx, "").WithIndex(w.gitDir() + "/index")
	return tree, cmd.Run("read-tree", "--reset", "--no-recurse-submodules", tree)
}

// Lay makes a claimed workspace's files those of a tree. From is what a
// snapshot has just found there.
func (w *Workspace) Lay(ctx context.Context, from, tree string) error {
	top := w.folders(ctx)[0]
	for _, args := range [][]string{{from}, {"-u", tree}} {
		if err := top.git().Run(append([]string{"read-tree", "--reset", "--no-recurse-submodules"}, args...)...); err != nil {
			return err
		}
	}
	return git.CopyIndex(top.index(), w.dir.Join(".git/index"))
}
