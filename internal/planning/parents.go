package planning

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"ralph/internal/plan"
	"ralph/internal/work"
)

// Source is a file that says why a plan's task exists.
type Source struct{ What, Path, Text string }

// Sources traces a plan's tasks to what they were planned from.
type Sources func(plan.Task) []Source

// SourcesOf returns the sources for a plan: the story and task of a milestone's
// subtask, or the specification beside the plan. Folder holds the plan file.
func SourcesOf(folder fs.FS, file string) Sources {
	dir, name := path.Split(file)
	if spec, ok := strings.CutSuffix(name, planEnding); ok {
		source := Source{"The specification", dir + spec + ".md", readText(folder, spec+".md")}
		return func(plan.Task) []Source { return []Source{source} }
	}
	m := &Milestone{}
	if path.Base(path.Dir(path.Dir(file))) == path.Base(milestonesDir) {
		m.read(folder, ".")
		m.planText = readText(folder, name)
	}
	return func(subtask plan.Task) (sources []Source) {
		task := m.taskOf(subtask)
		if task == nil {
			return nil
		}
		if story := task.Story; story != nil {
			sources = append(sources, Source{"The story", dir + story.Path, story.Text})
		}
		return append(sources, Source{"The larger task", dir + task.Path, task.Text})
	}
}

// Brief adds a task's sources to its prompt.
func (of Sources) Brief(c work.Prompt, task plan.Task) {
	for _, source := range of(task) {
		quote(c, source.What+" that your task is one step of", source.Path, source.Text)
	}
}

// SubtasksOf returns the subtasks that a task was split into.
func (m *Milestone) SubtasksOf(task *Doc) []plan.Task {
	return slices.DeleteFunc(slices.Clone(m.Subtasks), func(subtask plan.Task) bool {
		return m.taskOf(subtask) != task
	})
}

// taskOf returns the task that a subtask names, looking in the surest places first.
func (m *Milestone) taskOf(subtask plan.Task) *Doc {
	if len(m.Tasks) == 1 {
		return m.Tasks[0]
	}
	for _, place := range []func() string{
		func() string { return subtask.ID },
		func() string { return taskKind.label().FindString(subtask.Body) },
		func() string { return subtask.Title },
		func() string { return m.headingAbove(subtask.Line) },
		func() string { return subtask.Body },
	} {
		if task := taskKind.namedIn(place(), m.Tasks); task != nil {
			return task
		}
	}
	return nil
}

func (m *Milestone) headingAbove(line int) (heading string) {
	for s := range strings.Lines(m.planText) {
		line--
		if line <= 0 {
			break
		}
		if strings.HasPrefix(s, "#") {
			heading = s
		}
	}
	return heading
}
