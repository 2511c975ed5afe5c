package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

func on(task string) core.On { return core.On{Task: task} }

// drive carries out an intent and shows it. Judge turns what came of it into an
// exit code and, for a failure, its cause.
func (a *invocation) drive(ctx context.Context, view *status.View, intent core.Intent, judge func(work.Task) error) error {
	out := a.out
	if a.json {
		out = a.err
	}
	ctx, stop := a.signals.catch(ctx)
	_, undoing := intent.(core.Undo)
	c := control.Control{View: view, Accepted: a.began}
	driven, err := c.Drive(ctx, stop, intent, func(task string, entry status.LogEntry) {
		switch {
		case undoing && entry.Commit != "":
			out.Printf("%s\n", out.Paint(render.Green, "── "+task+": undone by "+render.Short(entry.Commit)))
		case entry.Prompt == "":
			render.LogEntry(out, task, entry)
		}
	})
	switch {
	case errors.Is(err, context.Canceled):
		return exitError{code: exitFailed} // the signal's own code replaces this one
	case errors.Is(err, control.ErrLeftUndone):
		return exitError{exitFailed, err}
	case err != nil:
		return err
	case a.json:
		err = a.out.PrintJSON(driven.Task)
	default:
		printDriven(out, view, driven)
	}
	if verdict := judge(driven.Record); verdict != nil {
		return verdict
	}
	if driven.Push != nil {
		return exitError{exitFailed, driven.Push}
	}
	if code := a.signals.exitCode(exitOK); code != exitOK {
		return exitError{code, err}
	}
	return err
}

// printDriven says how the task stands now, and what to type next.
func printDriven(out *render.Stream, view *status.View, driven control.Driven) {
	task := driven.Task
	if job, err := view.JobStatus(task.ID); err == nil && view.IsJob() {
		task = job.Row()
	}
	if driven.Record.Failure != nil { // its output has just been shown
		task.Reason, _, _ = strings.Cut(task.Reason, "\n")
	}
	if task.State == core.Ready && !view.Running() {
		task.Next = view.Resume()
	}
	out.Printf("\n")
	render.Tasks(out, []status.TaskStatus{task})
	if task.Next != "" {
		out.Printf("\nNext: %s\n", text.Clean(task.Next))
	}
}

func failure(t work.Task, what string) error {
	if t.Failure == nil {
		return nil
	}
	return exitError{exitFailed, fmt.Errorf("%s %s: %s", t.ID, what, t.Failure.Summary)}
}

func (a *invocation) turnSend() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "send TASK TEXT",
		Short: "Run one turn in a task's workspace, with your message",
		Long: `Run one turn in a task's workspace, continuing the agent's conversation where it
can, and show it until it ends. A TEXT of - is read from stdin. On a manual task,
or in interactive mode, the work then waits for approve.`,
		Example: `  ralph turn send T2 "Use bcrypt, not SHA-256"`,
		Args:    takes(2, 1<<10),
	})
	return a.onWork(cmd, false, func(ctx context.Context, view *status.View, args []string) error {
		message, err := messageOf(args[1:])
		if err != nil {
			return err
		}
		if !a.json && a.began == nil && view.DetectsOperator(args[0]) {
			return a.handOffTurn(view, args[0], message)
		}
		return a.drive(ctx, view, core.Send{On: on(args[0]), Text: message}, func(t work.Task) error {
			switch {
			case t.Turn == nil || t.Failed() && t.Turn.Ending == work.Finished && t.Writing().Message != "":
				return failure(t, "had no turn")
			case t.Turn.Ending == work.Limited, t.Turn.Ending == work.OverBudget:
				return exitError{exitLimit, errors.New(t.Turn.Error)}
			case t.Turn.Ending != work.Finished:
				return exitError{exitFailed, fmt.Errorf("the turn %s: %s", render.DescribeEnding(t.Turn.Ending), t.Turn.Error)}
			case t.Work != nil && t.Hold() == nil:
				return failure(t, "did not land")
			}
			return nil
		})
	})
}

func (a *invocation) verify() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "verify TASK",
		Short: "Run a task's checks on what its workspace holds now",
		Long:  "Run a task's checks on what its workspace holds now, merged onto the branch.",
	})
	return a.onWork(cmd, false, func(ctx context.Context, view *status.View, args []string) error {
		return a.drive(ctx, view, core.Verify{On: on(args[0])}, func(t work.Task) error { return failure(t, "does not pass") })
	})
}

func (a *invocation) approve() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "approve TASK",
		Short: "Land a task's work, if it passes the checks",
		Long:  "Land what a task's workspace holds now. Approval never skips the checks, and\na later turn needs a new approval.",
	})
	return a.onWork(cmd, false, func(ctx context.Context, view *status.View, args []string) error {
		return a.drive(ctx, view, core.Approve{On: on(args[0])}, func(t work.Task) error {
			switch {
			case t.Mark != work.Open:
				return nil
			case t.Hold() != nil:
				return exitError{code: exitWaiting}
			case t.Failure != nil:
				return failure(t, "did not land")
			case t.Work == nil:
				return core.NothingToApprove(t.ID)
			case t.Approval() == work.Due && len(t.Verdicts.Shown) > 0:
				return exitError{exitWaiting, fmt.Errorf("the guard found something in %s that you had not been shown; to land it all the same, approve it again", t.ID)}
			}
			return exitError{exitWaiting, fmt.Errorf("%s changed before it could land, so it needs a new approval", t.ID)}
		})
	})
}

func (a *invocation) reject() *cobra.Command {
	cmd := a.reports(&cobra.Command{Use: "reject TASK", Short: "Send a task's work back to its agent"})
	feedback := cmd.Flags().StringP("message", "m", "", "`FEEDBACK` for the agent")
	return a.onWork(cmd, false, func(ctx context.Context, view *status.View, args []string) error {
		return a.act(ctx, view, control.Action{Verb: status.Reject, Task: args[0], Text: *feedback})
	})
}

// act has an action on a task accepted, and confirms it.
func (a *invocation) act(ctx context.Context, view *status.View, action control.Action) error {
	words, err := control.Of(view).Act(ctx, action)
	if err != nil {
		return err
	}
	return a.acknowledge(view, action.Task, words)
}

func (a *invocation) undo() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "undo TASK",
		Short: "Revert a landed task with a new commit, and reopen it",
		Long:  "Revert a landed task with a new commit, which must pass the project's checks,\nand reopen it in the plan. History is never rewritten.",
	})
	cascade := cmd.Flags().Bool("cascade", false, "undo the done tasks that need it too")
	return a.onTask(cmd, func(ctx context.Context, view *status.View, args []string) error {
		undo, err := control.Of(view).Undoing(args[0], *cascade)
		if err != nil {
			return err
		}
		return a.drive(ctx, view, undo, func(t work.Task) error { return failure(t, "was not undone") })
	})
}
