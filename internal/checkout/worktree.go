package checkout

import (
	"fmt"
	"path/filepath"
	"slices"

	"ralph/internal/git"
)

// worktree is one of the user's checkouts.
type worktree struct {
	git.Cmd
	git.Internals
	repo  *git.Repo
	found string // the branch that holder found it on
}

func (c *Checkout) own() *worktree {
	return &worktree{Cmd: c.repo.Cmd, Internals: c.repo.Internals, repo: c.repo}
}

func (w *worktree) with(cmd git.Cmd) *worktree { return &worktree{cmd, w.Internals, w.repo, w.found} }

func (w *worktree) isOwn() bool { return w.GitDir == w.repo.GitDir }

func (w *worktree) branch() string {
	if w.isOwn() {
		return w.repo.Branch()
	}
	return git.Symref(w.Cmd, "HEAD")
}

func (w *worktree) file(path string) string { return filepath.Join(w.Dir, path) }

// holder returns the user's worktree that has the branch checked out, or nil. It is an *Obstacle
// if that cannot be reached, or if the branch is being rebased, during which none has.
func (c *Checkout) holder(cmd git.Cmd, branch string) (*worktree, error) {
	if gitDir := c.repo.Rebasing(branch); gitDir != "" {
		return nil, &Obstacle{"you are rebasing " + branch + "; finish or abort that", []string{gitDir}}
	}
	w := c.own().with(cmd.Outliving())
	if w.found = branch; w.branch() == branch {
		return w, nil
	}
	if target := git.Symref(cmd, git.Heads+branch); target != "" {
		return c.holder(cmd, target)
	}
	listed, err := git.Worktrees(cmd)
	at := slices.IndexFunc(listed, func(w git.Worktree) bool { return w.Branch == branch && !w.IsGone })
	if err != nil || at < 0 {
		return nil, err
	}
	// For a submodule, git lists the git directory, which knows its checkout. A separate one does not.
	w.Dir, w.Internals, err = git.Locate(cmd.In(listed[at].Dir))
	switch {
	case git.ExitCode(err) < 0 && err != nil && git.Exists(listed[at].Dir):
		return nil, err
	case err == nil && !c.owns(w.GitDir) && w.Dir == listed[at].Dir:
		return nil, nil // a copy of a repository still lists the worktrees of the original
	case err == nil && c.owns(w.GitDir) && w.branch() == branch:
		return w, nil
	}
	const reason = "%s is checked out in a worktree that git cannot enter from here, %s; " +
		"run ralph there, or switch that to another branch"
	return nil, &Obstacle{fmt.Sprintf(reason, branch, listed[at].Dir), []string{c.repo.Common, listed[at].Dir}}
}

func (c *Checkout) owns(gitDir string) bool { return git.Within(gitDir+"/", c.repo.Common+"/") }

// operation names what the user is in the middle of, if anything. It asks git, since in a reftable
// these refs are no files. For the checkout that ralph runs in, that takes no process.
func (w *worktree) operation() (string, error) {
	switch { // no ref marks these
	case git.Exists(w.RebaseMerge):
		return "rebase", nil
	case git.Exists(w.RebaseApply):
		return "git am", nil
	}
	resolve := w.repo.Resolve
	if !w.isOwn() {
		resolve = func(ref string) (string, error) { return w.Line("rev-list", "-1", "--ignore-missing", ref, "--") }
	}
	for _, state := range [][2]string{
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if commit, err := resolve(state[0]); err != nil || commit != "" {
			return state[1], err
		}
	}
	return "", nil
}
