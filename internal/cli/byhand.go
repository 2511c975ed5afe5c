package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/core"
	"ralph/internal/engine"
	"ralph/internal/text"
	"ralph/internal/view"
)

func on(task string) core.On { return core.On{Task: task} }

// drive carries out an intent and shows it. Judge turns what came of it into an
// exit code and, for a failure, its cause.
func (a *app) drive(ctx context.Context, board *engine.Board, intent core.Intent, judge func(work.Task) error) error {
	out := a.out
	if a.json {
		out = a.err
	}
	ctx, stop := a.signals.catch(ctx)
	_, undoing := intent.(core.Undo)
	board.Accepted = a.began
	driven, err := board.Drive(ctx, stop, intent, func(task string, entry engine.LogEntry) {
		switch {
		case undoing && entry.Commit != "":
			out.Printf("%s\n", out.Paint(view.Green, "── "+task+": undone by "+view.Short(entry.Commit)))
		case entry.Prompt == "":
			view.LogEntry(out, task, entry)
		}
	})
	switch {
	case errors.Is(err, context.Canceled):
		return exitError{code: exitFailed} // the signal's own code replaces this one
	case errors.Is(err, engine.ErrLeftUndone):
		return exitError{exitFailed, err}
	case err != nil:
		return err
	case a.json:
		err = a.out.PrintJSON(driven.Task)
	default:
		printDriven(out, board, driven)
	}
	if verdict := judge(driven.Item); verdict != nil {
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
func printDriven(out *view.Stream, board *engine.Board, driven engine.Driven) {
	task := driven.Task
	if job, err := board.JobStatus(task.ID); err == nil && board.IsJob() {
		task = job.Row()
	}
	if driven.Item.Failure != nil { // its output has just been shown
		task.Reason, _, _ = strings.Cut(task.Reason, "\n")
	}
	if task.State == core.Ready && !board.Running() {
		task.Next = board.Resume()
	}
	out.Printf("\n")
	view.Tasks(out, []engine.TaskStatus{task})
	if task.Next != "" {
		out.Printf("\nNext: %s\n", text.Clean(task.Next))
	}
}

func failure(it work.Task, what string) error {
	if it.Failure == nil {
		return nil
	}
	return exitError{exitFailed, fmt.Errorf("%s %s: %s", it.ID, what, it.Failure.Summary)}
}

func (a *app) turnSend() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "send TASK TEXT",
		Short: "Run one turn in a task's workspace, with your message",
		Long: `Run one turn in a task's workspace, continuing the agent's conversation where it
can, and show it until it ends. A TEXT of - is read from stdin. On a manual task,
or in interactive mode, the work then waits for approve.`,
		Example: `  ralph turn send T2 "Use bcrypt, not SHA-256"`,
		Args:    takes(2, 1<<10),
	})
	return a.onWork(cmd, false, func(ctx context.Context, board *engine.Board, args []string) error {
		message, err := messageOf(args[1:])
		if err != nil {
			return err
		}
		if !a.json && a.began == nil && board.DetectsOperator(args[0]) {
			return a.handOffTurn(board, args[0], message)
		}
		return a.drive(ctx, board, core.Send{On: on(args[0]), Text: message}, func(it work.Task) error {
			switch {
			case it.Turn == nil || it.Failed() && it.Turn.Ending == work.Finished && it.Writing().Message != "":
				return failure(it, "had no turn")
			case it.Turn.Ending == work.Limited, it.Turn.Ending == work.OverBudget:
				return exitError{exitLimit, errors.New(it.Turn.Error)}
			case it.Turn.Ending != work.Finished:
				return exitError{exitFailed, fmt.Errorf("the turn %s: %s", view.DescribeEnding(it.Turn.Ending), it.Turn.Error)}
			case it.Work != nil && it.Hold() == nil:
				return failure(it, "did not land")
			}
			return nil
		})
	})
}

func (a *app) verify() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "verify TASK",
		Short: "Run a task's checks on what its workspace holds now",
		Long:  "Run a task's checks on what its workspace holds now, merged onto the branch.",
	})
	return a.onWork(cmd, false, func(ctx context.Context, board *engine.Board, args []string) error {
		return a.drive(ctx, board, core.Verify{On: on(args[0])}, func(it work.Task) error { return failure(it, "does not pass") })
	})
}

func (a *app) approve() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "approve TASK",
		Short: "Land a task's work, if it passes the checks",
		Long:  "Land what a task's workspace holds now. Approval never skips the checks, and\na later turn needs a new approval.",
	})
	return a.onWork(cmd, false, func(ctx context.Context, board *engine.Board, args []string) error {
		return a.drive(ctx, board, core.Approve{On: on(args[0])}, func(it work.Task) error {
			switch {
			case it.Mark != work.Open:
				return nil
			case it.Hold() != nil:
				return exitError{code: exitWaiting}
			case it.Failure != nil:
				return failure(it, "did not land")
			case it.Work == nil:
				return core.NothingToApprove(it.ID)
			case it.Approval() == work.Due && len(it.Verdicts.Shown) > 0:
				return exitError{exitWaiting, fmt.Errorf("the guard found something in %s that you had not been shown; to land it all the same, approve it again", it.ID)}
			}
			return exitError{exitWaiting, fmt.Errorf("%s changed before it could land, so it needs a new approval", it.ID)}
		})
	})
}

func (a *app) reject() *cobra.Command {
	cmd := a.reports(&cobra.Command{Use: "reject TASK", Short: "Send a task's work back to its agent"})
	feedback := cmd.Flags().StringP("message", "m", "", "`FEEDBACK` for the agent")
	return a.onWork(cmd, false, func(ctx context.Context, board *engine.Board, args []string) error {
		return a.act(ctx, board, engine.Action{Verb: engine.Reject, Task: args[0], Text: *feedback})
	})
}

// act has an action on a task accepted, and confirms it.
func (a *app) act(ctx context.Context, board *engine.Board, action engine.Action) error {
	words, err := board.Act(ctx, action)
	if err != nil {
		return err
	}
	return a.acknowledge(board, action.Task, words)
}

func (a *app) undo() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "undo TASK",
		Short: "Revert a landed task with a new commit, and reopen it",
		Long:  "Revert a landed task with a new commit, which must pass the project's checks,\nand reopen it in the plan. History is never rewritten.",
	})
	cascade := cmd.Flags().Bool("cascade", false, "undo the done tasks that need it too")
	return a.onTask(cmd, func(ctx context.Context, board *engine.Board, args []string) error {
		undo, err := board.Undoing(args[0], *cascade)
		if err != nil {
			return err
		}
		return a.drive(ctx, board, undo, func(it work.Task) error { return failure(it, "was not undone") })
	})
}
