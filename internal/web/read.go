package web

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"ralph/internal/control"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/viz"
	"ralph/internal/work"
)

// overview is what every view of the page needs.
type overview struct {
	Project string `json:"project"`
	// Seq is an event that all the rest is at least as new as.
	Seq     int64            `json:"seq"`
	Build   *status.Overview `json:"build"`             // nil if the plan cannot be read
	Problem string           `json:"problem,omitempty"` // why not
	Layers  [][]string       `json:"layers"`
	Jobs    []namedJob       `json:"jobs"`

	NoPlan    bool          `json:"no_plan"` // that is all of the problem
	Goal      *goalOverview `json:"goal,omitempty"`
	TakesGoal bool          `json:"takes_goal"`
	Read      []string      `json:"read"` // the commits that a person has read
}

// named is a task with what stands for it in a route, where its id could be taken for a plan's task.
type named struct {
	status.TaskOverview
	Name string `json:"name,omitempty"`
}

type namedJob struct {
	status.JobOverview
	Name string `json:"name"`
}

func (s *Server) overview(*http.Request) (_ any, err error) {
	o := overview{Project: filepath.Base(s.project.Repo.Checkout), Layers: [][]string{}, Jobs: []namedJob{}}
	o.TakesGoal, o.Read = !s.source.Named, s.marks.load().Commits
	if o.Seq, err = s.project.Journal.Latest(); err != nil {
		return nil, err
	}
	var build status.Overview
	view, err := s.source.View()
	if err == nil {
		build, err = view.Overview()
	}
	if err != nil { // jobs need no plan
		o.Problem, o.NoPlan = text.Clean(err.Error()), errors.Is(err, status.ErrNoPlan)
	} else {
		build.Spans = []status.Span{} // half the size, and only a run's page draws them
		o.Build, o.Layers = &build, viz.Layers(build.Status)
	}
	jobs, jobsErr := s.project.JobOverviews()
	for _, job := range jobs {
		o.Jobs = append(o.Jobs, namedJob{job, project.OnlyJob(job.ID)})
	}
	o.Goal, err = s.openGoal()
	return o, errors.Join(jobsErr, err)
}

func (s *Server) run(r *http.Request) (any, error) {
	record, err := s.project.BuildRecord(r.PathValue("id"))
	return record, notFound(err)
}

// viewOf returns the view of the request's task, job or goal. An id goes no further
// unless the plan or the journal has it, so none becomes a path or an option.
func (s *Server) viewOf(r *http.Request) (view *status.View, id string, err error) {
	name := r.PathValue("id")
	if name == goalName {
		goal, err := s.openGoal()
		if goal == nil {
			return nil, "", notFound(errors.Join(errNoGoal, err))
		}
		return goal.View, goal.Task.ID, nil
	}
	if view, err = s.source.View(); err == nil {
		_, _, err = view.Find(name)
	}
	if id = project.TaskID(name); err != nil && strings.HasPrefix(id, project.JobPrefix) {
		job, _, _ := strings.Cut(id, "+") // it may be one of its tries
		if view, err = s.project.Job(job); err == nil {
			_, _, err = view.Find(id)
		}
	}
	return view, id, notFound(err)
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

func (s *Server) task(r *http.Request) (any, error) {
	view, id, err := s.viewOf(r)
	if err != nil {
		return nil, err
	}
	command := func(name string) string {
		return text.Quote(append([]string{"ralph"}, control.Of(view).CommandLine(name, id)...)...)
	}
	h := history{ID: id, Setups: []string{}, Attach: command("attach"), Chat: command("attach --chat")}
	if h.Task.Actions = []status.Verb{}; r.PathValue("id") != id {
		h.Task.Name = r.PathValue("id")
	}
	if h.Task.TaskStatus, err = view.Task(id); err != nil {
		return nil, err
	}
	h.Story, err = view.Story(id)
	for _, attempt := range h.Attempts {
		for _, step := range attempt.Steps {
			if log, _ := os.Stat(view.Project.Logs(view.Scope).Command(step.ID)); step.Step == work.StepOpen && log != nil {
				h.Setups = append(h.Setups, step.ID)
			}
		}
	}
	return h, err
}
