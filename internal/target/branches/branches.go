// Package branches is the target of a build of issues, in which each task lands on the branch that it names.
package branches

import (
	"context"

	"ralph/internal/git"
	"ralph/internal/work"
)

// Maker makes the branches.
type Maker interface {
	// IsReady reports whether work may start from a branch, and land on it.
	IsReady(branch string) bool
	// Take is work.Branches' Prepare.
	Take(ctx context.Context, task string) error
}

// Target is another, that lands work on any branch, without a branch of the run's own.
type Target struct {
	work.Target
	Repo  *git.Repo
	Maker Maker
}

// Tip is none.
func (Target) Tip() (string, error) { return "", nil }

// TipOf is that of work.Branches.
func (t Target) TipOf(branch string) (string, error) {
	if !t.Maker.IsReady(branch) {
		return "", nil
	}
	return t.Repo.Tip(branch)
}

// Prepare is that of work.Branches.
func (t Target) Prepare(ctx context.Context, a work.Action) error {
	return t.Maker.Take(ctx, a.Task.OwnID())
}
