package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/agent"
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

func (a *invocation) attach() *cobra.Command {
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
	return a.onWork(cmd, false, func(ctx context.Context, view *status.View, args []string) error {
		switch {
		case !a.atTerminal():
			return usagef("attach needs a terminal; without one, use: ralph logs TASK -f, or: ralph turn send TASK TEXT")
		case *chat && len(args) == 0:
			return usagef("--chat needs a TASK")
		}
		id := optional(args)
		var err error
		if *chat {
			err = agentFailure(control.Of(view).Chat(ctx, id), func(*talk.AgentExit) int { return exitFailed })
		} else {
			id, err = control.Of(view).Attach(ctx, id)
		}
		if err != nil || id == "" {
			return err
		}
		return a.sayHandedBack(view, id)
	})
}

// sayHandedBack tells a person who has left a task what becomes of it.
func (a *invocation) sayHandedBack(view *status.View, id string) error {
	task, err := view.Task(id)
	if err != nil {
		return err
	}
	a.err.Hang("", strings.TrimSuffix(id+" is "+task.Label()+": "+text.Clean(task.Reason), ": "))
	if task.Next != "" {
		a.err.Hang("", "Next: "+task.Next)
	}
	if !view.Running() && (task.State == core.Ready || task.State == core.Running) {
		a.err.Hang("", "No build is running. Next: "+view.Resume())
	}
	return nil
}

func agentFailure(err error, code func(*talk.AgentExit) int) error {
	if exit, ok := errors.AsType[*talk.AgentExit](err); ok {
		return exitError{code(exit), err}
	}
	return err
}

// turn also holds the commands that a task's pane runs, which are not for people.
func (a *invocation) turn() *cobra.Command {
	run := &cobra.Command{Use: "run ID", Hidden: true, Args: takes(1, 1), RunE: func(_ *cobra.Command, args []string) error {
		defer pane.Deafen(func() {
			a.out.Printf("The agent cannot hear you during a turn. Wait, or end the turn with Ctrl-C.\n")
		})()
		marker := ""
		outcome, err := tmux.RunInPane(args[0], func(task, turn string) {
			marker = "── ralph: turn " + turn + " of " + task
			a.out.Printf("%s\n", a.out.Paint(render.Bold, marker+" starts"))
		}, func(e agent.Event) { render.LogEntry(a.out, "", status.AgentEntry(e)) })
		if outcome.Ending == work.Interrupted {
			outcome.Error = "" // it only says so again
		}
		if marker != "" {
			a.out.Printf("%s\n", a.out.Paint(render.Bold, text.Clean(render.Commas(marker+" "+render.DescribeEnding(outcome.Ending), render.Spent(outcome.Usage), outcome.Error))))
		}
		return err
	}}
	capture := &cobra.Command{Use: "capture FILE", Hidden: true, Args: takes(1, 1), RunE: func(_ *cobra.Command, args []string) error {
		return pane.Capture(os.Stdin, args[0])
	}}
	shell := &cobra.Command{Use: "shell DIR", Hidden: true, Args: takes(1, 1), RunE: func(_ *cobra.Command, args []string) error {
		return pane.Pane{Dir: args[0]}.Shell()
	}}
	hand := a.onTask(&cobra.Command{Use: "hand TASK AGENT [ARG...]", Hidden: true, Args: cobra.MinimumNArgs(2)},
		func(ctx context.Context, view *status.View, args []string) error {
			marker := "── ralph: turn by hand of " + args[0] + " with " + args[1]
			a.err.Printf("%s\n", a.err.Paint(render.Bold, marker+" starts"))
			defer a.err.Printf("%s\n", a.err.Paint(render.Bold, marker+" ended"))
			return agentFailure(control.Of(view).Hand(ctx, args[0], args[1], args[2:]), func(exit *talk.AgentExit) int { return exit.Code })
		})
	return group("turn", "Prompt a task's agent by hand", a.turnSend(), run, shell, capture, hand)
}
