// Package overview is what `ralph status` shows: a plan, and the planning hierarchy above it.
package overview

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"ralph/internal/cli/show"
	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// Overview is a plan's status and, unless one plan was asked for, the hierarchy's.
type Overview struct {
	status.Status
	Hierarchy *hierarchyStatus `json:"hierarchy,omitempty"`
}

// Of reads a plan's status and, if asked, the hierarchy's. With a hierarchy, the plan need not exist yet.
func Of(view *status.View, withHierarchy bool) (s Overview, err error) {
	if withHierarchy {
		s.Hierarchy = statusOfHierarchy(view.Reader)
	}
	if s.Status, err = view.Status(); err == nil || s.Hierarchy == nil {
		return s, err
	}
	if _, missing := fs.Stat(os.DirFS(view.Repo.Checkout), view.Path); !errors.Is(missing, fs.ErrNotExist) {
		return s, err
	}
	s.Status = status.Status{Format: "markdown", Branch: view.CheckedOut(), Mode: core.Auto, Tasks: []status.TaskStatus{}}
	return s, nil
}

// Print draws the overview, and says what to type next.
func (s Overview) Print(out *render.Stream) {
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
	out.HangStyled("", render.Plain, render.Bold, text.Clean(title)+": "+render.Commas(show.Standing(s), activity))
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
