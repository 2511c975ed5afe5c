package planning

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	"ralph/internal/plan"
	"ralph/internal/text"
	"ralph/internal/work"
)

// planEnding turns a spec's name into that of its plan.
const planEnding = ".plan.md"

// SubtasksRequest asks for a task's subtasks, in its milestone's plan.
func (h *Hierarchy) SubtasksRequest(id string) (Request, error) {
	task, err := h.find(taskKind, id)
	if err != nil {
		return Request{}, err
	}
	m := task.Milestone
	part, err := h.planPart(task.ID, m.Plan(), task.ID+".", func(c work.Prompt) {
		if task.Story != nil {
			quote(c, "The story", task.Story.Path, task.Story.Text)
		}
		quote(c, "The task to split", task.Path, task.Text)
		c.Add("The other tasks of "+m.Name+", which are not yours", listOf(m.Tasks, task))
	})
	own := m.SubtasksOf(task)
	part.Title, part.Revises = "Split "+task.String(), len(own) > 0
	planFaults := part.faults
	part.faults = func(files fs.FS, changed []string) []string {
		if faults := planFaults(files, changed); faults != nil {
			return faults
		}
		now := m.reread(files)
		return append(lostFaults(m.Subtasks, own, now.Subtasks), now.strayFaults(m.Subtasks, task)...)
	}
	return Request{"subtasks", "the subtasks of " + task.ID, []Part{part}, func(h *Hierarchy) []string {
		if command := m.reread(h.files).missingLevel(); command != "" {
			return []string{command, m.Build()}
		}
		return []string{m.Build()}
	}}, err
}

// SpecPlanRequest asks for a specification's plan, beside it. From spells a path for the folder that the user is in.
func (h *Hierarchy) SpecPlanRequest(spec string, from func(file string) string) (Request, error) {
	content := readText(h.files, spec)
	switch {
	case !fs.ValidPath(spec):
		return Request{}, fmt.Errorf("%s is outside this repository; copy it into %s/", spec, SpecsDir)
	case strings.HasSuffix(spec, planEnding):
		return Request{}, fmt.Errorf("%s is a plan already; run it with: %s",
			spec, text.Quote("ralph", "build", from(spec)))
	case content == "":
		return Request{}, missing("there is no specification at "+spec,
			text.Quote("ralph", "plan", "spec", stem(path.Base(spec))))
	}
	if err := text.Check(spec, content); err != nil {
		return Request{}, err
	}
	file := stem(spec) + planEnding
	part, err := h.planPart("subtasks", file, "T", func(c work.Prompt) {
		quote(c, "The specification to split", spec, content)
	})
	part.Title = "Split " + spec
	return Request{"subtasks", "the subtasks of " + spec, []Part{part}, func(*Hierarchy) []string {
		return []string{text.Quote("ralph", "build", from(file))}
	}}, err
}

func stem(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// planPart asks for subtasks in a plan, with ids that start with prefix.
func (h *Hierarchy) planPart(id, file, prefix string, above func(work.Prompt)) (Part, error) {
	before, warnings, err := readPlan(h.files, file)
	if err != nil {
		return Part{}, fmt.Errorf("%w\nMend the plan before adding to it", err)
	}
	first := 1
	for _, task := range before {
		var n int
		if _, err := fmt.Sscanf(task.ID, prefix+"%d", &n); err == nil {
			first = max(first, n+1)
		}
	}
	current := readText(h.files, file)
	return Part{
		ID: id, Target: file, Revises: len(before) > 0,
		Brief: func(c work.Prompt) {
			above(c)
			quote(c, "The plan as it stands", file, current)
			c.Add(whatToWrite, fmt.Sprintf("Write the subtasks at the end of the plan %s, "+
				"making the file if need be, and change no other. Their ids are %s%d, %[2]s%[4]d and so on.",
				file, prefix, first, first+1))
		},
		faults: func(files fs.FS, _ []string) []string {
			after, newWarnings, err := readPlan(files, file)
			switch {
			case err != nil:
				return []string{err.Error()}
			case len(newWarnings) > len(warnings):
				return newWarnings
			case len(after) == 0:
				return []string{fmt.Sprintf("%s is missing or has no subtasks; each is a line like: - [ ] %s%d: Title",
					file, prefix, first)}
			}
			return markFaults(file, before, after)
		},
	}, nil
}

// readPlan takes a missing plan for an empty one.
func readPlan(files fs.FS, file string) (tasks []plan.Task, warnings []string, err error) {
	data, err := fs.ReadFile(files, file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	return parsePlan(file, data, plan.Options{})
}

// parsePlan takes a plan with no tasks for no fault.
func parsePlan(file string, data []byte, opts plan.Options) (tasks []plan.Task, warnings []string, err error) {
	parsed, err := plan.Parse(file, data, opts)
	if errors.Is(err, plan.ErrNoTasks) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	return parsed.Tasks, parsed.Warnings, nil
}

func byID(tasks []plan.Task, id string) (plan.Task, bool) {
	if i := slices.IndexFunc(tasks, func(t plan.Task) bool { return t.ID == id }); i >= 0 {
		return tasks[i], true
	}
	return plan.Task{}, false
}

// markFaults keeps a planner from disturbing what is done, and from ticking.
func markFaults(file string, before, after []plan.Task) (faults []string) {
	for _, was := range before {
		now, _ := byID(after, was.ID)
		now.Line = was.Line // it may move
		if was.Mark != plan.Open && !reflect.DeepEqual(was, now) {
			faults = append(faults,
				fmt.Sprintf("%s: %s is %s, and must stay exactly as it was; `git diff HEAD` shows your change",
					file, was.ID, was.Mark))
		}
	}
	for _, now := range after {
		if was, known := byID(before, now.ID); now.Mark != plan.Open && (!known || was.Mark == plan.Open) {
			faults = append(faults,
				fmt.Sprintf("%s:%d: %s must be left open, as [ ]: only ralph and the user tick a task",
					file, now.Line, now.ID))
		}
	}
	return faults
}

// lostFaults finds the subtasks that are gone, and were not the planner's own.
func lostFaults(before, own, after []plan.Task) (faults []string) {
	for _, was := range before {
		_, ours := byID(own, was.ID)
		if _, kept := byID(after, was.ID); !kept && !ours {
			faults = append(faults, was.ID+" is gone from the plan, but is not yours to remove; put it back")
		}
	}
	return faults
}

// strayFaults finds the new subtasks that cannot be traced to a task.
func (m *Milestone) strayFaults(before []plan.Task, task *Doc) (faults []string) {
	covered := false
	for _, subtask := range m.Subtasks {
		parent := m.taskOf(subtask)
		covered = covered || parent != nil && parent.ID == task.ID
		if _, old := byID(before, subtask.ID); !old && parent == nil {
			faults = append(faults, fmt.Sprintf("%s:%d: %s names no task; give it an id like %s.1",
				m.Plan(), subtask.Line, subtask.ID, task.ID))
		}
	}
	if faults == nil && !covered {
		faults = append(faults,
			fmt.Sprintf("%s has no subtask of %s; add some, with ids like %[2]s.1", m.Plan(), task.ID))
	}
	return faults
}
