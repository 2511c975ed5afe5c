package cli

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"ralph/internal/core"
	"ralph/internal/engine"
	"ralph/internal/text"
)

func (a *app) status() *cobra.Command {
	return a.reports(&cobra.Command{
		Use:   "status [PLAN]",
		Short: "Show how each task stands",
		Args:  takes(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			board, err := a.board(optional(args))
			if err != nil {
				return err
			}
			status, err := board.Status()
			if err != nil {
				return err
			}
			if a.json {
				return a.out.printJSON(status)
			}
			printStatus(a.out, status)
			return nil
		},
	})
}

func printStatus(out *stream, s engine.Status) {
	activity := ""
	if s.Running {
		activity = "a build is running"
	}
	if s.Mode == core.Interactive {
		activity = commas(activity, "in interactive mode")
	}
	title := s.Plan
	if s.Branch != "" {
		title += " on " + s.Branch
	}
	out.hangStyled("", plain, bold, text.Clean(title)+": "+commas(describeCounts(s.Counts), money(s.Cost), activity))
	out.printf("\n")
	printTasks(out, s.Tasks)

	ready := slices.IndexFunc(s.Tasks, func(t engine.TaskStatus) bool { return t.State == core.Ready })
	stuck := slices.IndexFunc(s.Tasks, func(t engine.TaskStatus) bool { return t.Next != "" })
	switch {
	case ready >= 0 && !s.Running:
		out.printf("\nNext: %s\n", s.Resume)
	case stuck >= 0:
		out.printf("\nNext: %s\n", s.Tasks[stuck].Next)
	}
}

var stateStyles = map[core.Status]style{
	core.Status(core.Done): green, core.Status(core.Skipped): dim, core.Failed: red, core.Running: cyan, core.Verifying: cyan,
}

// printTasks prints a row for each task and, below one that is stuck, why.
func printTasks(out *stream, tasks []engine.TaskStatus) {
	idWidth, stateWidth := 0, 0
	for _, task := range tasks {
		idWidth, stateWidth = min(24, max(idWidth, utf8.RuneCountInString(task.ID))), max(stateWidth, len(task.Label()))
	}
	for _, task := range tasks {
		var notes []string
		if task.Commit != nil {
			notes = append(notes, short(*task.Commit))
		}
		if task.Attempts > 1 {
			notes = append(notes, text.Count(task.Attempts, "attempt"))
		}
		st, reason := stateStyles[task.State], task.Reason
		if task.Blocked != nil && *task.Blocked == core.ByDependency {
			st, reason, notes = dim, "", append(notes, text.Line(reason, 24))
		} else if task.Blocked != nil {
			st = yellow
		}
		note := commas(append(notes, money(task.Cost))...)
		room := out.width() - max(idWidth, len(task.ID)) - stateWidth - len(note) - 8
		row := fmt.Sprintf("  %-*s  %s  %s", idWidth, task.ID, out.paint(st, fmt.Sprintf("%-*s", stateWidth, task.Label())), text.Line(task.Title, max(12, room)))
		if note != "" {
			row += "  " + out.paint(dim, note)
		}
		out.printf("%s\n", row)
		if reason != "" {
			out.hang(strings.Repeat(" ", idWidth+4), text.Clean(reason))
		}
	}
}
