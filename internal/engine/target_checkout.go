package engine

import (
	"context"
	"slices"

	"ralph/internal/core"
	"ralph/internal/git"
)

// checkoutTarget delivers work to the user's files, uncommitted. Its tip is a
// commit on no branch: their files at the start, plus what it has delivered.
type checkoutTarget struct {
	*Project
	at      string
	changed []string
}

func (t *checkoutTarget) tip() (_ string, err error) {
	if t.at == "" {
		t.at, err = t.Checkout.Uncommitted()
	}
	return t.at, err
}

func (t *checkoutTarget) candidate(j job, files string) (core.Candidate, error) {
	commit, err := t.Repo.ScratchCommit(files, j.Onto, "Uncommitted work")
	return core.Candidate{Onto: j.Onto, Commit: commit, Tree: files, Files: files}, err
}

func (t *checkoutTarget) deliver(_ context.Context, j job) error {
	c := j.it.Candidate
	changes, err := t.Repo.Changes(c.Onto, c.Commit)
	changed := git.Paths(changes)
	if err == nil && len(changed) > 0 {
		err = t.Checkout.Apply(c.Onto, c.Commit)
	}
	if err == nil {
		t.at, t.changed = c.Commit, slices.Compact(slices.Sorted(slices.Values(append(t.changed, changed...))))
	}
	return err
}

func (t *checkoutTarget) obstructed(c core.Candidate) bool {
	return t.Checkout.CanApply(c.Onto, c.Commit) != nil
}
