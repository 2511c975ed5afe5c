package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/control"
	"ralph/internal/plan"
	"ralph/internal/project"
	"ralph/internal/status"
)

func (a *invocation) task() *cobra.Command {
	return group("task", "Add, retry, skip or tick a task",
		a.taskAdd(),
		a.taskRetry(),
		a.taskMark("skip TASK", "Skip a task; those that need it go ahead without it", plan.Skipped),
		a.taskMark("done TASK", "Tick a task on your own word; nothing is checked or landed", plan.Done),
	)
}

func (a *invocation) taskAdd() *cobra.Command {
	var draft plan.Draft
	cmd := a.reports(&cobra.Command{
		Use:               "add TITLE",
		Short:             "Add a task to the plan; a running build picks it up",
		Example:           `  ralph task add "Rate-limit logins" --needs T2 --verify 'go test ./auth'`,
		Args:              takes(1, 1<<10),
		ValidArgsFunction: cobra.NoFileCompletions,
	})
	flags := cmd.Flags()
	flags.StringVar(&draft.ID, "id", "", "the task's `ID` (default: the next free one)")
	flags.StringVarP(&draft.Body, "description", "d", "", "`TEXT` that describes the task")
	flags.StringSliceVar(&draft.Needs, "needs", nil, "the `TASKS` it needs, or none (default: the last task)")
	flags.StringArrayVar(&draft.Verify, "verify", nil, "a check for this task: a shell `CMD` (repeatable)")
	flags.StringVar(&draft.Gate, "gate", "", "`KIND` is manual or approval")
	return a.onTask(cmd, func(ctx context.Context, view *status.View, args []string) error {
		draft.Title = strings.Join(args, " ")
		if slices.Equal(draft.Needs, []string{"none"}) {
			draft.Needs = []string{}
		}
		id, err := control.Of(view).Add(ctx, draft)
		if err != nil {
			return err
		}
		view = view.As(project.Reading{By: project.ByTask}) // by section, the new task is only a step
		return a.acknowledge(view, id, "Added "+id+" to "+view.Path+".")
	})
}

func (a *invocation) taskRetry() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "retry TASK",
		Short: "Give a task new attempts, or answer its agent's question",
		Long:  "Give a failed or skipped task a new set of attempts, starting from its work so\nfar. A running build takes it up at once; otherwise the next one does.",
	})
	message := cmd.Flags().StringP("message", "m", "", "`TEXT` for the agent: an answer, or advice")
	return a.onWork(cmd, false, func(ctx context.Context, view *status.View, args []string) error {
		return a.act(ctx, view, control.Action{Verb: status.Retry, Task: args[0], Text: *message})
	})
}

func (a *invocation) taskMark(use, short string, mark plan.Mark) *cobra.Command {
	return a.onTask(a.reports(&cobra.Command{Use: use, Short: short}), func(ctx context.Context, view *status.View, args []string) error {
		if err := control.Of(view).Mark(ctx, args[0], mark); err != nil {
			return err
		}
		return a.acknowledge(view, args[0], "Marked "+args[0]+" as "+string(mark)+" in "+view.Path+".")
	})
}

// acknowledge confirms a change to a task: in words, or as the task's JSON.
func (a *invocation) acknowledge(view *status.View, id, words string) error {
	if !a.json {
		a.out.Printf("%s\n", words)
		return nil
	}
	task, err := view.Task(id)
	if err != nil {
		return err
	}
	return a.out.PrintJSON(task)
}
