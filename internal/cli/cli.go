// Package cli is the command line: a thin face on the engine.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/pane"
	"ralph/internal/project"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/version"
)

// The exit codes of the contract. Signals add 128 to their number.
const (
	exitOK      = 0
	exitFailed  = 1
	exitUsage   = 2
	exitWaiting = 3
	exitLimit   = 4
)

// exitError ends a command with a code other than exitUsage, which every other
// error gets. With no cause it prints nothing: the command has said why.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string {
	if e.cause == nil {
		return ""
	}
	return e.cause.Error()
}

// invocation is what all commands share. It opens nothing until a command asks.
type invocation struct {
	out, err *render.Stream
	dir      string // -C
	json     bool
	headless bool
	onScreen bool   // a run shows as the dashboard, if the terminal allows
	foreword string // printed before a run, and so to be repeated in its dashboard
	answered bool   // the headless object has been printed
	signals  signals
	project  *status.Reader

	reading    project.Reading // --by and --tag
	chosenPlan string          // of several, by the person who was asked

	began      func()    // lets go the ralph that detached this one, if one did
	stdio      bool      // stdout is for operator-stdio
	attendance io.Closer // keeps operators waiting until the command is over
}

// Main runs a command line and returns its exit code.
func Main(args []string) int {
	if os.Getenv("GOGC") == "" { // with a heap this small, the default collects several times for each task
		debug.SetGCPercent(200)
	}
	pane.Unshim()
	a := &invocation{out: render.NewStream(os.Stdout), err: render.NewStream(os.Stderr), began: project.BecomeDetached()}
	root := a.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(context.Background())
	if a.project != nil {
		_ = a.project.Close() // all that matters has been committed
	}
	if a.attendance != nil {
		_ = a.attendance.Close()
	}
	if err == nil {
		return exitOK
	}

	code := exitUsage
	if exit, ok := errors.AsType[exitError](err); ok {
		code = exit.code
	}
	message := strings.TrimSpace(text.Clean(err.Error()))
	if _, ok := errors.AsType[usageError](err); ok {
		message += "\nSee: " + cmd.CommandPath() + " --help"
	}
	if message != "" {
		a.err.Hang("ralph: ", message)
	}
	// The flag may not have been reached, if parsing is what failed.
	if (a.headless || asksForHeadless(args)) && !a.answered {
		a.answer(headless{Error: &message})
	}
	return a.signals.exitCode(code)
}

func asksForHeadless(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--headless") || slices.Contains(args, "--headless=true")
}

// group makes a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: takes(0, 0)}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(commands...)
	return cmd
}

// Commands returns ralph's commands, for the manual to describe.
func Commands() *cobra.Command { return new(invocation).root() }

func (a *invocation) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := group("ralph", "Turn a plan into verified commits with the coding agent you already have")
	root.Example = "  ralph            talk to the agent, and approve each change\n  ralph demo       watch a sample build; needs no agent\n  ralph init       set up this repository\n  ralph build      work through PLAN.md"
	root.RunE = a.bare
	root.Version = version.String()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetVersionTemplate("ralph {{.Version}}\n")
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "run as if started in `DIR`")
	_ = root.MarkPersistentFlagDirname("directory")

	for _, section := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Work", []*cobra.Command{a.repl(), a.plan(), a.build(), a.do(), a.jobs(), a.calibrate(), a.task()}},
		{"Step in", []*cobra.Command{a.run(), a.turn(), a.attach(), a.verify(), a.approve(), a.reject(), a.undo()}},
		{"Delegate", []*cobra.Command{a.delegate(), a.bridge(), a.mcp()}},
		{"Look", []*cobra.Command{a.status(), a.watch(), a.serve(), a.report(), a.viz(), a.logs(), a.diff(), a.replay(), a.convert()}},
		{"Set up", []*cobra.Command{a.demo(), a.init(), a.doctor(), a.clean(), a.version()}},
	} {
		root.AddGroup(&cobra.Group{ID: section.title, Title: section.title + ":"})
		for _, cmd := range section.commands {
			cmd.GroupID = section.title
			root.AddCommand(cmd)
		}
	}
	return root
}

// open opens the project that holds the working folder.
func (a *invocation) open() (*status.Reader, error) {
	if a.project != nil {
		return a.project, nil
	}
	if info, err := os.Stat(a.dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("-C %s: there is no such folder", a.dir)
	}
	var err error
	if a.project, err = status.Open(a.abs(".")); err == nil && a.project.Journal.Notice != "" {
		a.warn(a.project.Journal.Notice)
	}
	return a.project, err
}
