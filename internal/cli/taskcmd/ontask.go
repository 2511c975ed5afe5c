// Package taskcmd has the commands with which a person reads, steers and decides on the tasks of a build.
package taskcmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

type taskAction func(ctx context.Context, view *status.View, args []string) error

// onBuild makes a command that acts on a whole plan, with --plan.
func onBuild(inv *command.Invocation, cmd *cobra.Command, run taskAction) *cobra.Command {
	file := withPlan(inv, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		view, err := openView(inv, *file, "")
		if err != nil {
			return err
		}
		return run(cmd.Context(), view, args)
	}
	return cmd
}

// onTask makes a command whose first argument is a task or a job, with --plan and completion.
func onTask(inv *command.Invocation, cmd *cobra.Command, run taskAction) *cobra.Command {
	file := withPlan(inv, cmd)
	cmd.ValidArgsFunction = command.CompleteFirst(func() []cobra.Completion {
		return append(inv.CompleteTasks(*file), inv.CompleteJobs()...)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 && args[0] == "" {
			return exit.Usagef("the TASK is empty; list the tasks with: ralph status")
		}
		view, err := openView(inv, *file, command.Optional(args))
		if err != nil {
			return err
		}
		if view.IsJob() {
			args[0] = project.TaskID(args[0])
		}
		return run(cmd.Context(), view, args)
	}
	return cmd
}

func withPlan(inv *command.Invocation, cmd *cobra.Command) (file *string) {
	inv.WithReading(cmd)
	return cmd.Flags().String("plan", "", "the plan `FILE` (default: that of the current or last build)")
}

// openView is ViewOf, but never guesses which of several running builds is meant.
func openView(inv *command.Invocation, file, task string) (*status.View, error) {
	view, err := inv.ViewOf(file, task)
	if err != nil {
		return nil, err
	}
	if file != "" || view.IsJob() || view.OfForge() {
		return view, nil
	}
	if rivals := view.Rivals(); len(rivals) > 0 {
		plans := text.Or(append(rivals, view.Path)...)
		return nil, fmt.Errorf("several plans are being built; say which with --plan: %s", plans)
	}
	return view, nil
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
			inv.Caution("fetched " + args[0] + "'s work from " + from)
		}
		return run(ctx, view, args)
	})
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
			return errors.Join(err, showNewestWork(inv.Err, view, args[0]))
		}
		return err
	})
}

func showNewestWork(out *render.Stream, view *status.View, task string) error {
	change, err := view.Change(task)
	if err != nil || change.Work() == nil {
		return err
	}
	return showChange(out, change)
}
