package uncommitted

import (
	"context"

	"ralph/internal/project"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Judge holds such work, whether or not the guard is on.
type Judge struct{ env *project.Env }

// New returns nil for a shared checkout, where nothing is copied.
func New(env *project.Env) work.Judge {
	if env.Shared {
		return nil
	}
	return Judge{env}
}

// Step is the merge.
func (Judge) Step() work.StepKind { return work.StepMerge }

// Judge has a finding for each such file.
func (j Judge) Judge(_ context.Context, a work.Action) (work.Verdict, error) {
	if a.Task.Undoing() {
		return work.HoldIf(nil), nil
	}
	changes, err := j.env.Repo.Changes(a.Task.Candidate.From(), a.Task.Candidate.Files)
	if err != nil {
		return work.Verdict{}, err
	}
	var findings []string
	changes, err = j.env.Pool.Uncommitted(j.env.Private(), changes)
	for _, c := range changes {
		findings = append(findings, text.Line(c.Path, 200)+": edit of your uncommitted file, all of which would be committed")
	}
	return work.HoldIf(work.Bounded(findings)), err
}
