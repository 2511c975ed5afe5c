package cli

import (
	"github.com/spf13/cobra"

	"ralph/internal/planning"
	"ralph/internal/text"
)

// completePlanning completes a flag that names a milestone, story, task or spec.
func (a *invocation) completePlanning(cmd *cobra.Command, flag string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
		p, err := a.open()
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		offer := func(name, title string) {
			names = append(names, cobra.CompletionWithDesc(text.Line(name, 0), text.Line(title, 60)))
		}
		switch h := planning.Read(filesOf(p)); flag {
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
			for _, file := range planning.Specs(filesOf(p)) {
				offer(a.fromHere(file), "")
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	})
}
