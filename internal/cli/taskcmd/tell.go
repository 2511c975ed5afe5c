package taskcmd

import (
	"context"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/status"
	"ralph/internal/text"
)

// Tell is `ralph tell`.
func Tell(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "tell TASK TEXT",
		Short: "Answer, correct or steer a task, whatever its state",
		Long: `Give a task your words. That answers its question, rejects its work, retries a
failure, steers a running turn, starts a manual task, adds a note to one that
waits, or makes a follow-up to one that has landed. ralph says which it did, and
later turns of the task are told too. A TEXT of - is read from stdin.`,
		Example: `  ralph tell T2 "Use bcrypt, not SHA-256"`,
		Args:    command.Takes(2, 1<<10),
	})
	return onSeen(inv, cmd, true, func(ctx context.Context, view *status.View, task string, seen core.Seen) error {
		message, err := command.Message(cmd.Flags().Args()[1:])
		if err != nil {
			return err
		}
		told, err := control.Say(ctx, view, control.Action{Task: task, Text: message, Seen: seen})
		return inv.Reply(told, err, func() { inv.Out.Hang("", text.Clean(told.Message)) })
	})
}
