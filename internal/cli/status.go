package cli

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

func (a *invocation) status() *cobra.Command {
	cmd := a.reports(&cobra.Command{Use: "status [PLAN]", Short: "Show how each task and milestone stands", Args: takes(0, 1)})
	pickPlan := a.withMilestone(cmd)
	a.withReading(cmd)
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
			return a.out.PrintJSON(s)
		}
		a.caution(s.Warnings)
		s.print(a.out)
		return nil
	}
	return cmd
}

// fullStatus is a plan's status and, unless one plan was asked for, the hierarchy's.
type fullStatus struct {
	status.Status
	Hierarchy *hierarchyStatus `json:"hierarchy,omitempty"`
}

func (a *invocation) statusOf(file string) (s fullStatus, err error) {
	view, err := a.view(file)
	if err != nil {
		return s, err
	}
	if file == "" {
		s.Hierarchy = statusOfHierarchy(view.Reader)
	}
	s.Status, err = view.Status()
	if _, missing := fs.Stat(filesOf(view.Reader), view.Path); err != nil && s.Hierarchy != nil && errors.Is(missing, fs.ErrNotExist) {
		s.Status, err = status.Status{Format: "markdown", Branch: view.CheckedOut(), Mode: core.Auto, Tasks: []status.TaskStatus{}}, nil
	}
	return s, err
}

func (s fullStatus) print(out *render.Stream) {
	next := nextForPlan(s.Status)
	if s.Hierarchy != nil {
		printHierarchy(out, s.Hierarchy)
		if next == "" && !s.Running {
			next = s.Hierarchy.Next
		}
		if s.Plan != "" {
			out.Printf("\n")
		}
	}
	if s.Plan != "" {
		printStatus(out, s.Status)
	}
	if next != "" {
		out.Printf("\nNext: %s\n", text.Clean(next))
	}
}

func printStatus(out *render.Stream, s status.Status) {
	activity := ""
	if s.Running {
		activity = "a build is running"
	}
	if s.Mode == core.Interactive {
		activity = render.Commas(activity, "in interactive mode")
	}
	title := s.Plan
	if s.Branch != "" {
		title += " on " + s.Branch
	}
	out.HangStyled("", render.Plain, render.Bold, text.Clean(title)+": "+render.Commas(describeCounts(s.Counts), render.Cost(work.Usage{Cost: s.Cost, Estimate: s.Estimate}), activity))
	for _, pause := range s.Paused {
		out.HangStyled("", render.Plain, render.Yellow, text.Line(pause.String()+": "+pause.Reason, 300))
	}
	out.Printf("\n")
	render.Tasks(out, s.Tasks)
}

func nextForPlan(s status.Status) string {
	ready := slices.IndexFunc(s.Tasks, func(t status.TaskStatus) bool { return t.State == core.Ready })
	stuck := slices.IndexFunc(s.Tasks, func(t status.TaskStatus) bool { return t.Next != "" })
	switch {
	case ready >= 0 && !s.Running:
		return s.Resume
	case stuck >= 0:
		return s.Tasks[stuck].Next
	}
	return ""
}
