package web

import (
	"errors"
	"net/http"
	"os"
	"strings"

	"ralph/internal/control"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// task is the task, job or goal that a request names.
type task struct {
	view  *status.View
	id    string
	marks *markFile
}

// task lets an id go no further unless the plan or the journal has it, so none becomes a path or an option.
func (a api) task(r *http.Request) (t task, err error) {
	name := r.PathValue("id")
	if name == goalName {
		goal, err := a.openGoal()
		if goal == nil {
			return t, notFound(errors.Join(errNoGoal, err))
		}
		return task{goal.View, goal.Task.ID, a.marks}, nil
	}
	t = task{id: project.TaskID(name), marks: a.marks}
	if t.view, err = a.source.View(); err == nil {
		_, _, err = t.view.Find(name)
	}
	if err != nil && strings.HasPrefix(t.id, project.JobPrefix) {
		if t.view, err = a.project.JobHolding(t.id); err == nil {
			_, _, err = t.view.Find(t.id)
		}
	}
	return t, notFound(err)
}

func (a api) ofTask(answer func(task, *http.Request) (any, error)) route {
	return func(r *http.Request) (any, error) {
		t, err := a.task(r)
		if err != nil {
			return nil, err
		}
		return answer(t, r)
	}
}

// history is all of a task but its logs and its diff.
type history struct {
	ID   string `json:"id"`
	Task named  `json:"task"`
	status.Story
	Setups []string `json:"setups"` // the steps that opened a workspace, and have a log
	Attach string   `json:"attach"`
	Chat   string   `json:"chat"`
}

func (t task) history(r *http.Request) (_ any, err error) {
	view, id := t.view, t.id
	logs := view.Project.Logs(view.Scope)
	command := func(name string) string {
		return text.Quote(append([]string{"ralph"}, control.Of(view).CommandLine(name, id)...)...)
	}
	h := history{ID: id, Setups: []string{}, Attach: command("attach"), Chat: command("attach --chat")}
	h.Task.Actions = []status.Verb{}
	if r.PathValue("id") != id {
		h.Task.Name = r.PathValue("id")
	}
	if h.Task.TaskStatus, err = view.Task(id); err != nil {
		return nil, err
	}
	h.Story, err = view.Story(id)
	for _, attempt := range h.Attempts {
		for _, step := range attempt.Steps {
			if log, _ := os.Stat(logs.Command(step.ID)); step.Step == work.StepOpen && log != nil {
				h.Setups = append(h.Setups, step.ID)
			}
		}
	}
	return h, err
}
