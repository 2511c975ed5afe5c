package cli

import (
	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/overview"
	"ralph/internal/cli/show"
	"ralph/internal/plan"
	"ralph/internal/source/planfile"
	"ralph/internal/status"
	"ralph/internal/text"
)

func statusCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{Use: "status [PLAN]", Short: "Show what happened, and what needs you"})
	return command.OnPlan(inv, cmd, func(view *status.View, file string) error {
		s, err := overview.Of(view, file == "")
		return inv.Reply(s, err, func() {
			inv.Caution(s.Warnings...)
			s.Print(inv.Out)
		})
	})
}

func reportCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{Use: "report [PLAN]", Short: "Sum up a build in Markdown, fit for a pull request"})
	return command.OnPlan(inv, cmd, func(view *status.View, _ string) (err error) {
		var report struct {
			status.Status
			Title    string `json:"title"`
			Markdown string `json:"markdown"`

			Agents []show.AuthorRecord `json:"agents"`
		}
		if report.Status, err = view.Status(); err != nil {
			return err
		}
		if report.Agents, err = show.AuthorRecords(view); err != nil {
			return err
		}
		report.Title, report.Markdown = show.Report(report.Status)
		report.Markdown += show.Authors(report.Agents)
		return inv.Reply(report, nil, func() { inv.Out.Printf("%s", report.Markdown) })
	})
}

func convertCmd(inv *command.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert [PLAN]",
		Short: "Print any plan as a native one",
		Long: `Print a plan of any format as a native one, with the same tasks, marks and
needs. There is no need to: ralph builds every format in place.`,
		Example: "  ralph convert prd.json >PLAN.md",
	}
	inv.WithReading(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		native, warnings, err := converted(inv, command.Optional(args))
		if err != nil {
			return err
		}
		inv.Caution(warnings...)
		if inv.Out.Terminal {
			native = text.Clean(native)
		}
		inv.Out.Printf("%s", native)
		return nil
	}
	return cmd
}

func converted(inv *command.Invocation, file string) (native string, warnings []string, err error) {
	p, err := inv.Open()
	if err != nil && file != "" { // a named file needs no repository
		data, err := plan.ReadFile(inv.Abs(file))
		if err != nil {
			return "", nil, err
		}
		return plan.Convert(file, data, plan.Surround(inv.Abs(file), inv.Reading.Options()))
	}
	if err != nil {
		return "", nil, err
	}
	err = inv.ChoosePlan(inv.Abs(file), func(file string) (err error) {
		native, warnings, err = planfile.Convert(p.Project, file, inv.Reading)
		return err
	})
	return native, warnings, err
}
