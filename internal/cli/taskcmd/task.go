package taskcmd

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/plan"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/text"
)

// Task is `ralph task`.
func Task(inv *command.Invocation) *cobra.Command {
	return command.Group("task", "Add, retry, skip or tick a task",
		taskAddCmd(inv),
		taskRetryCmd(inv),
		taskMarkCmd(inv, "skip TASK", "Skip a task; those that need it go ahead without it", plan.Skipped),
		taskMarkCmd(inv, "done TASK", "Tick a task on your own word; nothing is checked or landed", plan.Done),
	)
}

func taskAddCmd(inv *command.Invocation) *cobra.Command {
	var draft plan.Draft
	cmd := inv.WithJSON(&cobra.Command{
		Use:               "add TITLE",
		Short:             "Add a task to the plan; a running build picks it up",
		Example:           `  ralph task add "Rate-limit logins" --needs T2 --verify 'go test ./auth'`,
		Args:              command.Takes(1, 1<<10),
		ValidArgsFunction: cobra.NoFileCompletions,
	})
	flags := cmd.Flags()
	flags.StringVar(&draft.ID, "id", "", "the task's `ID` (default: the next free one)")
	flags.StringVarP(&draft.Body, "description", "d", "", "`TEXT` that describes the task")
	flags.StringSliceVar(&draft.Needs, "needs", nil, "the `TASKS` it needs, or none (default: the last task)")
	flags.StringArrayVar(&draft.Verify, "verify", nil, "a check for this task: a shell `CMD` (repeatable)")
	flags.StringVar(&draft.Gate, "gate", "", "`KIND` is manual or approval")
	return onBuild(inv, cmd, func(ctx context.Context, view *status.View, args []string) error {
		draft.Title = strings.Join(args, " ")
		if slices.Equal(draft.Needs, []string{"none"}) {
			draft.Needs = []string{}
		}
		id, err := control.Of(view).Add(ctx, draft)
		if err != nil {
			return err
		}
		view = view.As(project.Reading{By: project.ByTask}) // by section, the new task is only a step
		err = acknowledge(inv, view, id, "Added "+id+" to "+view.Path+".")
		if !inv.JSON && !view.Running() {
			inv.Err.Hang("", "No build is running, so it waits. Next: "+view.Resume())
		}
		return err
	})
}

func taskRetryCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "retry TASK",
		Short: "Give a task new attempts, or answer its agent's question",
		Long: `Give a failed or skipped task a new set of attempts, starting from its work so
far. A running build takes it up at once; otherwise the next one does.`,
	})
	message := cmd.Flags().StringP("message", "m", "", "`TEXT` for the agent: an answer, or advice")
	return onSeen(inv, cmd, true, func(ctx context.Context, view *status.View, task string, seen core.Seen) error {
		return act(ctx, inv, view, control.Action{Verb: status.Retry, Task: task, Text: *message, Seen: seen})
	})
}

func taskMarkCmd(inv *command.Invocation, use, short string, mark plan.Mark) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{Use: use, Short: short})
	return onTask(inv, cmd, func(ctx context.Context, view *status.View, args []string) error {
		if err := control.Of(view).Mark(ctx, args[0], mark); err != nil {
			return err
		}
		return acknowledge(inv, view, args[0], "Marked "+args[0]+" as "+string(mark)+" in "+view.Path+".")
	})
}

// acknowledge confirms a change to a task: in words, or as the task's JSON.
func acknowledge(inv *command.Invocation, view *status.View, id, words string) error {
	if !inv.JSON {
		inv.Out.Hang("", text.Clean(words))
		return nil
	}
	task, err := view.Task(id)
	if err != nil {
		return err
	}
	return inv.Out.PrintJSON(task)
}
