package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ralph/internal/core"
	"ralph/internal/engine"
	"ralph/internal/text"
)

func (a *app) run() *cobra.Command {
	return group("run", "Switch a build's mode, or stop it", a.runMode(), a.runStop())
}

func (a *app) runMode() *cobra.Command {
	modes := []string{string(core.Interactive), string(core.Auto)}
	cmd := a.reports(&cobra.Command{
		Use:   "mode [interactive|auto]",
		Short: "Show the mode, or switch it, before a build or in mid-run",
		Long: `Once "run mode interactive" returns, the scheduler starts no turn and lands
nothing. Running turns finish, and their work is kept. "run mode auto" carries
on, and first checks and lands the work at hand, the agent's or yours.`,
		Args:              takes(0, 1),
		ValidArgsFunction: cobra.FixedCompletions(modes, cobra.ShellCompDirectiveNoFileComp),
	})
	return a.onTask(cmd, func(ctx context.Context, board *engine.Board, args []string) error {
		wanted := core.Mode(optional(args))
		if wanted != "" && wanted != core.Interactive && wanted != core.Auto {
			return usagef("there is no mode %q%s; it is %s", wanted, text.Suggest(args[0], modes), text.Or(modes...))
		}
		if _, err := board.Status(); err != nil { // a mistyped plan must not seem to be switched
			return err
		}
		if wanted != "" {
			if err := board.Tell(ctx, core.SetMode{Mode: wanted}); err != nil {
				return err
			}
		}
		current, err := board.Mode()
		switch {
		case err != nil:
			return err
		case a.json:
			return a.out.PrintJSON(map[string]any{"plan": board.Path, "mode": current, "running": board.Running()})
		}
		a.out.Printf("%s\n", current)
		if wanted == core.Interactive {
			a.err.Hang("", "Nothing in "+board.Path+" starts or lands without you.\nTo hand it back: ralph run mode auto")
		} else if wanted == core.Auto && !board.Running() {
			a.err.Hang("", "No build is running. Next: "+board.Resume())
		}
		return nil
	})
}

func (a *app) runStop() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "stop",
		Short: "Have the build finish its running turns and exit",
		Long:  "Have the build finish its running turns, land what passes, and exit. This\ncommand returns as soon as the build has heard.",
		Args:  takes(0, 0),
	})
	return a.onTask(cmd, func(ctx context.Context, board *engine.Board, _ []string) error {
		running, err := board.Stop(ctx)
		switch {
		case err != nil:
			return err
		case a.json:
			return a.out.PrintJSON(map[string]any{"plan": board.Path, "stopping": running})
		}
		a.out.Printf("%s\n", board.DescribeStop(running))
		return nil
	})
}
