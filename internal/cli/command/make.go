package command

import (
	"context"

	"github.com/spf13/cobra"

	"ralph/internal/status"
)

// Group makes a command that only holds others.
func Group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(commands...)
	return cmd
}

// ProjectAction is the body of a command that needs the project.
type ProjectAction func(ctx context.Context, p *status.Reader, args []string) error

// OnProject makes a command that opens the project before all else.
func OnProject(inv *Invocation, cmd *cobra.Command, run ProjectAction) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := inv.Open()
		if err != nil {
			return err
		}
		return run(cmd.Context(), p, args)
	}
	return cmd
}

// OnPlan makes a command whose argument is a plan. File is empty unless that or --milestone names one.
func OnPlan(inv *Invocation, cmd *cobra.Command, run func(view *status.View, file string) error) *cobra.Command {
	pickPlan := inv.WithMilestone(cmd)
	inv.WithReading(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		file, err := pickPlan(Optional(args))
		if err != nil {
			return err
		}
		view, err := inv.View(file)
		if err != nil {
			return err
		}
		return run(view, file)
	}
	return cmd
}
