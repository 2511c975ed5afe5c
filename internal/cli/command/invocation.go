// Package command holds what ralph's commands share: the streams, the project, and common flags and arguments.
package command

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"ralph/internal/app"
	"ralph/internal/cli/exit"
	"ralph/internal/project"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// Invocation is what all commands share. It opens nothing until a command asks.
type Invocation struct {
	Out, Err *render.Stream
	Signals  exit.Signals
	Project  *status.Reader // nil until Open

	Args     []string // the command line, to run again in the background
	Dir      string   // -C
	JSON     bool
	Headless bool
	Reading  project.Reading // --by and --tag

	Began      func()    // lets go the ralph that detached this one, if one did
	Stdio      bool      // stdout is for operator-stdio
	Attendance io.Closer // keeps operators waiting until the command is over
	Answered   bool      // the headless object has been printed

	chosenPlan string // of several, by the person who was asked
}

// Open opens the project that holds the working folder.
func (inv *Invocation) Open() (*status.Reader, error) {
	if inv.Project != nil {
		return inv.Project, nil
	}
	if info, err := os.Stat(inv.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("-C %s: there is no such folder", inv.Dir)
	}
	var err error
	if inv.Project, err = status.Open(inv.Abs(".")); err == nil && inv.Project.Journal.Notice != "" {
		inv.Warn(inv.Project.Journal.Notice)
	}
	return inv.Project, err
}

// Close ends the command's hold on the project.
func (inv *Invocation) Close() {
	if inv.Project != nil {
		_ = inv.Project.Close() // all that matters has been committed
	}
	if inv.Attendance != nil {
		_ = inv.Attendance.Close()
	}
}

// Warn prints a warning on stderr.
func (inv *Invocation) Warn(warning string) { inv.Err.Hang("ralph: warning: ", text.Clean(warning)) }

// SayNext names the next command, and any others that would do. They are never
// folded, so that they can be copied.
func (inv *Invocation) SayNext(commands ...string) {
	inv.Progress().Printf("\nNext: %s\n", text.Clean(strings.Join(commands, "\n  or: ")))
}

// AtTerminal reports whether a person can be asked.
func (inv *Invocation) AtTerminal() bool {
	return inv.Out.Terminal && term.IsTerminal(int(os.Stdin.Fd()))
}

// Progress is where a run's live account goes.
func (inv *Invocation) Progress() *render.Stream {
	if inv.Headless || inv.Stdio {
		return inv.Err
	}
	return inv.Out
}

// Answer is the one object that a headless command prints.
type Answer struct {
	OK      bool     `json:"ok"`
	Session *string  `json:"session_id"`
	Result  string   `json:"result"`
	Cost    *float64 `json:"cost_usd"`
	Error   *string  `json:"error"`

	Counts  *status.Counts      `json:"counts,omitempty"`
	Tasks   []status.TaskStatus `json:"tasks,omitempty"`
	Preview *app.Preview        `json:"dry_run,omitempty"`
}

// Answer prints a headless command's object.
func (inv *Invocation) Answer(h Answer) {
	inv.Answered = true
	_ = inv.Out.PrintJSON(h) // with stdout gone there is nobody to tell
}

// Caution prints what ralph has to say about a plan or a run.
func (inv *Invocation) Caution(warnings ...string) {
	for _, warning := range warnings {
		inv.Err.Hang("ralph: ", text.Clean(warning))
	}
}

// Abs resolves a path from the command line: from the working folder or, if it
// exists only there, from the top of the checkout. An empty one stays empty.
func (inv *Invocation) Abs(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	abs, _ := filepath.Abs(filepath.Join(inv.Dir, path)) // fails only with no working folder, which git then reports
	if _, err := os.Lstat(abs); err != nil && filepath.Clean(path) != "." {
		if p, err := inv.Open(); err == nil {
			if _, err := os.Lstat(filepath.Join(p.Repo.Checkout, path)); err == nil {
				return filepath.Join(p.Repo.Checkout, path)
			}
		}
	}
	return abs
}

// FromTop spells a path so that it means the same from any folder of the checkout.
func (inv *Invocation) FromTop(path string) string {
	path = inv.Abs(path)
	if p, err := inv.Open(); err == nil {
		return strings.TrimPrefix(path, p.Repo.Checkout+"/")
	}
	return path
}

// FromHere turns a path in the checkout into one for the user to type.
func (inv *Invocation) FromHere(file string) string {
	if path, err := filepath.Rel(Resolved(inv.Abs(".")), filepath.Join(inv.Project.Repo.Checkout, file)); err == nil {
		return path
	}
	return file
}

// Resolved follows the links in a path, if it exists.
func Resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
