// Package issues is the source of a build of issues: the tasks of each, with its branch and what it waits for.
package issues

import (
	"reflect"
	"slices"

	"ralph/internal/project"
	"ralph/internal/work"
)

// Source reads no forge.
type Source struct {
	Project *project.Project
	// Pulls returns the issues as they stand, oldest first.
	Pulls func() []project.Pull

	// As of the last answer.
	pulls []project.Pull
	tasks []work.Definition
}

// Kind is project.IssuesKind.
func (*Source) Kind() string { return project.IssuesKind }

// Watched is empty, as whoever reads the forge wakes the run.
func (*Source) Watched() []string { return nil }

// Tasks change with an issue's text too, which no spec shows.
func (s *Source) Tasks(h work.History) ([]work.Definition, bool, error) {
	pulls := s.Pulls()
	tasks := project.DefineIssues(s.Project, pulls, h)
	same := slices.EqualFunc(tasks, s.tasks, func(a, b work.Definition) bool { return a.Equal(b.Spec) }) &&
		reflect.DeepEqual(pulls, s.pulls)
	s.pulls, s.tasks = pulls, tasks
	return tasks, !same, nil
}
