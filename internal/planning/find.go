package planning

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"ralph/internal/plan"
	"ralph/internal/text"
)

// missing is the error for a level that has yet to be written.
func missing(what, command string) error {
	return fmt.Errorf("%s.\nFirst run: %s", what, command)
}

func (h *Hierarchy) needRoadmap() error {
	if h.Roadmap != "" {
		return nil
	}
	command := "ralph plan roadmap"
	if h.Vision == "" {
		command = "ralph plan vision && " + command
	}
	return missing("there is no roadmap at "+RoadmapFile, command)
}

// Milestone finds a milestone: a folder, or a name in the roadmap.
func (h *Hierarchy) Milestone(name string) (*Milestone, error) {
	if m := h.listed(name); m != nil {
		return m, nil
	}
	if !safeName().MatchString(name) {
		return nil, fmt.Errorf("%q cannot be a milestone's name, "+
			"which is one word of letters, digits, '.', '_' and '-'", name)
	}
	if spelt := spelling(h.Roadmap, name); spelt != "" {
		return &Milestone{Name: spelt, dir: path.Join(milestonesDir, spelt)}, nil
	}
	if len(h.Milestones) == 0 {
		return nil, cmp.Or(h.needRoadmap(), missing(RoadmapFile+" names no milestone "+name, "ralph plan roadmap"))
	}
	var names []string
	for _, m := range h.Milestones {
		names = append(names, m.Name)
	}
	return nil, fmt.Errorf("there is no milestone %s%s.\nChoose %s, or add it with: ralph plan roadmap",
		name, text.Suggest(name, names), text.Or(names...))
}

// find returns the story or task with an id, which "MILESTONE/" may precede.
func (h *Hierarchy) find(k kind, name string) (*Doc, error) {
	dir, id := path.Split(name)
	wanted := numbers(k.file, id)
	var found []*Doc
	var ids []string
	for _, doc := range h.all(k) {
		ids = append(ids, doc.ID)
		if slices.Contains(wanted, doc.number) && (dir == "" || dir == doc.Milestone.Name+"/" || name == doc.Path) {
			found = append(found, doc)
		}
	}
	switch len(found) {
	case 1:
		return found[0], nil
	case 0:
		return nil, h.lacks(k, name, ids)
	}
	way := "renumber one"
	if found[0].Milestone != found[1].Milestone {
		way += fmt.Sprintf(", or write %s/%s", found[0].Milestone.Name, found[0].ID)
	}
	return nil, fmt.Errorf("%s is both %s and %s; %s", found[0].ID, found[0].Path, found[1].Path, way)
}

func (h *Hierarchy) lacks(k kind, name string, ids []string) error {
	what := fmt.Sprintf("there is no %s %s", k.noun, name)
	command := levelCommand(k.folder, "NAME")
	if ids != nil {
		return fmt.Errorf("%s.\nChoose %s, or add it with: %s", what, text.Line(text.Or(ids...), 200), command)
	}
	if len(h.Milestones) > 0 {
		command = levelCommand(k.folder, h.Milestones[0].Name)
	}
	if first := h.Next(); first != command {
		command = first + "\nand later: " + command
	}
	return missing(what+", nor any other", command)
}

// PlanOf returns the path of a milestone's plan, which must exist.
func (h *Hierarchy) PlanOf(milestone string) (string, error) {
	m, err := h.Milestone(milestone)
	if err != nil {
		return "", err
	}
	if len(m.Subtasks) == 0 && m.PlanError == nil {
		return "", missing(fmt.Sprintf("%s has no subtasks in %s", m.Name, m.Plan()), m.missingLevel())
	}
	return m.Plan(), nil
}

// Next returns the command that takes the hierarchy a step further.
func (h *Hierarchy) Next() string {
	for _, m := range h.Milestones {
		isOpen := func(t plan.Task) bool { return t.Mark == plan.Open }
		if m.PlanError != nil || slices.ContainsFunc(m.Subtasks, isOpen) {
			return m.Build()
		}
		if command := m.missingLevel(); command != "" {
			return command
		}
	}
	switch {
	case len(h.Milestones) > 0:
		return text.Quote("ralph", "calibrate", "--milestone", h.Milestones[len(h.Milestones)-1].Name)
	case h.Roadmap != "":
		return levelCommand("stories", "NAME")
	case h.Vision != "":
		return "ralph plan roadmap"
	}
	return "ralph plan vision"
}

// missingLevel returns the command for the highest level that the milestone lacks, or "".
func (m *Milestone) missingLevel() string {
	switch {
	case len(m.Stories) == 0 && len(m.Subtasks) == 0:
		return levelCommand("stories", m.Name)
	case len(m.uncovered()) > 0:
		return levelCommand("tasks", m.Name)
	}
	return m.nextToSplit()
}

// uncovered returns the stories that have no task.
func (m *Milestone) uncovered() []*Doc {
	return slices.DeleteFunc(slices.Clone(m.Stories), func(story *Doc) bool { return len(m.TasksOf(story)) > 0 })
}

// nextToSplit returns the command for the first task with no subtasks, or "".
func (m *Milestone) nextToSplit() string {
	for _, task := range m.Tasks {
		if len(m.SubtasksOf(task)) == 0 {
			return "ralph plan subtasks --task " + task.ID
		}
	}
	return ""
}

// Build returns the command that runs the milestone's plan.
func (m *Milestone) Build() string { return text.Quote("ralph", "build", "--milestone", m.Name) }

func levelCommand(level, milestone string) string {
	return text.Quote("ralph", "plan", level, "--milestone", milestone)
}

// listOf lists docs for a prompt, one to a line.
func listOf(docs []*Doc, except ...*Doc) string {
	var lines []string
	for _, doc := range docs {
		if !slices.Contains(except, doc) {
			lines = append(lines, fmt.Sprintf("- %s (%s)", doc, doc.Path))
		}
	}
	return text.Head(strings.Join(lines, "\n"), docSize)
}
