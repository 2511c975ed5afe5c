package command

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"ralph/internal/cli/exit"
	"ralph/internal/planning"
	"ralph/internal/project"
	"ralph/internal/source/planfile"
	"ralph/internal/status"
	"ralph/internal/text"
)

// View opens a plan: the given file, or that of the current or last build.
func (inv *Invocation) View(file string) (*status.View, error) { return inv.ViewOf(file, "") }

// ViewOf is View, or the job's if the task is one.
func (inv *Invocation) ViewOf(file, task string) (view *status.View, err error) {
	p, err := inv.Open()
	if err != nil {
		return nil, err
	}
	err = inv.ChoosePlan(inv.Abs(file), func(file string) (err error) {
		view, err = p.Holding(file, task)
		return err
	})
	if err != nil {
		return nil, err
	}
	return view.As(inv.Reading), nil
}

// WithMilestone gives a command --milestone. It returns the function that says
// which plan is meant, given the file that the command line names, if any.
func (inv *Invocation) WithMilestone(cmd *cobra.Command) func(file string) (string, error) {
	name := cmd.Flags().String("milestone", "", "use the plan of the milestone `M`")
	inv.CompletePlanning(cmd, "milestone")
	return func(file string) (string, error) {
		if !cmd.Flags().Changed("milestone") {
			return inv.Abs(file), nil
		}
		if file != "" || cmd.Flags().Changed("prompt") {
			return "", exit.Usagef("--milestone names the plan, so it goes with no other plan or prompt file")
		}
		p, err := inv.Open()
		if err != nil {
			return "", err
		}
		file, err = planning.Read(os.DirFS(p.Repo.Checkout)).PlanOf(*name)
		return filepath.Join(p.Repo.Checkout, file), err
	}
}

// WithReading gives a command the flags that say what a plan's tasks are.
func (inv *Invocation) WithReading(cmd *cobra.Command) {
	cmd.Flags().Var((*unit)(&inv.Reading.By), "by",
		"the `UNIT` of work: task, section for a whole phase or parent, "+
			"or in Markdown each heading, subheading, item, subitem or box")
	cmd.Flags().StringVar(&inv.Reading.Tag, "tag", "", "use the list with this `TAG` in a task-master plan")
	Choices(cmd, "by", project.Units...)
	Choices(cmd, "tag")
}

// unit is the value of --by.
type unit string

func (u *unit) String() string { return string(*u) }
func (u *unit) Type() string   { return "string" }

func (u *unit) Set(s string) error {
	if !slices.Contains(project.Units, s) {
		return errors.New("use " + text.Or(project.Units...))
	}
	*u = unit(s)
	return nil
}

// ChoosePlan calls open with a plan's file. If that is empty and there are several,
// it asks which is meant, once for the whole command.
func (inv *Invocation) ChoosePlan(file string, open func(file string) error) error {
	err := open(cmp.Or(file, inv.chosenPlan))
	plans, several := errors.AsType[planfile.SeveralPlans](err)
	if !several || inv.Headless || inv.JSON || !inv.AtTerminal() {
		return err
	}
	inv.Out.Printf("There are %d plans here:\n%s", len(plans), plans.List())
	for {
		inv.Out.Printf("Which one? [1-%d] ", len(plans))
		answer, readErr := readAnswer()
		if n, _ := strconv.Atoi(answer); n >= 1 && n <= len(plans) {
			inv.chosenPlan = inv.Project.Path(plans[n-1].Path)
			return open(inv.chosenPlan)
		}
		if readErr != nil || answer == "q" {
			return errors.New("no plan was chosen")
		}
	}
}

// readAnswer reads no further than the line, since what follows is for whoever has the terminal next.
func readAnswer() (string, error) {
	line := make([]byte, 256)
	n, err := os.Stdin.Read(line)
	var word string
	_, _ = fmt.Sscan(string(line[:n]), &word) // an empty line is no answer
	return word, err
}
