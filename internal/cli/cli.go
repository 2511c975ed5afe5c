// Package cli is the command line. Each command is a function of the shared command.Invocation.
package cli

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/cli/plancmd"
	"ralph/internal/cli/taskcmd"
	"ralph/internal/mask"
	"ralph/internal/pane"
	"ralph/internal/project"
	"ralph/internal/render"
	"ralph/internal/text"
	"ralph/internal/version"
)

// Main runs a command line and returns its exit code.
func Main(args []string) int {
	if os.Getenv("GOGC") == "" { // with a heap this small, the default collects several times for each task
		debug.SetGCPercent(200)
	}
	pane.Unshim()
	inv := &command.Invocation{Args: args, Out: render.NewStream(os.Stdout), Err: render.NewStream(os.Stderr)}
	inv.Began = project.BecomeDetached()
	root := rootCmd(inv)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(context.Background())
	inv.Close()
	if err == nil {
		return exit.OK
	}

	message := strings.TrimSpace(text.Clean(mask.Text(err.Error())))
	if _, ok := errors.AsType[exit.UsageError](err); ok {
		message += "\nSee: " + cmd.CommandPath() + " --help"
	}
	if message != "" {
		inv.Err.Hang("ralph: ", message)
	}
	// The flag may not have been reached, if parsing is what failed.
	if (inv.Headless || asksForHeadless(args)) && !inv.Answered {
		inv.Answer(command.Answer{Error: &message})
	}
	return inv.Signals.Code(exit.Code(err))
}

func asksForHeadless(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--headless") || slices.Contains(args, "--headless=true")
}

// Commands returns ralph's commands, for the manual to describe.
func Commands() *cobra.Command { return rootCmd(new(command.Invocation)) }

func rootCmd(inv *command.Invocation) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := command.Group("ralph", "Turn a plan into verified commits with the coding agent you already have")
	root.Example = `  ralph build --goal "Add a login page"   plan it, then build it
  ralph status                            what happened, and what needs you
  ralph review                            decide on all that waits
  ralph tell T2 "Use bcrypt"              answer, correct or steer a task
  ralph demo                              watch a sample build; needs no agent`
	// Cobra would need a template for this wording. With text/template, the linker keeps every exported method.
	showVersion := root.Flags().BoolP("version", "v", false, "version for ralph")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if *showVersion {
			inv.Out.Printf("ralph %s\n", version.String())
			return nil
		}
		if !inv.AtTerminal() {
			return exit.Usagef("with no command, ralph is a conversation and needs a terminal.\n" +
				"To pipe lines to it, use: ralph repl")
		}
		return converse(inv, cmd)
	}
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(command.FlagError)
	root.PersistentFlags().StringVarP(&inv.Dir, "directory", "C", ".", "run as if started in `DIR`")
	_ = root.MarkPersistentFlagDirname("directory")

	section := func(title string, commands ...func(*command.Invocation) *cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, construct := range commands {
			cmd := construct(inv)
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	section("Every day", buildCmd, statusCmd, taskcmd.Review, taskcmd.Tell)
	section("Other ways to work", replCmd, plancmd.Plan, doCmd, jobsCmd, plancmd.Calibrate)
	section("One step by hand", taskcmd.Approve, taskcmd.Reject, taskcmd.Task, taskcmd.Turn,
		taskcmd.Verify, taskcmd.Attach, taskcmd.Undo, taskcmd.Run)
	section("Delegate", delegateCmd, bridgeCmd, mcpCmd)
	section("Look", watchCmd, serveCmd, reportCmd, vizCmd, taskcmd.Logs, taskcmd.Diff,
		replayCmd, convertCmd, auditCmd)
	section("Set up", demoCmd, initCmd, doctorCmd, trustCmd, cleanCmd, versionCmd)
	checkArgs(root)
	return root
}

// checkArgs has each command take the arguments that its usage line shows, unless it says otherwise.
func checkArgs(cmd *cobra.Command) {
	if cmd.Args == nil {
		all, optional := strings.Count(cmd.Use, " "), strings.Count(cmd.Use, "[")
		cmd.Args = command.Takes(all-optional, all)
	}
	for _, child := range cmd.Commands() {
		checkArgs(child)
	}
}
