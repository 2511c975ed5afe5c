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
	Goal      *status.Goal     `json:"goal,omitempty"`
	// ForOperator suggests commands that need no terminal.
	ForOperator bool `json:"-"`

	jobs []status.TaskStatus // that need a person
}

// Of reads a plan's status and, if asked, the hierarchy's. With a hierarchy, the plan need not exist yet.
func Of(view *status.View, withHierarchy bool) (s Overview, err error) {
	if withHierarchy {
		s.Hierarchy = statusOfHierarchy(view.Reader)
		if s.jobs, err = view.WaitingJobs(); err != nil {
			return s, err
		}
		if s.Goal, err = view.OpenGoal(); err != nil {
			return s, err
		}
	}
	s.Status, err = view.Status()
	onlyThePlan := s.Hierarchy == nil && s.jobs == nil && s.Goal == nil
	if err == nil || onlyThePlan {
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
	if s.Hierarchy != nil {
		printHierarchy(out, s.Hierarchy)
		if s.Plan != "" {
			out.Printf("\n")
		}
	}
	if s.Plan != "" {
		printStatus(out, s.Status)
	}
	if len(s.Tasks) > 0 && len(s.jobs) > 0 { // their columns differ
		out.Printf("\n")
	}
	render.Tasks(out, s.jobs)
	s.printGoal(out)

	next := s.nextCommand()
	if next == "" && out.Terminal {
		next = s.suggestion()
	}
	if next == "" {
		return
	}
	out.Printf("\n")
	if waiting := status.DescribeWaiting(slices.Concat(s.Waiting(), s.jobs, s.Goal.Waiting())); waiting != "" {
		out.Hang("", waiting)
	}
	out.Printf("Next: %s\n", text.Clean(next))
}

// nextCommand is the one that moves things on, or "" if none is needed.
func (s Overview) nextCommand() string {
	next := s.Next()
	switch {
	case s.ForOperator:
		return s.NextStep()
	case next == status.ReviewCommand, s.jobs != nil, s.Goal.Waiting() != nil:
		return status.ReviewCommand
	case s.Goal.Resumable():
		return s.Goal.Resume
	case next == "" && s.Hierarchy != nil && !s.Running:
		return s.Hierarchy.Next
	}
	return next
}

// suggestion is what a person may like to type when nothing is needed.
func (s Overview) suggestion() string {
	switch {
	case s.Running:
		return "ralph watch"
	case s.PullRequest == "" && s.Goal == nil:
		return status.GoalCommand
	}
	return ""
}

func (s Overview) printGoal(out *render.Stream) {
	if s.Goal == nil || s.Goal.Written() && s.Goal.Plan == s.Plan {
		return
	}
	if s.Plan != "" || s.jobs != nil || s.Hierarchy != nil {
		out.Printf("\n")
	}
	if s.Goal.Written() {
		out.Hang("", "The plan of your last goal is in "+text.Clean(s.Goal.Plan)+", and is not built yet.")
		return
	}
	out.Printf("Your last goal has no plan yet.\n\n")
	render.Tasks(out, []status.TaskStatus{s.Goal.Task})
}

func printStatus(out *render.Stream, s status.Status) {
	standing := show.Standing(s)
	if s.Running {
		standing += ", a build is running"
	}
	if s.Mode == core.Interactive {
		standing += ", in interactive mode"
	}
	title := s.Plan
	if s.Branch != "" {
		title += " on " + s.Branch
	}
	out.HangStyled("", render.Plain, render.Bold, text.Clean(title)+": "+standing)
	if s.PullRequest != "" {
		out.Printf("Pull request: %s\n", text.Line(s.PullRequest, 0))
	}
	switch unfinished := !s.Running && !s.Counts.Finished(); {
	case unfinished && s.Crashed:
		out.Hang("", "The last build died. Its work is kept; to carry on: "+text.Clean(s.Resume))
	case unfinished && s.Stopped != "":
		out.Hang("", "The last build stopped: "+text.Line(s.Stopped, 300))
	}
	for _, pause := range s.Paused {
		out.HangStyled("", render.Plain, render.Yellow, text.Line(pause.String()+": "+pause.Reason, 300))
	}
	out.Printf("\n")
	render.Tasks(out, s.Tasks)
}
