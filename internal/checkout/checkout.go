// Package checkout is the one writer of the user's files, index and branch. It
// lands commits, applies uncommitted changes and takes them back, and never
// overwrites anything of the user's.
package checkout

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"ralph/internal/flock"
	"ralph/internal/git"
)

// Checkout writes to the user's side of a repository, in turn with every other ralph.
type Checkout struct {
	repo        *git.Repo
	progress    progress
	mover       mover
	images      images
	refusals    sync.Map // a landing's commit → its refusal
	pruningNote string   // is there while refs are being deleted
}

// New returns the writer for a repository. Close it afterwards.
func New(repo *git.Repo) *Checkout {
	return &Checkout{
		repo: repo, mover: mover{repo: repo}, images: images{repo},
		progress:    progress(filepath.Join(repo.StateDir(), "landing")),
		pruningNote: filepath.Join(repo.StateDir(), "pruning"),
	}
}

// Close ends the git that moves branches.
func (c *Checkout) Close() { c.mover.close() }

// alone calls write while no other ralph writes.
func (c *Checkout) alone(write func() error) error {
	held, err := flock.Take(filepath.Join(c.repo.StateDir(), "checkout.lock"), syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer held.Close()
	return write()
}

// Busy reports whether a git command is writing to the checkout.
func (c *Checkout) Busy() bool {
	return git.Exists(filepath.Join(c.repo.GitDir, "index.lock")) || git.Exists(filepath.Join(c.repo.GitDir, "HEAD.lock"))
}

// worktree is one of the user's checkouts.
type worktree struct {
	git.Cmd
	gitDir string
	repo   *git.Repo
}

func (c *Checkout) own() *worktree { return &worktree{c.repo.Cmd, c.repo.GitDir, c.repo} }

func (w *worktree) with(cmd git.Cmd) *worktree { return &worktree{cmd, w.gitDir, w.repo} }

func (w *worktree) branch() string { return w.Branch(w.gitDir) }

func (w *worktree) file(path string) string { return filepath.Join(w.Dir, path) }

// holder returns the user's worktree that has the branch checked out, or nil.
// A rebase of the branch, during which none has, is an *Obstacle.
func (c *Checkout) holder(cmd git.Cmd, branch string) (*worktree, error) {
	linked, _ := os.ReadDir(c.repo.Worktrees)
	gitDirs := []string{c.repo.Common}
	for _, entry := range linked {
		gitDirs = append(gitDirs, filepath.Join(c.repo.Worktrees, entry.Name()))
	}
	for _, gitDir := range gitDirs {
		if isRebasing(gitDir, branch) {
			return nil, &Obstacle{"you are rebasing " + branch + "; finish or abort that", []string{gitDir}}
		}
	}

	w := &worktree{cmd.Outliving(), c.repo.GitDir, c.repo}
	if w.branch() == branch {
		return w, nil
	}
	dir, err := cmd.Line("for-each-ref", "--format=%(worktreepath)", git.Heads+branch)
	if err != nil || dir == "" || !git.Exists(filepath.Join(dir, ".git")) {
		return nil, err
	}
	w.Dir = dir
	// A copy of a repository still lists the worktrees of the original.
	if w.gitDir, err = w.Line("rev-parse", "--absolute-git-dir"); err != nil || !c.owns(w.gitDir) {
		return nil, err
	}
	return w, nil
}

// isRebasing reads a worktree's own files. Only git's prose names the branch of a
// rebase, and asking for that would take a process for each worktree at each landing.
func isRebasing(gitDir, branch string) bool {
	return slices.ContainsFunc([]string{"rebase-merge", "rebase-apply"}, func(state string) bool {
		name, _ := os.ReadFile(filepath.Join(gitDir, state, "head-name"))
		return strings.TrimSpace(string(name)) == git.Heads+branch
	})
}

func (c *Checkout) owns(gitDir string) bool { return git.Within(gitDir+"/", c.repo.Common+"/") }

func sameFile(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
