// Package overview is what `ralph status` shows: a plan, and the planning hierarchy above it.
package overview

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"ralph/internal/cli/show"
	"ralph/internal/core"
	"ralph/internal/plan"
	"ralph/internal/planning"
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
	if s.Status, err = view.Status(); err == nil || s.Hierarchy == nil && s.jobs == nil && s.Goal == nil {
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
	next := s.Next()
	switch {
	case s.ForOperator:
		next = s.NextStep()
	case s.jobs != nil || s.Goal.Waiting() != nil:
		next = status.ReviewCommand
	case s.Goal.Resumable() && next != status.ReviewCommand:
		next = s.Goal.Resume
	}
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
	if len(s.Tasks) > 0 && len(s.jobs) > 0 { // their columns differ
		out.Printf("\n")
	}
	render.Tasks(out, s.jobs)
	s.printGoal(out)
	if next == "" && out.Terminal && s.Running {
		next = "ralph watch"
	} else if next == "" && out.Terminal && s.PullRequest == "" && s.Goal == nil {
		next = status.GoalCommand
	}
	if next != "" {
		out.Printf("\n")
		if waiting := status.DescribeWaiting(slices.Concat(s.Waiting(), s.jobs, s.Goal.Waiting())); waiting != "" {
			out.Hang("", waiting)
		}
		out.Printf("Next: %s\n", text.Clean(next))
	}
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
	switch unfinished := !s.Running && s.Counts.Done+s.Counts.Skipped < s.Counts.Total; {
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

// hierarchyStatus is how the planning hierarchy stands.
type hierarchyStatus struct {
	Vision     bool              `json:"vision"`
	Roadmap    bool              `json:"roadmap"`
	Milestones []milestoneStatus `json:"milestones"`
	Next       string            `json:"next"`
}

type milestoneStatus struct {
	Name     string             `json:"name"`
	Title    string             `json:"title"`
	Plan     string             `json:"plan"`
	Counts   status.Counts      `json:"counts"`
	Attempts int                `json:"attempts"`
	Cost     *float64           `json:"cost_usd"`
	NextTask *status.TaskStatus `json:"next_task"`
	Stories  []docStatus        `json:"stories"`
	Tasks    []docStatus        `json:"tasks"`
	Error    string             `json:"error,omitempty"`
}

// docStatus is a story or a task, with the counts of the subtasks below it.
type docStatus struct {
	ID     string        `json:"id"`
	Title  string        `json:"title"`
	Path   string        `json:"path"`
	Story  string        `json:"story,omitempty"`
	Counts status.Counts `json:"counts"`
}

// statusOfHierarchy returns nil if the project has none.
func statusOfHierarchy(p *status.Reader) *hierarchyStatus {
	h := planning.Read(os.DirFS(p.Repo.Checkout))
	if !h.Exists() {
		return nil
	}
	s := &hierarchyStatus{Vision: h.Vision != "", Roadmap: h.Roadmap != "", Next: h.Next()}
	s.Milestones = []milestoneStatus{}
	for _, m := range h.Milestones {
		s.Milestones = append(s.Milestones, statusOfMilestone(p, m))
	}
	return s
}

func statusOfMilestone(p *status.Reader, m *planning.Milestone) milestoneStatus {
	s := milestoneStatus{Name: m.Name, Title: m.Title, Plan: m.Plan(), Stories: []docStatus{}, Tasks: []docStatus{}}
	var built status.Status
	if len(m.Subtasks) > 0 || m.PlanError != nil {
		view, err := p.Plan(filepath.Join(p.Repo.Checkout, m.Plan()))
		if err == nil {
			built, err = view.Status()
		}
		if err != nil {
			s.Error = err.Error()
		}
	}
	s.Counts, s.Cost = built.Counts, built.Cost
	done := map[string]plan.Mark{} // the view also knows the ticks on a branch that is not checked out
	for _, task := range built.Tasks {
		s.Attempts += task.Attempts
		done[task.ID] = plan.Mark(task.State)
		behindAnother := task.Blocked != nil && *task.Blocked == core.ByDependency
		if s.NextTask == nil && task.State != core.Done && task.State != core.Skipped && !behindAnother {
			s.NextTask = &task
		}
	}

	statusOf := func(doc *planning.Doc, tasks ...*planning.Doc) docStatus {
		d := docStatus{ID: doc.ID, Title: doc.Title, Path: doc.Path}
		if doc.Story != nil {
			d.Story = doc.Story.ID
		}
		for _, task := range tasks {
			for _, subtask := range m.SubtasksOf(task) {
				switch d.Counts.Total++; done[subtask.ID] {
				case plan.Done:
					d.Counts.Done++
				case plan.Skipped:
					d.Counts.Skipped++
				}
			}
		}
		return d
	}
	for _, story := range m.Stories {
		s.Stories = append(s.Stories, statusOf(story, m.TasksOf(story)...))
	}
	for _, task := range m.Tasks {
		s.Tasks = append(s.Tasks, statusOf(task, task))
	}
	return s
}

func printHierarchy(out *render.Stream, h *hierarchyStatus) {
	has := map[bool]string{true: "", false: "no "}
	title := fmt.Sprintf("%s: %svision, %sroadmap, ", planning.Dir, has[h.Vision], has[h.Roadmap])
	out.Printf("%s\n", out.Paint(render.Bold, title+text.Count(len(h.Milestones), "milestone")))
	for _, m := range h.Milestones {
		printMilestone(out, m)
	}
}

func printMilestone(out *render.Stream, m milestoneStatus) {
	row := func(indent, name, title, note string) {
		room := max(12, out.Width()-len(indent)-len(name)-len(note)-5)
		out.Printf("%s%s  %s  %s\n", indent, text.Line(name, 0), text.Line(title, room), out.Paint(render.Dim, note))
	}
	tasksOf := func(story string) []docStatus {
		return slices.DeleteFunc(slices.Clone(m.Tasks), func(t docStatus) bool { return t.Story != story })
	}
	progress := progressOf(m.Counts, "no subtasks yet")
	if len(m.Stories) == 0 {
		progress = progressOf(m.Counts, "no stories yet")
	}
	if m.Attempts > 0 {
		progress = render.Commas(progress, text.Count(m.Attempts, "attempt"), render.Money(m.Cost))
	}
	out.Printf("\n")
	row("  ", m.Name, m.Title, progress)
	for _, story := range m.Stories {
		tasks := tasksOf(story.ID)
		if len(tasks) == 0 {
			row("    ", story.ID, story.Title, "no tasks yet")
		} else {
			row("    ", story.ID, story.Title, progressOf(story.Counts, text.Count(len(tasks), "task")))
		}
		for _, task := range tasks {
			row("      ", task.ID, task.Title, progressOf(task.Counts, "no subtasks yet"))
		}
	}
	for _, task := range tasksOf("") {
		row("    ", task.ID, task.Title, render.Commas("names no story", progressOf(task.Counts, "")))
	}
	if t := m.NextTask; t != nil {
		row("    next: ", t.ID, t.Title, t.Label())
	}
	if m.Error != "" {
		out.HangStyled("    ", render.Plain, render.Red, text.Clean(m.Error))
	}
}

func progressOf(c status.Counts, ifNone string) string {
	if c.Total == 0 {
		return ifNone
	}
	return fmt.Sprintf("%d/%d done", c.Done, c.Total-c.Skipped)
}
