package taskcmd

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/agent"
	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/executor/tmux"
	"ralph/internal/pane"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/talk"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Attach is `ralph attach`.
func Attach(inv *command.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "attach [TASK]",
		Short: "Enter a task's tmux pane, or talk with its agent",
		Long: `Enter a task's tmux pane: with no TASK, that of a running one. ralph leaves the
task alone while you are there, and saves your edits when you leave.

With --chat, open the agent's own screen on the task's conversation instead.
That works with any runner.`,
	}
	chat := cmd.Flags().Bool("chat", false, "open the agent's interactive screen in the task's workspace")
	return onWork(inv, cmd, false, func(ctx context.Context, view *status.View, args []string) error {
		switch {
		case !inv.AtTerminal():
			return exit.Usagef("attach needs a terminal; without one, use: ralph logs TASK -f, or: ralph turn send TASK TEXT")
		case *chat && len(args) == 0:
			return exit.Usagef("--chat needs a TASK")
		}
		id := command.Optional(args)
		var err error
		if *chat {
			err = control.Of(view).Chat(ctx, id)
			if _, ok := errors.AsType[*talk.AgentExit](err); ok {
				return exit.With(exit.Failed, err)
			}
		} else {
			id, err = control.Of(view).Attach(ctx, id)
		}
		if err != nil || id == "" {
			return err
		}
		return sayHandedBack(inv, view, id)
	})
}

// sayHandedBack tells a person who has left a task what becomes of it.
func sayHandedBack(inv *command.Invocation, view *status.View, id string) error {
	task, err := view.Task(id)
	if err != nil {
		return err
	}
	inv.Err.Hang("", strings.TrimSuffix(id+" is "+task.Label()+": "+text.Clean(task.Reason), ": "))
	if task.Next != "" {
		inv.Err.Hang("", "Next: "+task.Next)
	}
	if !view.Running() && (task.State == core.Ready || task.State == core.Running) {
		inv.Err.Hang("", "No build is running. Next: "+view.Resume())
	}
	return nil
}

// Turn is `ralph turn`. It also holds the commands that a task's pane runs, which are not for people.
func Turn(inv *command.Invocation) *cobra.Command {
	hidden := func(use string, run func(arg string) error) *cobra.Command {
		cmd := &cobra.Command{Use: use, Hidden: true}
		cmd.RunE = func(_ *cobra.Command, args []string) error { return run(args[0]) }
		return cmd
	}
	return command.Group("turn", "Prompt a task's agent by hand",
		turnSendCmd(inv),
		hidden("run ID", func(id string) error { return runInPane(inv.Out, id) }),
		hidden("shell DIR", func(dir string) error { return pane.Pane{Dir: dir}.Shell() }),
		hidden("capture FILE", func(file string) error { return pane.Capture(os.Stdin, file) }),
		turnHandCmd(inv),
	)
}

func runInPane(out *render.Stream, id string) error {
	defer pane.Deafen(func() {
		out.Printf("The agent cannot hear you during a turn. Wait, or end the turn with Ctrl-C.\n")
	})()
	marker := ""
	outcome, err := tmux.RunInPane(id, func(task, turn string) {
		marker = "── ralph: turn " + turn + " of " + task
		out.Printf("%s\n", out.Paint(render.Bold, marker+" starts"))
	}, func(e agent.Event) { render.LogEntry(out, "", status.AgentEntry(e)) })
	if outcome.Ending == work.Interrupted {
		outcome.Error = "" // it only says so again
	}
	if marker != "" {
		last := render.Commas(marker+" "+render.DescribeEnding(outcome.Ending), render.Spent(outcome.Usage), outcome.Error)
		out.Printf("%s\n", out.Paint(render.Bold, text.Clean(last)))
	}
	return err
}

func turnHandCmd(inv *command.Invocation) *cobra.Command {
	cmd := &cobra.Command{Use: "hand TASK AGENT [ARG...]", Hidden: true, Args: cobra.MinimumNArgs(2)}
	return onTask(inv, cmd, func(ctx context.Context, view *status.View, args []string) error {
		marker := "── ralph: turn by hand of " + args[0] + " with " + args[1]
		inv.Err.Printf("%s\n", inv.Err.Paint(render.Bold, marker+" starts"))
		defer inv.Err.Printf("%s\n", inv.Err.Paint(render.Bold, marker+" ended"))
		err := control.Of(view).Hand(ctx, args[0], args[1], args[2:])
		if ended, ok := errors.AsType[*talk.AgentExit](err); ok {
			return exit.With(ended.Code, err)
		}
		return err
	})
}
