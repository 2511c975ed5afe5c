package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"ralph/internal/project"
	"ralph/internal/source/planfile"
	"ralph/internal/text"
)

// withReading gives a command the flags that say what a plan's tasks are.
func (a *invocation) withReading(cmd *cobra.Command) {
	cmd.Flags().Var((*unit)(&a.reading.By), "by", "the `UNIT` of work: task, or section for a whole phase or parent")
	cmd.Flags().StringVar(&a.reading.Tag, "tag", "", "use the list with this `TAG` in a task-master plan")
	_ = cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions([]string{project.ByTask, project.BySection}, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("tag", cobra.NoFileCompletions)
}

// unit is the value of --by.
type unit string

func (u *unit) String() string { return string(*u) }
func (u *unit) Type() string   { return "string" }

func (u *unit) Set(s string) error {
	if s != project.ByTask && s != project.BySection {
		return errors.New("use " + text.Or(project.ByTask, project.BySection))
	}
	*u = unit(s)
	return nil
}

// onPlan calls open with a plan's file. If that is empty and there are several,
// it asks which is meant, once for the whole command.
func (a *invocation) onPlan(file string, open func(file string) error) error {
	if file == "" {
		file = a.chosenPlan
	}
	err := open(file)
	plans, several := errors.AsType[planfile.SeveralPlans](err)
	if !several || a.headless || a.json || !a.atTerminal() {
		return err
	}
	a.out.Printf("There are %d plans here:\n%s", len(plans), plans.List())
	for {
		a.out.Printf("Which one? [1-%d] ", len(plans))
		answer, readErr := readAnswer()
		if n, _ := strconv.Atoi(answer); n >= 1 && n <= len(plans) {
			if a.chosenPlan = plans[n-1].Path; !filepath.IsAbs(a.chosenPlan) {
				a.chosenPlan = filepath.Join(a.project.Repo.Checkout, a.chosenPlan)
			}
			return open(a.chosenPlan)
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

// caution prints what ralph has to say about a plan or a run.
func (a *invocation) caution(warnings []string) {
	for _, warning := range warnings {
		a.err.Hang("ralph: ", text.Clean(warning))
	}
}
