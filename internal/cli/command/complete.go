package command

import (
	"os"

	"github.com/spf13/cobra"

	"ralph/internal/planning"
	"ralph/internal/text"
)

// Choices has a flag complete to these values, and never to a file.
func Choices(cmd *cobra.Command, flag string, values ...string) {
	Complete(cmd, flag, func([]string) []cobra.Completion { return values })
}

// Complete is Choices for values that are only known once the arguments are.
func Complete(cmd *cobra.Command, flag string, values func(args []string) []cobra.Completion) {
	complete := func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return values(args), cobra.ShellCompDirectiveNoFileComp
	}
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // fails only for a flag that the command lacks
}

// CompleteFirst completes a command's first argument, and no other.
func CompleteFirst(values func() []cobra.Completion) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return values(), cobra.ShellCompDirectiveNoFileComp
	}
}

// CompletePlanning completes a flag that names a milestone, story, task or spec.
func (inv *Invocation) CompletePlanning(cmd *cobra.Command, flag string) {
	Complete(cmd, flag, func([]string) (names []cobra.Completion) {
		p, err := inv.Open()
		if err != nil {
			return nil
		}
		offer := func(name, title string) {
			names = append(names, cobra.CompletionWithDesc(text.Line(name, 0), text.Line(title, 60)))
		}
		h := planning.Read(os.DirFS(p.Repo.Checkout))
		switch flag {
		case "milestone":
			for _, m := range h.Milestones {
				offer(m.Name, m.Title)
			}
		case "story":
			for _, story := range h.Stories() {
				offer(story.ID, story.Title)
			}
		case "task":
			for _, task := range h.Tasks() {
				offer(task.ID, task.Title)
			}
		case "spec":
			for _, file := range planning.Specs(os.DirFS(p.Repo.Checkout)) {
				offer(inv.FromHere(file), "")
			}
		}
		return names
	})
}

// CompleteTasks lists the tasks of a plan. One that cannot be read has none.
func (inv *Invocation) CompleteTasks(file string) (ids []cobra.Completion) {
	view, err := inv.View(file)
	if err != nil {
		return nil
	}
	plan, _ := view.Status()
	for _, task := range plan.Tasks {
		ids = append(ids, cobra.CompletionWithDesc(task.ID, text.Line(task.Title, 60)))
	}
	return ids
}

// CompleteJobs lists the checkout's jobs.
func (inv *Invocation) CompleteJobs() (ids []cobra.Completion) {
	p, err := inv.Open()
	if err != nil {
		return nil
	}
	jobs, _ := p.Jobs()
	for _, job := range jobs {
		ids = append(ids, cobra.CompletionWithDesc(job.ID, text.Line(job.Title, 60)))
	}
	return ids
}
