package repl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/app"
	"ralph/internal/control"
	"ralph/internal/prompt"
	"ralph/internal/render"
	"ralph/internal/text"
)

func (r *repl) startJob(ro role, task string) error {
	title, _, _ := strings.Cut(task, "\n")
	if ro != roles[0] { // a job is told how to build already
		instructions, err := prompt.Instructions(r.project.Repo.Checkout, ro.prompt())
		if err != nil {
			return err
		}
		task += "\n\n" + instructions
	}
	id, err := app.StartJob(r.project.Project, task, r.Flags)
	if err != nil {
		return err
	}
	defer r.jobs.follow(id)
	return r.decided("Started %s: %s", id, text.Line(title, 60))
}

func (r *repl) jobIDs() (ids []string) {
	jobs, _ := r.project.Jobs()
	for _, job := range jobs {
		ids = append(ids, job.ID)
	}
	return ids
}

func (r *repl) showJobs(_ context.Context, id string) error {
	r.jobs.look()
	if id != "" {
		job, err := r.project.JobStatus(id)
		if err == nil {
			render.Job(r.out, job)
		}
		return err
	}
	jobs, err := r.project.Jobs()
	if render.Jobs(r.out, jobs); err == nil && len(jobs) == 0 {
		r.say(render.Plain, "There are no jobs. After /background, each task starts one.")
	}
	return err
}

func (r *repl) cancel(ctx context.Context, id string) error {
	running := r.jobs.running()
	if id == "" {
		switch len(running) {
		case 0:
			return errors.New("no job is running")
		case 1:
			id = running[0]
		default:
			return fmt.Errorf("say which job to cancel: %s", text.Or(running...))
		}
	}
	job, err := r.project.JobStatus(id)
	if err == nil {
		err = r.interruptibly(ctx, "cancelling "+job.ID, func(ctx context.Context) error { return control.CancelJob(ctx, r.project, job.ID) })
	}
	if err != nil {
		return err
	}
	if !slices.Contains(running, job.ID) { // or else its end is announced
		return r.decided("Cancelled %s.", job.ID)
	}
	r.jobs.look()
	return nil
}
