// Package files is the target that delivers work to the user's files, uncommitted.
package files

import (
	"context"
	"slices"

	"ralph/internal/git"
	"ralph/internal/project"
	"ralph/internal/target"
	"ralph/internal/work"
)

// Target has as its tip a commit on no branch: their files at the start, plus what it has delivered.
type Target struct {
	// Changed lists the files that it has written.
	Changed []string

	p   *project.Project
	tip string
}

// New returns the target of a checkout.
func New(p *project.Project) *Target { return &Target{p: p} }

// Tip looks at the user's files once.
func (t *Target) Tip() (_ string, err error) {
	if t.tip == "" {
		t.tip, err = t.p.Checkout.Uncommitted()
	}
	return t.tip, err
}

// Candidate is a commit that never lands as such.
func (t *Target) Candidate(a work.Action) (work.Candidate, error) {
	files, refused, err := target.Merge(t.p, a, a.Task.Work)
	if files == "" {
		return refused, err
	}
	commit, err := t.p.Repo.ScratchCommit(files, a.Onto, "Uncommitted work")
	return work.Candidate{Onto: a.Onto, Commit: commit, Tree: files, Files: files}, err
}

// Deliver writes the files.
func (t *Target) Deliver(_ context.Context, a work.Action) error {
	c := a.Task.Candidate
	changes, err := t.p.Repo.Changes(c.Onto, c.Commit)
	if err == nil && len(changes) > 0 {
		err = t.p.Checkout.Apply(c.Onto, c.Commit)
	}
	if err != nil {
		return target.Refusal(err)
	}
	t.tip = c.Commit
	t.Changed = append(t.Changed, git.Paths(changes)...)
	slices.Sort(t.Changed)
	t.Changed = slices.Compact(t.Changed)
	return nil
}

// Obstructed reports whether the user's own edits are in the way.
func (t *Target) Obstructed(c work.Candidate) bool {
	return t.p.Checkout.CanApply(c.Onto, c.Commit) != nil
}
