package project

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"ralph/internal/git"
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

// PlanFiles lists the files of a plan: itself, unless it is a folder.
func PlanFiles(p *Project, path string) []string {
	data, _ := plan.ReadFile(p.LivePath(path)) // one that is missing is taken for a file
	return slices.Sorted(maps.Keys(plan.Files(path, data)))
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

// LogDir is where all logs are, in the checkout.
const LogDir = ".ralph/logs"

// Logs is the folder of one scope's logs.
type Logs string

// Logs returns a scope's.
func (p *Project) Logs(s Scope) Logs { return Logs(filepath.Join(p.Repo.Checkout, LogDir, s.Slug())) }

// Turn returns the log of a step that runs an agent.
func (l Logs) Turn(step string) string { return filepath.Join(string(l), step+".jsonl") }

// Command returns the log of a step's commands.
func (l Logs) Command(step string) string { return filepath.Join(string(l), step+".log") }

// Pane returns the log of all that a task's pane has shown.
func (l Logs) Pane(task string) string { return l.Command("pane-" + task) }

// These end the ids under which a step runs checks on other files than the candidate's.
const (
	BaselineSuffix = "-before"    // without the work
	NewTestsSuffix = "-new-tests" // its tests, on the code from before it
	OldTestsSuffix = "-old-tests" // the tests from before it, on its code
	OwnBaseSuffix  = "-own-base"  // the work, on the commit that its agent had
)

// StepIDs returns all the ids under which a step may run commands.
func StepIDs(step string) []string {
	return []string{
		step, step + BaselineSuffix, step + NewTestsSuffix, step + NewTestsSuffix + BaselineSuffix,
		step + OldTestsSuffix, step + OldTestsSuffix + BaselineSuffix, step + OwnBaseSuffix,
	}
}

// MakeLogDir makes the folder for logs, which ignores itself.
func (p *Project) MakeLogDir() error {
	ignore := p.Path(LogDir + "/.gitignore")
	if git.Exists(ignore) {
		return nil
	}
	dir := filepath.Dir(ignore)
	return errors.Join(os.MkdirAll(filepath.Dir(dir), 0o777), // which holds the project's own files too
		os.MkdirAll(dir, 0o700), os.WriteFile(ignore, []byte("*\n"), 0o600))
}

// SaveLog writes a file among the logs, and returns its path in the checkout.
func (p *Project) SaveLog(name, content string) (string, error) {
	file := LogDir + "/" + name
	if err := p.MakeLogDir(); err != nil {
		return "", err
	}
	return file, os.WriteFile(p.Path(file), []byte(content), 0o600)
}
