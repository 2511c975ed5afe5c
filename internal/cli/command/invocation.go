// Package command holds what ralph's commands share: the streams, the project, and common flags and arguments.
package command

import (
	"fmt"
	"io"
	"os"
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
	p, err := status.Open(inv.Abs("."))
	if err != nil {
		return nil, err
	}
	if p.Journal.Notice != "" {
		inv.Warn(p.Journal.Notice)
	}
	inv.Project = p
	return p, nil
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

// Reply ends a command with its error or, with none, its result: as JSON, or else in words.
func (inv *Invocation) Reply(result any, err error, inWords func()) error {
	switch {
	case err != nil:
		return err
	case inv.JSON:
		return inv.Out.PrintJSON(result)
	}
	inWords()
	return nil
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
func (inv *Invocation) Answer(answer Answer) {
	inv.Answered = true
	_ = inv.Out.PrintJSON(answer) // with stdout gone there is nobody to tell
}

// Caution prints what ralph has to say about a plan or a run.
func (inv *Invocation) Caution(warnings ...string) {
	for _, warning := range warnings {
		inv.Err.Hang("ralph: ", text.Clean(warning))
	}
}
