package cli

import (
	"github.com/spf13/cobra"

	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

func (a *invocation) replay() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "replay [ID]",
		Short: "Play back a REPL sitting, a build or a job",
		Long:  "Play back the prompts, events, diffs and decisions of a REPL sitting, a build or\na job: by default, the latest. It runs nothing. With --json, one object a line.",
		Args:  takes(0, 1),
	})
	list := cmd.Flags().BoolP("list", "l", false, "list what can be replayed, the latest first")
	brief := cmd.Flags().Bool("brief", false, "leave out the prompts that ralph wrote for the agent")
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
		if p, err := a.open(); err == nil && len(args) == 0 {
			all, _ := p.Recordings()
			for _, r := range all {
				ids = append(ids, cobra.CompletionWithDesc(r.ID, r.Kind+": "+text.Line(r.Title, 60)))
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := a.open()
		switch {
		case err != nil:
			return err
		case *list && len(args) > 0:
			return usagef("--list takes no ID")
		case *list:
			return a.listRecordings(p)
		}
		return p.Replay(cmd.Context(), optional(args), "", func(task string, entry status.LogEntry) {
			switch {
			case *brief && entry.Prompt != "":
			case a.json:
				_ = a.out.PrintJSON(struct {
					Task string `json:"task,omitempty"`
					status.LogEntry
				}{task, entry})
			default:
				render.LogEntry(a.out, task, entry)
			}
		})
	}
	return cmd
}

func (a *invocation) listRecordings(p *status.Reader) error {
	all, err := p.Recordings()
	switch {
	case err != nil:
		return err
	case a.json:
		return a.out.PrintJSON(all)
	case len(all) == 0:
		a.out.Printf("There is nothing to replay yet.\n")
	}
	for _, r := range all {
		a.out.Printf("%s\n", r)
	}
	return nil
}
