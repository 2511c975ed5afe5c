package web

import (
	"errors"
	"net/http"
	"path/filepath"

	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/viz"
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

func (a api) overview() (_ any, err error) {
	o := overview{Project: filepath.Base(a.project.Repo.Checkout), Layers: [][]string{}, Jobs: []namedJob{}}
	o.TakesGoal, o.Read = !a.source.Named, a.marks.load().Commits
	if o.Seq, err = a.project.Journal.Latest(); err != nil {
		return nil, err
	}
	var build status.Overview
	view, err := a.source.View()
	if err == nil {
		build, err = view.Overview()
	}
	if err != nil { // jobs need no plan
		o.Problem, o.NoPlan = text.Clean(err.Error()), errors.Is(err, status.ErrNoPlan)
	} else {
		build.Spans = []status.Span{} // half the size, and only a run's page draws them
		o.Build, o.Layers = &build, viz.Layers(build.Status)
	}
	jobs, jobsErr := a.project.JobOverviews()
	for _, job := range jobs {
		o.Jobs = append(o.Jobs, namedJob{job, project.OnlyJob(job.ID)})
	}
	o.Goal, err = a.openGoal()
	return o, errors.Join(jobsErr, err)
}

func (a api) run(r *http.Request) (any, error) {
	record, err := a.project.BuildRecord(r.PathValue("id"))
	return record, notFound(err)
}
