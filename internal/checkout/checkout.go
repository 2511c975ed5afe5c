// Package checkout is the one writer of the user's files, index and branch. It
// lands commits, applies uncommitted changes and takes them back, and never
// overwrites anything of the user's.
package checkout

import (
	"os"
	"path/filepath"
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

func sameFile(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
