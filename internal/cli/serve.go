package cli

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/spf13/cobra"

	"ralph/internal/status"
	"ralph/internal/web"
)

func (a *invocation) serve() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [PLAN]",
		Short: "Watch and steer builds and jobs in a browser",
		Long: `Serve the dashboard, and print its address. With no PLAN it shows the current or
last build. The address holds a token: whoever has it can start agents as you.`,
		Example: "  ralph serve\n  ralph serve --port 7777",
		Args:    takes(0, 1),
	}
	pickPlan := a.withMilestone(cmd)
	a.withReading(cmd)
	port := cmd.Flags().Uint16("port", 0, "listen on port `N` (default: a free one)")
	host := cmd.Flags().String("host", "127.0.0.1", "listen on `ADDRESS`; any but loopback lets other machines in")
	_ = cmd.RegisterFlagCompletionFunc("port", cobra.NoFileCompletions)
	_ = cmd.RegisterFlagCompletionFunc("host", cobra.NoFileCompletions)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *host == "" {
			return usagef("--host is empty; give an address, or 0.0.0.0 for all")
		}
		file, err := pickPlan(optional(args))
		if err != nil {
			return err
		}
		if _, err := a.view(file); err != nil {
			return err
		}
		a.json = true // it has asked which plan is meant; no request may ask again
		server, err := web.Listen(*host, int(*port), web.Source{
			View:   func() (*status.View, error) { return a.view(file) },
			Status: func() (any, error) { return a.statusOf(file) },
		})
		if errors.Is(err, syscall.EADDRINUSE) {
			return fmt.Errorf("port %d is taken; choose another, or leave --port out", *port)
		} else if err != nil {
			return fmt.Errorf("%w; check --host and --port", err)
		}
		return a.runServer(cmd.Context(), server, *host)
	}
	return cmd
}

func (a *invocation) runServer(ctx context.Context, server *web.Server, host string) error {
	ctx, stop := a.signals.catch(ctx)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		<-stop
		cancel()
	}()
	a.out.Printf("%s\n", server.URL())
	if server.Exposed() {
		a.warn("other machines can reach " + host + ", and nothing is encrypted. Anyone who sees the token can run commands as you. An SSH tunnel to loopback is safer.")
	}
	a.err.Hang("", "Open that address in a browser. Ctrl-C ends the dashboard; builds and jobs go on.")
	return exitError{exitFailed, server.Serve(ctx)} // with no error it was a signal, whose code stands
}
