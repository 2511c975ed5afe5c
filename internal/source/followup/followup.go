// Package followup adds to another source the tasks that come from a forge: an
// issue, red CI, a review, and commits to merge.
package followup

import (
	"slices"

	"ralph/internal/project"
	"ralph/internal/work"
)

// Source is another with those tasks at its end.
type Source struct {
	work.Source
	Project *project.Project
	// Pull returns the pull request as it stands.
	Pull func() project.Pull

	last []work.Definition
}

// Tasks reads no forge.
func (s *Source) Tasks(h work.History) ([]work.Definition, bool, error) {
	tasks, changed, err := s.Source.Tasks(h)
	more := s.Project.DefinePull(s.Pull(), h)
	same := slices.EqualFunc(more, s.last, func(a, b work.Definition) bool { return a.Equal(b.Spec) })
	s.last = more
	return append(slices.Clip(tasks), more...), changed || !same, err
}
