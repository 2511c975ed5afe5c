package cli

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/status"
	"ralph/internal/web"
)

func serveCmd(inv *command.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [PLAN]",
		Short: "Watch and steer builds and jobs in a browser",
		Long: `Serve the dashboard, and print its address. With no PLAN it shows the current or
last build. The address holds a token: whoever has it can start agents as you.`,
		Example: "  ralph serve\n  ralph serve --port 7777",
		Args:    command.Takes(0, 1),
	}
	pickPlan := inv.WithMilestone(cmd)
	inv.WithReading(cmd)
	port := cmd.Flags().Uint16("port", 0, "listen on port `N` (default: a free one)")
	host := cmd.Flags().String("host", "127.0.0.1", "listen on `ADDRESS`; any but loopback lets other machines in")
	command.Choices(cmd, "port")
	command.Choices(cmd, "host")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *host == "" {
			return exit.Usagef("--host is empty; give an address, or 0.0.0.0 for all")
		}
		file, err := pickPlan(command.Optional(args))
		if err != nil {
			return err
		}
		if _, err := inv.View(file); err != nil {
			return err
		}
		inv.JSON = true // it has asked which plan is meant; no request may ask again
		server, err := web.Listen(*host, int(*port), web.Source{
			View:   func() (*status.View, error) { return inv.View(file) },
			Status: func() (any, error) { return overviewOf(inv, file) },
		})
		if errors.Is(err, syscall.EADDRINUSE) {
			return fmt.Errorf("port %d is taken; choose another, or leave --port out", *port)
		} else if err != nil {
			return fmt.Errorf("%w; check --host and --port", err)
		}
		return runServer(cmd.Context(), inv, server, *host)
	}
	return cmd
}

func runServer(ctx context.Context, inv *command.Invocation, server *web.Server, host string) error {
	ctx, cancel := inv.Signals.CatchAny(ctx)
	defer cancel()
	inv.Out.Printf("%s\n", server.URL())
	if server.Exposed() {
		inv.Warn("other machines can reach " + host + ", and nothing is encrypted. " +
			"Anyone who sees the token can run commands as you. An SSH tunnel to loopback is safer.")
	}
	inv.Err.Hang("", "Open that address in a browser. Ctrl-C ends the dashboard; builds and jobs go on.")
	return exit.With(exit.Failed, server.Serve(ctx)) // with no error it was a signal, whose code stands
}
