package taskcmd

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/status"
	"ralph/internal/text"
)

// Run is `ralph run`.
func Run(inv *command.Invocation) *cobra.Command {
	return command.Group("run", "Switch a build's mode, or stop it", runModeCmd(inv), runStopCmd(inv))
}

func runModeCmd(inv *command.Invocation) *cobra.Command {
	modes := []string{string(core.Interactive), string(core.Auto)}
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "mode [interactive|auto]",
		Short: "Show the mode, or switch it, before a build or in mid-run",
		Long: `Once "run mode interactive" returns, the scheduler starts no turn and lands
nothing. Running turns finish, and their work is kept. "run mode auto" carries
on, and first checks and lands the work at hand, the agent's or yours.`,
		ValidArgsFunction: cobra.FixedCompletions(modes, cobra.ShellCompDirectiveNoFileComp),
	})
	return onBuild(inv, cmd, func(ctx context.Context, view *status.View, args []string) error {
		wanted := core.Mode(command.Optional(args))
		if wanted != "" && wanted != core.Interactive && wanted != core.Auto {
			return exit.Usagef("there is no mode %q%s; it is %s", wanted, text.Suggest(args[0], modes), text.Or(modes...))
		}
		before, err := view.Now()
		if err != nil { // a mistyped plan must not seem to be switched
			return err
		}
		if wanted != "" {
			if err := control.Of(view).Tell(ctx, core.SetMode{Mode: wanted}); err != nil {
				return err
			}
		}
		current := cmp.Or(wanted, before.Mode)
		result := map[string]any{"plan": view.Path, "mode": current, "running": view.Running()}
		return inv.Reply(result, nil, func() {
			inv.Out.Printf("%s\n", current)
			if held := before.HeldByMode(); wanted == core.Auto && len(held) > 0 {
				inv.Err.Hang("", status.DescribeRelease(held))
			}
			if wanted == core.Interactive {
				inv.Err.Hang("", "Nothing in "+view.Path+" starts or lands without you.\nTo hand it back: ralph run mode auto")
			} else if wanted == core.Auto && !view.Running() {
				inv.Err.Hang("", "No build is running. Next: "+view.Resume())
			}
		})
	})
}

func runStopCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "stop",
		Short: "Have the build finish its running turns and exit",
		Long: `Have the build finish its running turns, land what passes, and exit. This
command returns as soon as the build has heard.`,
	})
	return onBuild(inv, cmd, func(ctx context.Context, view *status.View, _ []string) error {
		running, err := control.Of(view).Stop(ctx)
		return inv.Reply(map[string]any{"plan": view.Path, "stopping": running}, err, func() {
			inv.Out.Printf("%s\n", control.Of(view).DescribeStop(running))
		})
	})
}
