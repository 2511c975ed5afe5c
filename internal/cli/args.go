package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/control"
	"ralph/internal/status"
	"ralph/internal/text"
)

// usageError is a command line that makes no sense, whatever the project.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// takes checks a command's number of arguments against its usage line.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usagef("an argument is missing: %s", cmd.UseLine())
		case len(args) > most && cmd.HasSubCommands() && most == 0:
			return usagef("there is no command %q%s", strings.TrimPrefix(cmd.CommandPath()+" ", "ralph ")+args[0], text.Suggest(args[0], commandNames(cmd)))
		case len(args) > most:
			return usagef("%q is one argument too many: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

func commandNames(parent *cobra.Command) (names []string) {
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			names = append(names, cmd.Name())
		}
	}
	return names
}

// abs resolves a path from the command line: from the working folder or, if it
// exists only there, from the top of the checkout. An empty one stays empty.
func (a *invocation) abs(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	abs, _ := filepath.Abs(filepath.Join(a.dir, path)) // fails only with no working folder, which git then reports
	if _, err := os.Lstat(abs); err != nil && filepath.Clean(path) != "." {
		if p, err := a.open(); err == nil {
			if _, err := os.Lstat(filepath.Join(p.Repo.Checkout, path)); err == nil {
				return filepath.Join(p.Repo.Checkout, path)
			}
		}
	}
	return abs
}

// fromTop spells a path so that it means the same from any folder of the checkout.
func (a *invocation) fromTop(path string) string {
	path = a.abs(path)
	if p, err := a.open(); err == nil {
		return strings.TrimPrefix(path, p.Repo.Checkout+"/")
	}
	return path
}

// view opens a plan: the given file, or that of the current or last build.
func (a *invocation) view(file string) (*status.View, error) { return a.boardOf(file, "") }

// boardOf is view, or the job's if the task is one.
func (a *invocation) boardOf(file, task string) (view *status.View, err error) {
	p, err := a.open()
	if err != nil {
		return nil, err
	}
	err = a.onPlan(a.abs(file), func(file string) (err error) {
		view, err = p.Holding(file, task)
		return err
	})
	if err != nil {
		return nil, err
	}
	return view.As(a.reading), nil
}

// reports gives a command --json.
func (a *invocation) reports(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
	return cmd
}

// onTask makes a command whose first argument is a task or a job, with --plan and completion.
func (a *invocation) onTask(cmd *cobra.Command, run func(ctx context.Context, view *status.View, args []string) error) *cobra.Command {
	file := cmd.Flags().String("plan", "", "the plan `FILE` (default: that of the current or last build)")
	a.withReading(cmd)
	if cmd.Args == nil {
		cmd.Args = takes(1, 1)
	}
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			tasks, directive := a.completeTasks(*file)
			return append(tasks, a.completeJobs()...), directive
		}
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		view, err := a.boardOf(*file, optional(args))
		if err != nil {
			return err
		}
		if rivals := view.Rivals(); *file == "" && !view.IsJob() && len(rivals) > 0 {
			return fmt.Errorf("several plans are being built; say which with --plan: %s", text.Or(append(rivals, view.Path)...))
		}
		return run(cmd.Context(), view, args)
	}
	return cmd
}

// onWork is onTask for a command that is about a task's work, which another
// clone may have pushed. Newer is as for View.Receive.
func (a *invocation) onWork(cmd *cobra.Command, newer bool, run func(context.Context, *status.View, []string) error) *cobra.Command {
	return a.onTask(cmd, func(ctx context.Context, view *status.View, args []string) error {
		from, err := control.Of(view).Receive(ctx, optional(args), newer)
		if err != nil {
			return err
		}
		if from != "" {
			a.err.Hang("ralph: ", "fetched "+args[0]+"'s work from "+from)
		}
		return run(ctx, view, args)
	})
}

func (a *invocation) completeTasks(file string) (tasks []cobra.Completion, _ cobra.ShellCompDirective) {
	if view, err := a.view(file); err == nil {
		st, _ := view.Status() // a broken plan completes nothing
		for _, task := range st.Tasks {
			tasks = append(tasks, cobra.CompletionWithDesc(task.ID, text.Line(task.Title, 60)))
		}
	}
	return tasks, cobra.ShellCompDirectiveNoFileComp
}

func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
