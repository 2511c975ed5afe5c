package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/status/replay"
	"ralph/internal/text"
)

func replayCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "replay [ID]",
		Short: "Play back a REPL conversation, a build or a job",
		Long: `Play back the prompts, events, diffs and decisions of a REPL conversation, a
build or a job: by default, the latest. It runs nothing. With --json, one object
a line. After "ralph clean", landed work has only its diffs and decisions.`,
		ValidArgsFunction: command.CompleteFirst(func() []cobra.Completion { return completeRecordings(inv) }),
	})
	list := cmd.Flags().BoolP("list", "l", false, "list what can be replayed, the latest first")
	brief := cmd.Flags().Bool("brief", false, "leave out the prompts that ralph wrote for the agent")
	return command.OnProject(inv, cmd, func(ctx context.Context, p *status.Reader, args []string) error {
		if *list && len(args) > 0 {
			return exit.Usagef("--list takes no ID")
		}
		if *list {
			return listRecordings(inv, p)
		}
		recording, err := replay.Find(p, command.Optional(args), "")
		if err != nil {
			return err
		}
		return replay.Play(ctx, p, recording, func(task string, entry status.LogEntry) {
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
	})
}

func listRecordings(inv *command.Invocation, p *status.Reader) error {
	all, err := replay.List(p)
	return inv.Reply(all, err, func() {
		if len(all) == 0 {
			inv.Out.Printf("There is nothing to replay yet.\n")
		}
		for _, r := range all {
			inv.Out.Printf("%s\n", r)
		}
	})
}

func completeRecordings(inv *command.Invocation) (ids []cobra.Completion) {
	p, err := inv.Open()
	if err != nil {
		return nil
	}
	all, _ := replay.List(p)
	for _, r := range all {
		ids = append(ids, cobra.CompletionWithDesc(r.ID, r.Noun()+": "+text.Line(r.Title, 60)))
	}
	return ids
}
