package cli

import (
	"bufio"
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/core"
	"ralph/internal/engine"
	"ralph/internal/text"
)

func (a *app) logs() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "logs TASK",
		Short: "Show what a task's agent did, and what its checks printed",
		Long:  "Show a task's turns and checks, oldest first. With --json, one object a line.",
	})
	follow := cmd.Flags().BoolP("follow", "f", false, "keep going while a running build works on the task")
	prompts := cmd.Flags().Bool("prompts", false, "show each turn's prompt too")
	return a.onTask(cmd, func(ctx context.Context, board *engine.Board, args []string) error {
		shown := false
		err := board.Logs(ctx, args[0], *follow, func(entry engine.LogEntry) {
			if shown = true; a.json {
				_ = a.out.printJSON(entry)
			} else if entry.Prompt == "" || *prompts {
				printLogEntry(a.out, args[0], entry)
			}
		})
		if err == nil && !shown {
			a.err.printf("ralph: %s has had no turn yet\n", args[0])
		}
		return err
	})
}

func printLogEntry(out *stream, task string, e engine.LogEntry) {
	show := func(st style, lines string) {
		if lines = strings.TrimRight(text.Clean(lines), "\n"); lines != "" {
			out.printf("%s\n", out.paint(st, lines))
		}
	}
	switch {
	case e.Step == engine.PaneCapture:
		show(bold, "── "+task+": its pane")
		show(plain, e.Output)
	case e.Step != "":
		name := map[core.Step]string{core.StepOpen: "setup", core.StepTurn: "turn", core.StepCheck: "checks"}[e.Step]
		show(bold, "── "+task+": "+name+" at "+e.Time.Local().Format("2006-01-02 15:04:05"))
		show(plain, e.Output)
	case e.Prompt != "":
		show(dim, e.Prompt)
	case e.Outcome != nil:
		show(dim, "["+commas("turn "+describeEnding(e.Outcome.Ending)+" after "+took(e.Took), spent(e.Outcome.Usage), e.Outcome.Error)+"]")
	case e.Failure != nil:
		show(red, "── "+task+": "+e.Failure.Summary)
	case e.Commit != "":
		show(green, "── "+task+": landed as "+short(e.Commit))
	default:
		show(agentStyle(e.Event), describeAgentEvent(e.Event))
	}
}

func (a *app) diff() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "diff TASK",
		Short: "Show what a task changed",
		Long:  "Show a task's landed commit as a patch or, until it lands, its newest work.",
	})
	return a.onTask(cmd, func(_ context.Context, board *engine.Board, args []string) error {
		var patch strings.Builder
		var to io.Writer = a.out // a pipe gets the very bytes, for git apply
		if a.json || a.out.terminal {
			to = &patch
		}
		found, err := board.Diff(to, args[0])
		switch {
		case err != nil:
			return err
		case a.json:
			return a.out.printJSON(map[string]string{"task": args[0], "diff": patch.String()})
		case !found:
			a.err.printf("ralph: %s has changed nothing yet\n", args[0])
		}
		return printPatch(a.out, patch.String())
	})
}

func printPatch(out *stream, patch string) error {
	buffered := bufio.NewWriter(out)
	for line := range strings.Lines(text.Clean(patch)) {
		st := map[byte]style{'+': green, '-': red, '@': cyan, 'd': bold}[line[0]]
		_, _ = buffered.WriteString(out.paint(st, strings.TrimSuffix(line, "\n")) + "\n")
	}
	return buffered.Flush()
}
