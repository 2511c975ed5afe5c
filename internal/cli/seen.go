package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
)

type decision func(ctx context.Context, view *status.View, task string, seen core.Seen) error

// onSeen is onWork for a command that decides on what a person has read. If that
// is out of date, it shows the work as it is now.
func onSeen(inv *command.Invocation, cmd *cobra.Command, answers bool, decide decision) *cobra.Command {
	var seen core.Seen
	flags := cmd.Flags()
	flags.StringVar(&seen.Work, "work", "", "refuse unless its newest work has this `ID`, which diff gives")
	if answers {
		flags.StringVar(&seen.Question, "question", "", "refuse unless its open question has this `ID` (question_id)")
	}
	return onWork(inv, cmd, false, func(ctx context.Context, view *status.View, args []string) error {
		if flags.Changed("work") && seen.Work == "" || flags.Changed("question") && seen.Question == "" {
			return exit.Usagef("the ID is empty; find it with: ralph status --json")
		}
		err := decide(ctx, view, args[0], seen)
		if errors.Is(err, core.ErrStale) && seen.Work != "" && !inv.JSON {
			var patch strings.Builder
			change, unread := view.Change(args[0])
			if unread == nil && change.Work() != nil && change.Patch(&patch) == nil {
				return errors.Join(err, listFiles(inv.Err, change), render.Patch(inv.Err, patch.String()))
			}
		}
		return err
	})
}
