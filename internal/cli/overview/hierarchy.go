package overview

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ralph/internal/core"
	"ralph/internal/planning"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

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
	states := map[string]core.Status{} // the view also knows the ticks on a branch that is not checked out
	for _, task := range built.Tasks {
		s.Attempts += task.Attempts
		states[task.ID] = task.State
		open := task.State != core.Done && task.State != core.Skipped
		if s.NextTask == nil && open && !task.BlockedBy(core.ByDependency) {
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
				d.Counts.Total++
				switch states[subtask.ID] {
				case core.Done:
					d.Counts.Done++
				case core.Skipped:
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
	vision, roadmap := "vision", "roadmap"
	if !h.Vision {
		vision = "no vision"
	}
	if !h.Roadmap {
		roadmap = "no roadmap"
	}
	levels := render.Commas(vision, roadmap, text.Count(len(h.Milestones), "milestone"))
	out.Printf("%s\n", out.Paint(render.Bold, planning.Dir+": "+levels))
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
