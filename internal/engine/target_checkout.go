package engine

import (
	"slices"

	"ralph/internal/core"
	"ralph/internal/git"
)

// checkoutTarget delivers work to the user's files, uncommitted. Its tip is a
// commit on no branch: their files at the start, plus what it has delivered.
type checkoutTarget struct {
	repo    *git.Repo
	at      string
	changed []string
}

func (t *checkoutTarget) tip() (_ string, err error) {
	if t.at == "" {
		t.at, err = t.repo.WorkingCommit()
	}
	return t.at, err
}

func (t *checkoutTarget) candidate(j job, files string) (core.Candidate, error) {
	commit, err := t.repo.ScratchCommit(files, j.Onto)
	return core.Candidate{Onto: j.Onto, Commit: commit, Tree: files, Files: files}, err
}

func (t *checkoutTarget) deliver(j job) error {
	c := j.it.Candidate
	changed, err := t.repo.ChangedPaths(c.Onto, c.Commit)
	if err == nil && len(changed) > 0 {
		err = t.repo.Apply(c.Onto, c.Commit)
	}
	if err == nil {
		t.at, t.changed = c.Commit, slices.Compact(slices.Sorted(slices.Values(append(t.changed, changed...))))
	}
	return err
}

func (t *checkoutTarget) obstructed(c core.Candidate) bool {
	return t.repo.CanApply(c.Onto, c.Commit) != nil
}
