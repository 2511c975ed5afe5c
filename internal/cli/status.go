package cli

import (
	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/overview"
	"ralph/internal/cli/show"
	"ralph/internal/status"
)

func statusCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "status [PLAN]",
		Short: "Show how each task and milestone stands",
		Args:  command.Takes(0, 1),
	})
	pickPlan := inv.WithMilestone(cmd)
	inv.WithReading(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		file, err := pickPlan(command.Optional(args))
		if err != nil {
			return err
		}
		s, err := overviewOf(inv, file)
		if err != nil {
			return err
		}
		if inv.JSON {
			return inv.Out.PrintJSON(s)
		}
		inv.Caution(s.Warnings...)
		s.Print(inv.Out)
		return nil
	}
	return cmd
}

func overviewOf(inv *command.Invocation, file string) (overview.Overview, error) {
	view, err := inv.View(file)
	if err != nil {
		return overview.Overview{}, err
	}
	return overview.Of(view, file == "")
}

func reportCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "report [PLAN]",
		Short: "Sum up a build in Markdown, fit for a pull request",
		Args:  command.Takes(0, 1),
	})
	pickPlan := inv.WithMilestone(cmd)
	inv.WithReading(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		file, err := pickPlan(command.Optional(args))
		if err != nil {
			return err
		}
		view, err := inv.View(file)
		if err != nil {
			return err
		}
		st, err := view.Status()
		if err != nil {
			return err
		}
		title, markdown := show.Report(st)
		if inv.JSON {
			return inv.Out.PrintJSON(struct {
				status.Status
				Title    string `json:"title"`
				Markdown string `json:"markdown"`
			}{st, title, markdown})
		}
		inv.Out.Printf("%s", markdown)
		return nil
	}
	return cmd
}
