package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"ralph/internal/core"
	"ralph/internal/engine"
	"ralph/internal/text"
)

func (a *app) status() *cobra.Command {
	cmd := a.reports(&cobra.Command{Use: "status [PLAN]", Short: "Show how each task and milestone stands", Args: takes(0, 1)})
	pickPlan := a.withMilestone(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		file, err := pickPlan(optional(args))
		if err != nil {
			return err
		}
		s, err := a.statusOf(file)
		if err != nil {
			return err
		}
		if a.json {
			return a.out.printJSON(s)
		}
		s.print(a.out)
		return nil
	}
	return cmd
}

// fullStatus is a plan's status and, unless one plan was asked for, the hierarchy's.
type fullStatus struct {
	engine.Status
	Hierarchy *hierarchyStatus `json:"hierarchy,omitempty"`
}

func (a *app) statusOf(file string) (s fullStatus, err error) {
	board, err := a.board(file)
	if err != nil {
		return s, err
	}
	if file == "" {
		s.Hierarchy = statusOfHierarchy(board.Project)
	}
	s.Status, err = board.Status()
	if _, missing := fs.Stat(filesOf(board.Project), board.Path); err != nil && s.Hierarchy != nil && errors.Is(missing, fs.ErrNotExist) {
		s.Status, err = engine.Status{Format: "markdown", Branch: board.Repo.Branch(), Mode: core.Auto, Tasks: []engine.TaskStatus{}}, nil
	}
	return s, err
}

func (s fullStatus) print(out *stream) {
	next := nextForPlan(s.Status)
	if s.Hierarchy != nil {
		printHierarchy(out, s.Hierarchy)
		if next == "" && !s.Running {
			next = s.Hierarchy.Next
		}
		if s.Plan != "" {
			out.printf("\n")
		}
	}
	if s.Plan != "" {
		printStatus(out, s.Status)
	}
	if next != "" {
		out.printf("\nNext: %s\n", text.Clean(next))
	}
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
}

func nextForPlan(s engine.Status) string {
	ready := slices.IndexFunc(s.Tasks, func(t engine.TaskStatus) bool { return t.State == core.Ready })
	stuck := slices.IndexFunc(s.Tasks, func(t engine.TaskStatus) bool { return t.Next != "" })
	switch {
	case ready >= 0 && !s.Running:
		return s.Resume
	case stuck >= 0:
		return s.Tasks[stuck].Next
	}
	return ""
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
