package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/engine"
	"ralph/internal/pane"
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
			return a.out.printJSON(map[string]any{"plan": board.Path, "mode": current, "running": board.Running()})
		}
		a.out.printf("%s\n", current)
		if wanted == core.Interactive {
			a.err.hang("", "Nothing in "+board.Path+" starts or lands without you. To hand it back: ralph run mode auto")
		} else if wanted == core.Auto && !board.Running() {
			a.err.hang("", "No build is running. Next: "+board.Resume())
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
			return a.out.printJSON(map[string]any{"plan": board.Path, "stopping": running})
		case running:
			a.out.printf("The build of %s will finish its running turns and exit.\n", board.Path)
		default:
			a.out.printf("No build of %s is running.\n", board.Path)
		}
		return nil
	})
}

func (a *app) attach() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "attach [TASK]",
		Short: "Enter a task's tmux pane, or talk with its agent",
		Long: `Enter a task's tmux pane: with no TASK, that of a running one. ralph leaves the
task alone while you are there, and saves your edits when you leave.

With --chat, open the agent's own screen on the task's conversation instead.
That works with any runner.`,
		Args: takes(0, 1),
	}
	chat := cmd.Flags().Bool("chat", false, "open the agent's interactive screen in the task's workspace")
	return a.onTask(cmd, func(ctx context.Context, board *engine.Board, args []string) error {
		switch {
		case !a.atTerminal():
			return usagef("attach needs a terminal; without one, use: ralph logs TASK -f, or: ralph turn send TASK TEXT")
		case !*chat:
			return board.Attach(ctx, optional(args))
		case len(args) == 0:
			return usagef("--chat needs a TASK")
		}
		return agentFailure(board.Chat(ctx, args[0]), func(*engine.AgentExit) int { return exitFailed })
	})
}

func agentFailure(err error, code func(*engine.AgentExit) int) error {
	if exit, ok := errors.AsType[*engine.AgentExit](err); ok {
		return exitError{code(exit), err}
	}
	return err
}

// turn also holds the commands that a task's pane runs, which are not for people.
func (a *app) turn() *cobra.Command {
	run := &cobra.Command{Use: "run ID", Hidden: true, Args: takes(1, 1), RunE: func(_ *cobra.Command, args []string) error {
		marker := ""
		outcome, err := engine.RunInPane(args[0], func(task, turn string) {
			marker = "── ralph: turn " + turn + " of " + task
			a.out.printf("%s\n", a.out.paint(bold, marker+" starts"))
		}, func(e agent.Event) { printLogEntry(a.out, "", engine.AgentEntry(e)) })
		if marker != "" {
			a.out.printf("%s\n", a.out.paint(bold, text.Clean(commas(marker+" "+describeEnding(outcome.Ending), spent(outcome.Usage), outcome.Error))))
		}
		return err
	}}
	capture := &cobra.Command{Use: "capture FILE", Hidden: true, Args: takes(1, 1), RunE: func(_ *cobra.Command, args []string) error {
		return pane.Capture(os.Stdin, args[0])
	}}
	hand := a.onTask(&cobra.Command{Use: "hand TASK AGENT [ARG...]", Hidden: true, Args: cobra.MinimumNArgs(2)},
		func(ctx context.Context, board *engine.Board, args []string) error {
			marker := "── ralph: turn by hand of " + args[0] + " with " + args[1]
			a.err.printf("%s\n", a.err.paint(bold, marker+" starts"))
			defer a.err.printf("%s\n", a.err.paint(bold, marker+" ended"))
			return agentFailure(board.Hand(ctx, args[0], args[1], args[2:]), func(exit *engine.AgentExit) int { return exit.Code })
		})
	return group("turn", "Prompt a task's agent by hand", a.turnSend(), run, capture, hand)
}
