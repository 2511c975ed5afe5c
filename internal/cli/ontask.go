package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

type taskAction func(ctx context.Context, view *status.View, args []string) error

// onTask makes a command whose first argument is a task or a job, with --plan and completion.
func onTask(inv *command.Invocation, cmd *cobra.Command, run taskAction) *cobra.Command {
	file := cmd.Flags().String("plan", "", "the plan `FILE` (default: that of the current or last build)")
	inv.WithReading(cmd)
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = command.CompleteFirst(func() []cobra.Completion {
			return append(completeTasks(inv, *file), completeJobs(inv)...)
		})
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		view, err := inv.ViewOf(*file, command.Optional(args))
		if err != nil {
			return err
		}
		if view.IsJob() {
			args[0] = view.Path
		}
		named := *file != "" || view.IsJob() || view.OfForge()
		if rivals := view.Rivals(); !named && len(rivals) > 0 {
			return fmt.Errorf("several plans are being built; say which with --plan: %s", text.Or(append(rivals, view.Path)...))
		}
		return run(cmd.Context(), view, args)
	}
	return cmd
}

// onWork is onTask for a command that is about a task's work, which another
// clone may have pushed. Newer is as for Control.Receive.
func onWork(inv *command.Invocation, cmd *cobra.Command, newer bool, run taskAction) *cobra.Command {
	return onTask(inv, cmd, func(ctx context.Context, view *status.View, args []string) error {
		from, err := control.Of(view).Receive(ctx, command.Optional(args), newer)
		if err != nil {
			return err
		}
		if from != "" {
			inv.Err.Hang("ralph: ", "fetched "+args[0]+"'s work from "+from)
		}
		return run(ctx, view, args)
	})
}

func completeTasks(inv *command.Invocation, file string) (tasks []cobra.Completion) {
	if view, err := inv.View(file); err == nil {
		st, _ := view.Status() // a broken plan completes nothing
		for _, task := range st.Tasks {
			tasks = append(tasks, cobra.CompletionWithDesc(task.ID, text.Line(task.Title, 60)))
		}
	}
	return tasks
}

type decision func(ctx context.Context, view *status.View, task string, seen core.Seen) error

// onSeen is onWork for a command that decides on what a person has read. If that
// is out of date, it shows the work as it is now.
func onSeen(inv *command.Invocation, cmd *cobra.Command, answers bool, decide decision) *cobra.Command {
	var seen core.Seen
	flags := cmd.Flags()
	flags.StringVar(&seen.Work, "work", "", "refuse unless its newest work has this `ID`, which diff gives")
	if answers {
		flags.StringVar(&seen.Question, "question", "", "refuse unless its open question has this `ID` (question_id)")
	}
	return onWork(inv, cmd, false, func(ctx context.Context, view *status.View, args []string) error {
		if flags.Changed("work") && seen.Work == "" || flags.Changed("question") && seen.Question == "" {
			return exit.Usagef("the ID is empty; find it with: ralph status --json")
		}
		err := decide(ctx, view, args[0], seen)
		if errors.Is(err, core.ErrStale) && seen.Work != "" && !inv.JSON {
			var patch strings.Builder
			change, unread := view.Change(args[0])
			if unread == nil && change.Work() != nil && change.Patch(&patch) == nil {
				return errors.Join(err, listFiles(inv.Err, change), render.Patch(inv.Err, patch.String()))
			}
		}
		return err
	})
}
