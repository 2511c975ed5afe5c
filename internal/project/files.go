package project

import (
	"errors"
	"path/filepath"

	"ralph/internal/git"
	"ralph/internal/plan"
	"ralph/internal/prompt"
	"ralph/internal/work"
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

// Committed returns a plan as a commit or tree has it, or nil.
func (p *Project) Committed(planPath, tree string) ([]byte, error) {
	if planPath == "" || filepath.IsAbs(planPath) || tree == "" {
		return nil, nil
	}
	return p.Repo.ReadFile(tree, planPath)
}

// WithPlanOf returns tree with a plan as another commit has it, where both have one.
func (p *Project) WithPlanOf(planPath, commit, tree string) (string, error) {
	wanted, wantedErr := p.Committed(planPath, commit)
	have, haveErr := p.Committed(planPath, tree)
	if err := errors.Join(wantedErr, haveErr); err != nil || wanted == nil || have == nil {
		return tree, err
	}
	return p.Repo.ReplaceFile(tree, planPath, wanted)
}

// Rebase puts a task's work, if it has any, on another commit.
func (p *Project) Rebase(def work.Definition, w *work.Work, onto string) (_ git.Merge, err error) {
	if w == nil {
		tree, err := p.Repo.TreeOf(onto)
		return git.Merge{Tree: tree}, err
	}
	commit := w.Commit
	if def.Keeps != nil {
		if commit, err = p.Repo.Filter(w.Base, commit, def.Keeps); err != nil {
			return git.Merge{}, err
		}
	}
	return p.Repo.Merge(w.Base, commit, onto)
}

// Revert returns the work that takes a landed commit back, apart from its tick in a plan.
func (p *Project) Revert(planPath, commit string) (*work.Work, error) {
	if commit == "" {
		return nil, nil
	}
	tree, err := p.Repo.TreeOf(commit + "^")
	if err == nil {
		tree, err = p.WithPlanOf(planPath, commit, tree)
	}
	if err != nil {
		return nil, err
	}
	reverted, err := p.Repo.ScratchCommit(tree, commit, "Revert")
	return &work.Work{Base: commit, Commit: reverted}, err
}
