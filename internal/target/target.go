// Package target has what all targets share. Each is a package below it.
package target

import (
	"errors"

	"ralph/internal/checkout"
	"ralph/internal/git"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Trees is a project, or a run's Env.
type Trees interface {
	Rebase(def work.Definition, w *work.Work, onto string) (git.Merge, error)
}

// Merge puts work on an action's Onto. It returns the files, or else a candidate that says why it cannot.
func Merge(p Trees, a work.Action, w *work.Work) (files string, refused work.Candidate, err error) {
	if w != nil && len(w.Markers) > 0 {
		failure := &work.Failure{Summary: "conflict markers are left in " + text.List(w.Markers), Conflict: true}
		return "", work.Candidate{Onto: a.Onto, Failure: failure}, nil
	}
	merge, err := p.Rebase(a.Def, w, a.Onto)
	if err != nil {
		return "", work.Candidate{}, err
	}
	if len(merge.Conflicts) > 0 {
		failure := &work.Failure{
			Summary: "conflict with newer work in " + text.List(merge.Conflicts),
			Output:  text.Tail(merge.Messages, work.EvidenceSize), Conflict: true, Race: w != nil,
		}
		return "", work.Candidate{Onto: a.Onto, Failure: failure}, nil
	}
	return merge.Tree, work.Candidate{}, nil
}

// Refusal puts the checkout's refusal to be written to in the terms of work.Target.
func Refusal(err error) error {
	if obstacle, ok := errors.AsType[*checkout.Obstacle](err); ok {
		return &work.Hold{Cause: work.InCheckout, Reason: obstacle.Reason, Paths: obstacle.Paths}
	}
	if errors.Is(err, checkout.ErrMoved) {
		return work.ErrMoved
	}
	return err
}
