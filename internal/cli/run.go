package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/status"
	"ralph/internal/text"
)

func (a *invocation) run() *cobra.Command {
	return group("run", "Switch a build's mode, or stop it", a.runMode(), a.runStop())
}

func (a *invocation) runMode() *cobra.Command {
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
	return a.onTask(cmd, func(ctx context.Context, view *status.View, args []string) error {
		wanted := core.Mode(optional(args))
		if wanted != "" && wanted != core.Interactive && wanted != core.Auto {
			return usagef("there is no mode %q%s; it is %s", wanted, text.Suggest(args[0], modes), text.Or(modes...))
		}
		if _, err := view.Status(); err != nil { // a mistyped plan must not seem to be switched
			return err
		}
		if wanted != "" {
			if err := control.Of(view).Tell(ctx, core.SetMode{Mode: wanted}); err != nil {
				return err
			}
		}
		current, err := view.Mode()
		switch {
		case err != nil:
			return err
		case a.json:
			return a.out.PrintJSON(map[string]any{"plan": view.Path, "mode": current, "running": view.Running()})
		}
		a.out.Printf("%s\n", current)
		if wanted == core.Interactive {
			a.err.Hang("", "Nothing in "+view.Path+" starts or lands without you.\nTo hand it back: ralph run mode auto")
		} else if wanted == core.Auto && !view.Running() {
			a.err.Hang("", "No build is running. Next: "+view.Resume())
		}
		return nil
	})
}

func (a *invocation) runStop() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "stop",
		Short: "Have the build finish its running turns and exit",
		Long:  "Have the build finish its running turns, land what passes, and exit. This\ncommand returns as soon as the build has heard.",
		Args:  takes(0, 0),
	})
	return a.onTask(cmd, func(ctx context.Context, view *status.View, _ []string) error {
		running, err := control.Of(view).Stop(ctx)
		switch {
		case err != nil:
			return err
		case a.json:
			return a.out.PrintJSON(map[string]any{"plan": view.Path, "stopping": running})
		}
		a.out.Printf("%s\n", control.Of(view).DescribeStop(running))
		return nil
	})
}
