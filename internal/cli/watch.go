package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/status"
	"ralph/internal/tui"
)

func watchCmd(inv *command.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch [PLAN]",
		Short: "Watch and steer a build in the terminal",
		Long: `Show the current or last build: its graph, progress and cost, and a task's log,
diff and checks. Single keys approve, reject, send a turn, attach, retry, switch
the mode and stop; ? lists them. Leaving with q does nothing to the build.`,
		Args: command.Takes(0, 1),
	}
	inv.WithReading(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !tui.Fits(inv.Out) {
			return exit.Usagef("watch needs a terminal; without one, use: ralph viz --watch, or: ralph status")
		}
		open := func() (*status.View, error) { return inv.View(command.Optional(args)) }
		view, err := open()
		if err == nil {
			_, err = view.Status()
		}
		if err != nil {
			return err
		}
		ctx, leave := inv.Signals.CatchAny(cmd.Context())
		defer leave()
		inv.Signals.LeaveSoon(ctx)
		dashboard := tui.New(tui.Options{Out: inv.Out, View: view, Open: open, Lend: inv.Signals.Lend, Abort: ctx})
		switch err := dashboard.Run(ctx); {
		case errors.Is(err, tui.ErrInterrupted):
			return exit.Silently(exit.Interrupted)
		case err != nil, ctx.Err() != nil:
			return exit.With(exit.Failed, err) // Main gives it any signal's code
		}
		return nil
	}
	return cmd
}
