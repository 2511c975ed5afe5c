package cli

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/status/replay"
	"ralph/internal/text"
	"ralph/internal/work"
)

func logsCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "logs TASK",
		Short: "Show what a task's agent did, and what its checks printed",
		Long:  "Show a task's turns and checks, oldest first. With --json, one object a line.",
	})
	follow := cmd.Flags().BoolP("follow", "f", false, "keep going while a running build works on the task")
	prompts := cmd.Flags().Bool("prompts", false, "show each turn's prompt too")
	return onTask(inv, cmd, func(ctx context.Context, view *status.View, args []string) error {
		shown := false
		err := view.Logs(ctx, args[0], *follow, func(entry status.LogEntry) {
			if shown = true; inv.JSON {
				_ = inv.Out.PrintJSON(entry)
			} else if entry.Prompt == "" || *prompts {
				render.LogEntry(inv.Out, args[0], entry)
			}
		})
		if err == nil && !shown {
			inv.Err.Printf("ralph: %s has had no turn yet\n", args[0])
		}
		return err
	})
}

func diffCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "diff TASK",
		Short: "Show what a task changed",
		Long: "Show a task's landed commit as a patch or, until it lands, its newest work.\n" +
			"TASK may be one of the tries that status lists, such as T1+2.",
	})
	return onWork(inv, cmd, true, func(_ context.Context, view *status.View, args []string) error {
		var patch strings.Builder
		var to io.Writer = inv.Out // a pipe gets the very bytes, for git apply
		if inv.JSON || inv.Out.Terminal {
			to = &patch
		}
		change, err := view.Change(args[0])
		if err == nil && inv.Out.Terminal && !inv.JSON {
			err = listFiles(inv.Out, change)
		}
		if err == nil {
			err = change.Patch(to)
		}
		switch {
		case err != nil:
			return err
		case inv.JSON:
			return inv.Out.PrintJSON(map[string]any{
				"task": args[0], "plan": view.Scope.Name(), "work": change.Work(), "diff": patch.String(),
			})
		case (work.Spec{ID: args[0]}).IsTry() && change.Found(): // it cannot be approved
		case change.Work() != nil:
			defer inv.Err.Printf("ralph: this is version %s; pin an approval to it with --work\n", change.Version)
		case !change.Found():
			inv.Err.Printf("ralph: %s has changed nothing yet\n", args[0])
		}
		return render.Patch(inv.Out, patch.String())
	})
}

// listFiles goes before a patch that a person reads.
func listFiles(out *render.Stream, change status.Change) error {
	files, err := change.Files()
	if render.Stats(out, files); len(files) > 0 {
		out.Printf("\n")
	}
	return err
}

func replayCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "replay [ID]",
		Short: "Play back a REPL conversation, a build or a job",
		Long: `Play back the prompts, events, diffs and decisions of a REPL conversation, a
build or a job: by default, the latest. It runs nothing. With --json, one object
a line.`,
	})
	list := cmd.Flags().BoolP("list", "l", false, "list what can be replayed, the latest first")
	brief := cmd.Flags().Bool("brief", false, "leave out the prompts that ralph wrote for the agent")
	cmd.ValidArgsFunction = command.CompleteFirst(func() (ids []cobra.Completion) {
		if p, err := inv.Open(); err == nil {
			all, _ := replay.List(p)
			for _, r := range all {
				ids = append(ids, cobra.CompletionWithDesc(r.ID, r.Noun()+": "+text.Line(r.Title, 60)))
			}
		}
		return ids
	})
	return onProject(inv, cmd, func(ctx context.Context, p *status.Reader, args []string) error {
		if *list && len(args) > 0 {
			return exit.Usagef("--list takes no ID")
		} else if *list {
			all, err := replay.List(p)
			return reply(inv, all, err, func() {
				if len(all) == 0 {
					inv.Out.Printf("There is nothing to replay yet.\n")
				}
				for _, r := range all {
					inv.Out.Printf("%s\n", r)
				}
			})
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
