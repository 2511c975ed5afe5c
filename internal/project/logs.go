package project

import (
	"errors"
	"os"
	"path/filepath"

	"ralph/internal/git"
)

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

// BaselineSuffix ends the id under which a step tries a check without the work.
const BaselineSuffix = "-before"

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
