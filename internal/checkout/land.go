package checkout

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/text"
)

// ErrMoved means that the branch is no longer where the landing starts from, or
// that git has pruned what would land. Either way the commit must be made again.
var ErrMoved = errors.New("the branch has moved")

// Landing moves a branch forward by one commit.
type Landing struct {
	Branch   string
	From, To string
	// Files is To's tree before Plan was ticked. The user may be editing the
	// plan, so its file is left to the caller, and Tick marks what they staged.
	Files string
	Plan  string
	Tick  func([]byte) ([]byte, error)
}

// Land moves the branch and, where it is checked out, that checkout's index and
// files. If the user's work is in the way it changes nothing and returns an
// *Obstacle. After a crash at any point, calling it again finishes the job.
func (c *Checkout) Land(ctx context.Context, l Landing) error {
	return c.alone(func() error { return c.land(c.repo.Cmd.WithContext(ctx), l) })
}

func (c *Checkout) land(cmd git.Cmd, l Landing) error {
	if err := c.clearUp(cmd, true); err != nil {
		return err
	}
	if tree, _ := c.repo.TreeOf(l.To); !c.repo.Has(l.To) || !c.repo.Has(tree) || !c.repo.Has(l.Files) {
		return ErrMoved
	}

	return lockObstacle(git.Patiently(func() (err error) {
		holder, err := c.holder(cmd, l.Branch)
		if err != nil {
			return err
		}
		// Waiting for the index with the branch locked would fail the user's commit.
		if err := c.locked(holder, l.Branch); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, c.clearUp(cmd, false)) }()
		goal := goal{Branch: l.Branch, From: l.From, To: l.To}
		if holder != nil {
			goal.Dir, goal.GitDir, goal.Files = holder.Dir, holder.GitDir, holder.as(l).Files
		}
		if err := c.progress.begin(goal); err != nil {
			return err
		}
		if holder == nil {
			return c.mover.move(c.repo.Cmd, l, func() error { return c.progress.note(branchLocked) })
		}
		return c.mover.move(holder.Cmd, l, func() error { return lockObstacle(c.updateWorktree(holder, l)) })
	}))
}

func (c *Checkout) updateWorktree(w *worktree, l Landing) error {
	if w.branch() != w.found {
		return ErrMoved // the user switched away just now
	}
	_ = os.Link(filepath.Join(w.GitDir, "HEAD.lock"), c.progress.file(headLock)) // a reftable has no such lock
	if err := c.progress.note(branchLocked); err != nil {
		return err
	}
	err := git.Patiently(func() error {
		return w.withIndexLocked(func(draft *worktree) error { return c.updateFiles(draft, w.as(l)) })
	})
	if err != nil {
		return err
	}
	return os.Remove(c.progress.file(writingFiles))
}

var notUpToDate = text.Regexp(`(?m)' not uptodate\. Cannot merge\.$`)

func (c *Checkout) updateFiles(w *worktree, l Landing) error {
	changes, err := c.repo.Changes(l.From, l.Files)
	if err != nil {
		return err
	}
	index, err := w.ReadIndex()
	if err != nil {
		return err
	}
	// Most landings touch nothing that the user has, and need no look at the rest of the checkout.
	if w.untouched(index, changes) {
		switch err := c.writeFiles(w, l, changes); {
		case err == nil:
			return w.tickIndex(index, l)
		case !git.Says(err, notUpToDate): // which git finds before it writes anything
			return c.refused(w, l, err, index, changes)
		}
		if err := os.Remove(c.progress.file(writingFiles)); err != nil {
			return err
		}
	}
	fix, err := w.findObstacle(index, changes)
	if err != nil {
		return err
	}
	if err := errors.Join(w.Reveal(fix.hidden), w.SetEntries(fix.arrived)); err != nil {
		return err
	}
	// read-tree takes a file whose timestamp changed for an edited one.
	if err := w.Run("update-index", "-q", "--unmerged", "--refresh"); err != nil && git.ExitCode(err) != 1 {
		return err
	}
	if err := c.writeFiles(w, l, changes); err != nil {
		theirs := func(change git.Change) bool { return slices.Contains(fix.arrived, change) }
		return c.refused(w, l, err, index, slices.DeleteFunc(changes, theirs))
	}
	present := fix.hidden.Only(func(s git.Staged) bool { return git.Exists(w.file(s.Path)) })
	return errors.Join(w.Hide(present), w.tickIndex(index, l))
}

func (c *Checkout) writeFiles(w *worktree, l Landing, changes []git.Change) error {
	if err := c.progress.note(writingFiles); err != nil {
		return err
	}
	// Where case makes no difference, git may take a file's old name for another file in the way of its new one.
	leaving := leavingIn(changes)
	changesCase := func(c git.Change) bool { return c.Old.Absent() && w.isLeaving(c.Path, leaving) }
	if !slices.ContainsFunc(changes, changesCase) {
		return w.switchTrees(l.From, l.Files)
	}
	deletions := slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return !c.New.Absent() })
	halfway, err := c.repo.Amend(l.From, deletions)
	if err != nil {
		return err
	}
	if err := w.switchTrees(l.From, halfway); err != nil {
		return err
	}
	for _, change := range changes { // FUSE goes on seeing a file under its other name, until that is used
		if change.Old.Absent() && leaving[strings.ToLower(change.Path)] != nil {
			_ = os.Remove(w.file(change.Path))
			_ = os.Remove(filepath.Dir(w.file(change.Path)))
		}
	}
	return w.switchTrees(halfway, l.Files)
}

// switchTrees takes the index and the files from one tree to another, as a checkout of another branch would.
func (w *worktree) switchTrees(from, to string) error {
	return w.Run("read-tree", "-m", "-u", "--no-recurse-submodules", from, to)
}

// takeBack undoes as much of the changes as git had made. Before is the index that it started from.
func (w *worktree) takeBack(before git.Index, changes []git.Change) {
	made := slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool {
		staged, _ := before.Find(c.Path)
		if staged.Hidden() || c.Old.IsSubmodule() || c.New.IsSubmodule() {
			return true
		}
		return git.Exists(w.file(c.Path)) && !w.holds(c.Path, c.New)
	})
	for _, change := range made {
		_ = os.Remove(w.file(change.Path))
	}
	_ = w.SetEntries(git.Undone(changes))
	for _, change := range changes { // one that git cannot write stays missing, and is still in the index
		if staged, found := before.Find(change.Path); found && !staged.Hidden() && !git.Exists(w.file(change.Path)) {
			_ = w.putBack([]git.Change{change})
		}
	}
}

// refused makes an obstacle of git's refusal, which stands until the checkout changes.
func (c *Checkout) refused(w *worktree, l Landing, err error, before git.Index, changes []git.Change) error {
	if git.ExitCode(err) < 0 { // it was killed, and refused nothing
		return err
	}
	w.takeBack(before, changes)
	obstacle := &Obstacle{Reason: err.Error(), Paths: []string{w.Dir, w.GitDir}}
	c.refusals.Store(l.To, refusal{obstacle, w.shortStatus()})
	return obstacle
}

// as returns the landing as it applies to a worktree. In any but the one that
// the plan is read from, the plan is a file like any other.
func (w *worktree) as(l Landing) Landing {
	if w.Dir != w.repo.Checkout || l.Plan == "" {
		l.Files, l.Plan = l.To, ""
	}
	return l
}

func (w *worktree) tickIndex(index git.Index, l Landing) error {
	if l.Plan == "" {
		return nil
	}
	changes, err := w.repo.Changes(l.From, l.To)
	if err != nil {
		return err
	}
	for _, c := range changes {
		if !git.AtOrBelow(c.Path, l.Plan) || c.New.Absent() {
			continue
		}
		if err := w.tickStaged(index, l, c); err != nil {
			return err
		}
	}
	return nil
}

// tickStaged follows the landing's change to one file of the plan.
func (w *worktree) tickStaged(index git.Index, l Landing, c git.Change) error {
	staged, found := index.Find(c.Path)
	if !found || staged.Unmerged {
		return nil
	}
	after := c.New.ID
	if staged.ID != c.Old.ID {
		contents, err := w.repo.ReadBlob(staged.ID)
		if err != nil {
			return err
		}
		if contents, err = l.Tick(contents); err != nil {
			return err
		}
		if after, err = w.repo.WriteBlob(contents); err != nil {
			return err
		}
	}
	return w.SetEntries([]git.Change{{Path: c.Path, New: git.Entry{Mode: staged.Mode, ID: after}}})
}
