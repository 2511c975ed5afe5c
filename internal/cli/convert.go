package cli

import (
	"github.com/spf13/cobra"

	"ralph/internal/plan"
	"ralph/internal/source/planfile"
	"ralph/internal/text"
)

func (a *invocation) convert() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "convert [PLAN]",
		Short:   "Print any plan as a native one",
		Long:    "Print a plan of any format as a native one, with the same tasks, marks and\nneeds. There is no need to: ralph builds every format in place.",
		Example: "  ralph convert prd.json >PLAN.md",
		Args:    takes(0, 1),
	}
	a.withReading(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		native, warnings, err := a.converted(optional(args))
		if err != nil {
			return err
		}
		a.caution(warnings)
		if a.out.Terminal {
			native = text.Clean(native)
		}
		a.out.Printf("%s", native)
		return nil
	}
	return cmd
}

func (a *invocation) converted(file string) (native string, warnings []string, err error) {
	p, err := a.open()
	if err != nil && file != "" { // a named file needs no repository
		data, err := plan.ReadFile(a.abs(file))
		if err != nil {
			return "", nil, err
		}
		return plan.Convert(file, data, a.reading.Options())
	}
	if err != nil {
		return "", nil, err
	}
	err = a.onPlan(a.abs(file), func(file string) (err error) {
		native, warnings, err = planfile.Convert(p.Project, file, a.reading)
		return err
	})
	return native, warnings, err
}
