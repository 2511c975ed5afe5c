package taskcmd

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/cli/launch"
	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// conclusion turns what came of an intent into an exit code and, for a failure, its cause.
type conclusion func(work.Task) error

// drive carries out an intent and shows it.
func drive(ctx context.Context, inv *command.Invocation, view *status.View, intent core.Intent, end conclusion) error {
	out := inv.Out
	if inv.JSON {
		out = inv.Err
	}
	ctx, stop := inv.Signals.Catch(ctx)
	_, undoing := intent.(core.Undo)
	c := control.Control{View: view, Accepted: inv.Began}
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
		return exit.Silently(exit.Failed) // the signal's own code replaces this one
	case errors.Is(err, control.ErrLeftUndone):
		return exit.With(exit.Failed, err)
	case err != nil:
		return err
	case inv.JSON:
		err = inv.Out.PrintJSON(driven.Task)
	default:
		printDriven(out, view, driven)
	}
	if err := end(driven.Record); err != nil {
		return err
	}
	if driven.Push != nil {
		return exit.With(exit.Failed, driven.Push)
	}
	if inv.Signals.Caught() {
		return exit.With(exit.Failed, err) // the signal's own code replaces this one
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
	return exit.With(exit.Failed, fmt.Errorf("%s %s: %s", t.ID, what, t.Failure.Summary))
}

func turnSendCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "send TASK TEXT",
		Short: "Run one turn in a task's workspace, with your message",
		Long: `Run one turn in a task's workspace, continuing the agent's conversation where it
can, and show it until it ends. A TEXT of - is read from stdin. On a manual task,
or in interactive mode, the work then waits for approve.`,
		Example: `  ralph turn send T2 "Use bcrypt, not SHA-256"`,
		Args:    command.Takes(2, 1<<10),
	})
	return onWork(inv, cmd, false, func(ctx context.Context, view *status.View, args []string) error {
		message, err := command.Message(args[1:])
		if err != nil {
			return err
		}
		if !inv.JSON && inv.Began == nil && view.DetectsOperator(args[0]) {
			// Not this command line again, since the message may have come on stdin.
			return launch.HandOff(inv, "The turn of "+args[0], control.Of(view).CommandLine("turn send", args[0], message)...)
		}
		return drive(ctx, inv, view, core.Send{On: core.On{Task: args[0]}, Text: message}, concludeTurn)
	})
}

func concludeTurn(t work.Task) error {
	failedBeforeIt := t.Failed() && t.Writing().Message != "" // the message is still unread
	switch {
	case t.Turn == nil, failedBeforeIt && t.Turn.Ending == work.Finished:
		return failure(t, "had no turn")
	case t.Turn.Ending == work.Limited, t.Turn.Ending == work.OverBudget:
		return exit.With(exit.Limit, errors.New(t.Turn.Error))
	case t.Turn.Ending != work.Finished:
		return exit.With(exit.Failed, fmt.Errorf("the turn %s: %s", render.DescribeEnding(t.Turn.Ending), t.Turn.Error))
	case t.Work != nil && t.Hold() == nil:
		return failure(t, "did not land")
	}
	return nil
}

// Verify is `ralph verify`.
func Verify(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "verify TASK",
		Short: "Run a task's checks on what its workspace holds now",
		Long:  "Run a task's checks on what its workspace holds now, merged onto the branch.",
	})
	return onWork(inv, cmd, false, func(ctx context.Context, view *status.View, args []string) error {
		verify := core.Verify{On: core.On{Task: args[0]}}
		return drive(ctx, inv, view, verify, func(t work.Task) error { return failure(t, "does not pass") })
	})
}

// Approve is `ralph approve`.
func Approve(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "approve TASK",
		Short: "Land a task's work, if it passes the checks",
		Long: `Land a task's newest work or, with --work, only the version that you have read.
Approval never skips the checks. Work that then changes, by a turn, an edit or a
commit hook, needs a new approval.

It exits 1 if the checks or a review fail. It exits 3 if your checkout is in the
way, the work changes, or the guard has findings that were not yet on show.`,
	})
	return onSeen(inv, cmd, false, func(ctx context.Context, view *status.View, task string, seen core.Seen) error {
		return approve(ctx, inv, view, task, seen)
	})
}

func approve(ctx context.Context, inv *command.Invocation, view *status.View, task string, seen core.Seen) error {
	return drive(ctx, inv, view, core.Approve{On: core.On{Task: task}, Seen: seen}, func(t work.Task) error {
		switch {
		case t.Mark != work.Open:
			return nil
		case t.Hold() != nil:
			return exit.Silently(exit.Waiting)
		case t.Failure != nil:
			return failure(t, "did not land")
		case t.Judged() == "":
			return core.NothingToApprove(&t)
		case t.Approval() == work.Due && len(t.Verdicts.Shown) > 0:
			return exit.With(exit.Waiting, fmt.Errorf("ralph found something in %s that you had not been shown; "+
				"to land it all the same, approve it again", t.ID))
		}
		return exit.With(exit.Waiting, fmt.Errorf("%s changed before it could land, so it needs a new approval; "+
			"see: ralph diff %[1]s", t.ID))
	})
}

// Reject is `ralph reject`.
func Reject(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{Use: "reject TASK [FEEDBACK]", Short: "Send a task's work back to its agent"})
	feedback := cmd.Flags().StringP("message", "m", "", "`FEEDBACK` for the agent")
	return onSeen(inv, cmd, false, func(ctx context.Context, view *status.View, task string, seen core.Seen) error {
		words := strings.TrimSpace(cmd.Flags().Arg(1) + "\n\n" + *feedback)
		return act(ctx, inv, view, control.Action{Verb: status.Reject, Task: task, Text: words, Seen: seen})
	})
}

// act has an action on a task accepted, and confirms it.
func act(ctx context.Context, inv *command.Invocation, view *status.View, action control.Action) error {
	words, err := control.Of(view).Act(ctx, action)
	if err != nil {
		return err
	}
	return acknowledge(inv, view, action.Task, words)
}

// Undo is `ralph undo`.
func Undo(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "undo TASK",
		Short: "Revert a landed task with a new commit, and reopen it",
		Long: `Revert a landed task with a new commit, which must pass the project's checks,
and reopen it in the plan. History is never rewritten.`,
	})
	cascade := cmd.Flags().Bool("cascade", false, "undo the done tasks that need it too")
	return onTask(inv, cmd, func(ctx context.Context, view *status.View, args []string) error {
		undo, err := control.Of(view).Undoing(args[0], *cascade)
		if err != nil {
			return err
		}
		return drive(ctx, inv, view, undo, func(t work.Task) error { return failure(t, "was not undone") })
	})
}
