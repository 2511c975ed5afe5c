package cli

import (
	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/plan"
	"ralph/internal/source/planfile"
	"ralph/internal/text"
)

func convertCmd(inv *command.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert [PLAN]",
		Short: "Print any plan as a native one",
		Long: `Print a plan of any format as a native one, with the same tasks, marks and
needs. There is no need to: ralph builds every format in place.`,
		Example: "  ralph convert prd.json >PLAN.md",
		Args:    command.Takes(0, 1),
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
		return plan.Convert(file, data, inv.Reading.Options())
	}
	if err != nil {
		return "", nil, err
	}
	err = inv.OnPlan(inv.Abs(file), func(file string) (err error) {
		native, warnings, err = planfile.Convert(p.Project, file, inv.Reading)
		return err
	})
	return native, warnings, err
}
