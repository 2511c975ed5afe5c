package checkout

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"ralph/internal/git"
)

// withFiles calls use with the tree of the checkout's files as they are now,
// committed or not, and with a private index that holds that tree.
func (c *Checkout) withFiles(use func(w *worktree, tree string) error) error {
	return c.repo.Cmd.WithScratchIndex(func(cmd git.Cmd, index string) error {
		// The user's index knows which files are unchanged, and spares reading them.
		if err := git.CopyIndex(c.repo.Index, index); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		tree, err := cmd.AddAll()
		if err != nil {
			return err
		}
		return use(c.own().with(cmd), tree)
	})
}

// Uncommitted returns a commit, on top of HEAD and on no branch, that holds
// the user's uncommitted work. Ignored files are not in it.
func (c *Checkout) Uncommitted() (commit string, err error) {
	err = c.withFiles(func(_ *worktree, tree string) (err error) {
		commit, err = c.repo.ScratchCommit(tree, "HEAD", "Uncommitted work")
		return err
	})
	return commit, err
}

// Apply makes in the checkout's files the change from base to work, merging it
// with what the user has done since. It leaves the index and the branch alone.
// If the two clash it changes nothing and returns an *Obstacle. It is safe to
// repeat, since a change that is already there merges as none.
func (c *Checkout) Apply(base, work string) error {
	return c.apply(base, work, func(_ string, _ []git.Change, write func() error) error { return write() })
}

// apply calls around with the tree that the files are to become, how it differs
// from them, and the function that makes them so.
func (c *Checkout) apply(base, work string, around func(string, []git.Change, func() error) error) error {
	return c.alone(func() error {
		if err := c.clearUp(c.repo.Cmd, true); err != nil {
			return err
		}
		return c.withFiles(func(w *worktree, now string) error {
			merged, changes, err := w.mergeIntoFiles(base, work, now)
			if err != nil {
				return err
			}
			return around(merged, changes, func() error {
				err := c.progress.begin(goal{From: now, Files: merged, Dir: w.Dir, GitDir: w.GitDir})
				if err == nil {
					err = c.writeFiles(w.with(w.Outliving()), Landing{From: now, Files: merged}, changes)
				}
				if err != nil {
					return errors.Join(err, c.clearUp(c.repo.Cmd, false))
				}
				return os.RemoveAll(string(c.progress))
			})
		})
	})
}

// CanApply returns the *Obstacle that Apply would meet, or nil.
func (c *Checkout) CanApply(base, work string) error {
	return c.withFiles(func(w *worktree, now string) error {
		_, _, err := w.mergeIntoFiles(base, work, now)
		return err
	})
}

func (w *worktree) mergeIntoFiles(base, work, now string) (tree string, changes []git.Change, err error) {
	merge, err := w.repo.Merge(base, work, now)
	if err != nil {
		return "", nil, err
	}
	if changes, err = w.repo.Changes(now, merge.Tree); err != nil {
		return "", nil, err
	}
	inTheWay := merge.Conflicts
	leaving := leavingIn(changes)
	for _, change := range changes {
		inTheWay = append(inTheWay, w.displaced(change, leaving)...)
	}
	return merge.Tree, changes, w.filesObstacle(inTheWay)
}

// CommitFiles commits just the given files as they are in the checkout, as the
// user would: with their hooks and signing, and leaving all else that they have
// staged as it is. It returns "" if the files are as HEAD has them, or ignored.
func (c *Checkout) CommitFiles(message string, paths []string) (commit string, err error) {
	if len(paths) == 0 {
		return "", nil
	}
	cmd := c.repo.Cmd
	status, err := cmd.Fields(append([]string{"status", "--porcelain", "-z", "-uall", "--no-renames", "--"}, paths...)...)
	// "AD" is a file that was never committed, and is gone.
	status = slices.DeleteFunc(status, func(line string) bool { return strings.HasPrefix(line, "AD") })
	if err != nil || len(status) == 0 {
		return "", err
	}
	var untracked, pathspecs []string
	for _, line := range status {
		pathspecs = append(pathspecs, ":(literal)"+line[3:])
		if line[0] == '?' {
			untracked = append(untracked, line[3:])
		}
	}
	if untracked != nil {
		if err := cmd.Run(append([]string{"add", "--"}, untracked...)...); err != nil {
			return "", err
		}
	}
	args := append([]string{"commit", "--quiet", "--only", "--message", message, "--"}, pathspecs...)
	if err := cmd.AsUser().Run(args...); err != nil {
		if untracked != nil { // leave the index as it was
			err = errors.Join(err, cmd.WithFields(untracked).Run("update-index", "--force-remove", "-z", "--stdin"))
		}
		return "", err
	}
	return c.repo.Resolve("HEAD")
}
