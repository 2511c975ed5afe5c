package project

import (
	"path/filepath"

	"ralph/internal/plan"
	"ralph/internal/prompt"
)

// NotesFile holds the lessons that agents pass on.
const NotesFile = ".ralph/notes.md"

// Path makes a path in the checkout absolute.
func (p *Project) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Repo.Checkout, name)
}

// LivePath is Path for the plan and the notes, which are kept elsewhere while an agent has the checkout.
func (p *Project) LivePath(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return p.Pool.Shared.Path(name)
}

// PlanPath returns the one name by which a plan is known: relative to the checkout, with links resolved.
func (p *Project) PlanPath(file string) string {
	file = p.Path(file)
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		file = resolved
	} else if dir, err := filepath.EvalSymlinks(filepath.Dir(file)); err == nil {
		file = filepath.Join(dir, filepath.Base(file))
	}
	for _, top := range []string{p.Inside, p.Repo.Checkout} {
		if rel, err := filepath.Rel(top, file); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return file
}

// Edit changes a file in the checkout, in turn with every other ralph.
func (p *Project) Edit(name string, change func([]byte) ([]byte, error)) error {
	return p.Pool.Shared.Steady(func() error {
		return plan.Edit(p.LivePath(name), filepath.Join(p.Repo.StateDir(), "edit.lock"), change)
	})
}

// Instructions reads a prompt file at each turn, so that an edit applies in mid-run.
func (p *Project) Instructions(name string) func() (string, error) {
	return func() (string, error) { return prompt.Instructions(p.Repo.Checkout, name) }
}
