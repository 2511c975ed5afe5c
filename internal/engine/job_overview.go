package engine

import (
	"slices"
	"time"

	"ralph/internal/core"
)

// Cancel is offered for a job, and is done by CancelJob.
const Cancel Verb = "cancel"

// JobOverview is how a job stands, and what can be done about it.
type JobOverview struct {
	TaskOverview
	Text    string    `json:"text"`
	Started time.Time `json:"started"`
	Answer  string    `json:"answer"`
}

// JobOverviews returns the checkout's jobs, oldest first.
func (p *Project) JobOverviews() ([]JobOverview, error) {
	jobs, err := p.Jobs()
	all := make([]JobOverview, len(jobs))
	for i, job := range jobs {
		task := TaskOverview{Actions: []Verb{}}
		switch {
		case job.Cancelled, job.Undone:
			task.Actions = append(task.Actions, Retry)
		case job.State != core.Status(core.Done):
			if task, err = p.openJob(job); err != nil {
				return nil, err
			}
		}
		task.TaskStatus = job.Row()
		all[i] = JobOverview{task, job.Text, job.Started, job.Answer}
	}
	return all, err
}

func (p *Project) openJob(job JobStatus) (TaskOverview, error) {
	b, err := p.jobBoard(job.ID)
	if err != nil {
		return TaskOverview{}, err
	}
	o, err := b.Overview()
	if err != nil {
		return TaskOverview{}, err
	}
	task := o.Tasks[0]
	if job.State == core.Ready && !slices.Contains(task.Actions, Retry) { // its process is gone, and no build will take it up
		task.Waits, task.Actions = true, append(task.Actions, Retry)
	}
	task.Actions = append(task.Actions, Cancel)
	return task, nil
}
