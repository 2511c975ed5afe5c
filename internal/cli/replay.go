package cli

import (
	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

func replayCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "replay [ID]",
		Short: "Play back a REPL sitting, a build or a job",
		Long: `Play back the prompts, events, diffs and decisions of a REPL sitting, a build or
a job: by default, the latest. It runs nothing. With --json, one object a line.`,
		Args: command.Takes(0, 1),
	})
	list := cmd.Flags().BoolP("list", "l", false, "list what can be replayed, the latest first")
	brief := cmd.Flags().Bool("brief", false, "leave out the prompts that ralph wrote for the agent")
	cmd.ValidArgsFunction = command.CompleteFirst(func() (ids []cobra.Completion) {
		if p, err := inv.Open(); err == nil {
			all, _ := p.Recordings()
			for _, r := range all {
				ids = append(ids, cobra.CompletionWithDesc(r.ID, r.Kind+": "+text.Line(r.Title, 60)))
			}
		}
		return ids
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := inv.Open()
		switch {
		case err != nil:
			return err
		case *list && len(args) > 0:
			return exit.Usagef("--list takes no ID")
		case *list:
			return listRecordings(inv, p)
		}
		return p.Replay(cmd.Context(), command.Optional(args), "", func(task string, entry status.LogEntry) {
			switch {
			case *brief && entry.Prompt != "":
			case inv.JSON:
				_ = inv.Out.PrintJSON(struct {
					Task string `json:"task,omitempty"`
					status.LogEntry
				}{task, entry})
			default:
				render.LogEntry(inv.Out, task, entry)
			}
		})
	}
	return cmd
}

func listRecordings(inv *command.Invocation, p *status.Reader) error {
	all, err := p.Recordings()
	switch {
	case err != nil:
		return err
	case inv.JSON:
		return inv.Out.PrintJSON(all)
	case len(all) == 0:
		inv.Out.Printf("There is nothing to replay yet.\n")
	}
	for _, r := range all {
		inv.Out.Printf("%s\n", r)
	}
	return nil
}
