// Package fixed is the source of a run whose tasks are known at its start: a
// job, planning turns, or a message in the REPL.
package fixed

import "ralph/internal/work"

// Source has tasks that never change.
type Source struct {
	kind  string
	tasks []work.Definition
}

// New returns a source of some kind.
func New(kind string, tasks ...work.Definition) Source { return Source{kind, tasks} }

// Kind is the one that it was given.
func (s Source) Kind() string { return s.kind }

// Watched is empty.
func (s Source) Watched() []string { return nil }

// Tasks are those that it was given.
func (s Source) Tasks(work.History) ([]work.Definition, bool, error) { return s.tasks, false, nil }
