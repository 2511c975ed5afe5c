package taskcmd

import (
	"context"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/work"
)

// Logs is `ralph logs`.
func Logs(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "logs TASK",
		Short: "Show what a task's agent did, and what its checks printed",
		Long:  "Show a task's turns and checks, oldest first. With --json, one object a line.",
	})
	follow := cmd.Flags().BoolP("follow", "f", false, "keep going while a running build works on the task")
	prompts := cmd.Flags().Bool("prompts", false, "show each turn's prompt too")
	return onTask(inv, cmd, func(ctx context.Context, view *status.View, args []string) error {
		shown := false
		err := view.Logs(ctx, args[0], *follow, func(entry status.LogEntry) {
			shown = true
			if inv.JSON {
				_ = inv.Out.PrintJSON(entry)
			} else if entry.Prompt == "" || *prompts {
				render.LogEntry(inv.Out, args[0], entry)
			}
		})
		if err == nil && !shown {
			inv.Err.Printf("ralph: %s has had no turn yet\n", args[0])
		}
		return err
	})
}

// Diff is `ralph diff`.
func Diff(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "diff TASK",
		Short: "Show what a task changed",
		Long: "Show a task's landed commit as a patch or, until it lands, its newest work.\n" +
			"TASK may be one of the tries that status lists, such as T1+2.",
	})
	return onWork(inv, cmd, true, func(_ context.Context, view *status.View, args []string) error {
		change, err := view.Change(args[0])
		if err != nil {
			return err
		}
		if inv.JSON {
			patch, err := change.PatchText()
			if err != nil {
				return err
			}
			return inv.Out.PrintJSON(map[string]any{
				"task": args[0], "plan": view.Scope.Name(), "work": change.Work(), "diff": patch,
			})
		}
		if inv.Out.Terminal {
			err = showChange(inv.Out, change)
		} else {
			err = change.Patch(inv.Out) // the very bytes, for git apply
		}
		isTry := work.Spec{ID: args[0]}.IsTry() // which cannot be approved
		switch {
		case err != nil:
		case !change.Found():
			inv.Err.Printf("ralph: %s has changed nothing yet\n", args[0])
		case change.Work() != nil && !isTry:
			inv.Err.Printf("ralph: this is version %s; pin an approval to it with --work\n", change.Version)
		}
		return err
	})
}

// showChange prints a change for a person to read.
func showChange(out *render.Stream, change status.Change) error {
	patch, err := change.PatchText()
	if err != nil {
		return err
	}
	if err := listFiles(out, change); err != nil {
		return err
	}
	return render.Patch(out, patch)
}

// listFiles goes before a patch that a person reads.
func listFiles(out *render.Stream, change status.Change) error {
	files, err := change.Files()
	if len(files) > 0 {
		render.Stats(out, files)
		out.Printf("\n")
	}
	return err
}
