package cli

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/cli/overview"
	"ralph/internal/status"
	"ralph/internal/tui"
	"ralph/internal/web"
)

func watchCmd(inv *command.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch [PLAN]",
		Short: "Watch and steer a build in the terminal",
		Long: `Show the current or last build: its graph, progress and cost, and a task's log,
diff and checks. Single keys approve, reject, send a turn, attach, retry, switch
the mode and stop; ? lists them. Leaving with q does nothing to the build.

In a message, Ctrl-J or Alt-Enter starts a new line. Ctrl-L draws the screen
again, and NO_COLOR turns colour off. A cost with ~ is an estimate. A tab holds
512 KB; logs and diff have the rest.`,
	}
	inv.WithReading(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !tui.Fits(inv.Out) {
			return exit.Usagef("watch needs a terminal; without one, use: ralph viz --watch, or: ralph status")
		}
		plan := readPlan(inv, args)
		if plan.err != nil {
			return plan.err
		}
		ctx, leave := inv.Signals.CatchAny(cmd.Context())
		defer leave()
		inv.Signals.LeaveSoon(ctx)
		dashboard := tui.New(tui.Options{Out: inv.Out, View: plan.view, Open: plan.open, Lend: inv.Signals.Lend, Abort: ctx})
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

func serveCmd(inv *command.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [PLAN]",
		Short: "Watch and steer builds and jobs in a browser",
		Long: `Serve the dashboard, and print its address. With no PLAN it shows the current or
last build. The address holds a token: whoever has it can start agents as you.`,
		Example: "  ralph serve\n  ralph serve --port 7777",
	}
	port := cmd.Flags().Uint16("port", 0, "listen on port `N` (default: a free one)")
	host := cmd.Flags().String("host", "127.0.0.1", "listen on `ADDRESS`; any but loopback lets other machines in")
	command.Choices(cmd, "port")
	command.Choices(cmd, "host")

	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *host == "" {
			return exit.Usagef("--host is empty; give an address, or 0.0.0.0 for all")
		}
		return nil
	}
	return command.OnPlan(inv, cmd, func(_ *status.View, file string) error {
		inv.JSON = true // it has asked which plan is meant; no request may ask again
		server, err := web.Listen(*host, int(*port), web.Source{
			Named: file != "",
			View:  func() (*status.View, error) { return inv.View(file) },
			Status: func() (any, error) {
				view, err := inv.View(file)
				if err != nil {
					return nil, err
				}
				return overview.Of(view, file == "")
			},
		})
		if errors.Is(err, syscall.EADDRINUSE) {
			return fmt.Errorf("port %d is taken; choose another, or leave --port out", *port)
		}
		if err != nil {
			return fmt.Errorf("%w; check --host and --port", err)
		}
		ctx, cancel := inv.Signals.CatchAny(cmd.Context())
		defer cancel()
		inv.Out.Printf("%s\n", server.URL())
		if server.Exposed() {
			inv.Warn("other machines can reach " + *host + ", and nothing is encrypted. " +
				"Anyone who sees the token can run commands as you. An SSH tunnel to loopback is safer.")
		}
		inv.Err.Hang("", "Open that address in a browser. Ctrl-C ends the dashboard; builds and jobs go on.")
		return exit.With(exit.Failed, server.Serve(ctx)) // with no error it was a signal, whose code stands
	})
}
