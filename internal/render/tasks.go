package render

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"ralph/internal/core"
	"ralph/internal/status"
	"ralph/internal/text"
)

var stateStyles = map[core.Status]Style{
	core.Done: Green, core.Skipped: Dim,
	core.Failed: Red, core.Running: Cyan, core.Verifying: Cyan,
}

// Tasks prints a row for each task and, below one that is stuck, why.
func Tasks(out *Stream, tasks []status.TaskStatus) {
	idWidth, stateWidth := 0, 0
	for _, task := range tasks {
		idWidth, stateWidth = min(24, max(idWidth, utf8.RuneCountInString(task.ID))), max(stateWidth, len(task.Label()))
	}
	for _, task := range tasks {
		var notes []string
		if task.Commit != nil {
			notes = append(notes, Short(*task.Commit))
		}
		if task.Worker != "" {
			notes = append(notes, "on "+task.Worker)
		}
		if task.Attempts > 1 {
			notes = append(notes, text.Count(task.Attempts, "attempt"))
		}
		st, reason := stateStyles[task.State], task.Reason
		if task.Blocked != nil && *task.Blocked == core.ByDependency {
			st, reason, notes = Dim, "", append(notes, text.Line(reason, 24))
		} else if task.Blocked != nil {
			st = Yellow
		}
		note := Commas(append(notes, Money(task.Cost))...)
		room := out.Width() - max(idWidth, len(task.ID)) - stateWidth - len(note) - 8
		row := fmt.Sprintf("  %-*s  %s  %s", idWidth, task.ID,
			out.Paint(st, fmt.Sprintf("%-*s", stateWidth, task.Label())), text.Line(task.Title, max(12, room)))
		if note != "" {
			row += "  " + out.Paint(Dim, note)
		}
		out.Printf("%s\n", row)
		if reason != "" {
			out.Hang(strings.Repeat(" ", idWidth+4), text.Clean(reason))
		}
	}
}
