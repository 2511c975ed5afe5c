package cli

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/render"
	"ralph/internal/status"
)

func (a *invocation) logs() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "logs TASK",
		Short: "Show what a task's agent did, and what its checks printed",
		Long:  "Show a task's turns and checks, oldest first. With --json, one object a line.",
	})
	follow := cmd.Flags().BoolP("follow", "f", false, "keep going while a running build works on the task")
	prompts := cmd.Flags().Bool("prompts", false, "show each turn's prompt too")
	return a.onTask(cmd, func(ctx context.Context, view *status.View, args []string) error {
		shown := false
		err := view.Logs(ctx, args[0], *follow, func(entry status.LogEntry) {
			if shown = true; a.json {
				_ = a.out.PrintJSON(entry)
			} else if entry.Prompt == "" || *prompts {
				render.LogEntry(a.out, args[0], entry)
			}
		})
		if err == nil && !shown {
			a.err.Printf("ralph: %s has had no turn yet\n", args[0])
		}
		return err
	})
}

func (a *invocation) diff() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "diff TASK",
		Short: "Show what a task changed",
		Long:  "Show a task's landed commit as a patch or, until it lands, its newest work.",
	})
	return a.onWork(cmd, true, func(_ context.Context, view *status.View, args []string) error {
		var patch strings.Builder
		var to io.Writer = a.out // a pipe gets the very bytes, for git apply
		if a.json || a.out.Terminal {
			to = &patch
		}
		found, err := view.Diff(to, args[0])
		switch {
		case err != nil:
			return err
		case a.json:
			return a.out.PrintJSON(map[string]string{"task": args[0], "diff": patch.String()})
		case !found:
			a.err.Printf("ralph: %s has changed nothing yet\n", args[0])
		}
		return render.Patch(a.out, patch.String())
	})
}
