package repl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/prompt"
	"ralph/internal/text"
	"ralph/internal/view"
)

func (r *repl) startJob(ro role, task string) error {
	title, _, _ := strings.Cut(task, "\n")
	if ro != roles[0] { // a job is told how to build already
		instructions, err := prompt.Instructions(r.Repo.Checkout, ro.prompt())
		if err != nil {
			return err
		}
		task += "\n\n" + instructions
	}
	id, err := r.StartJob(task, r.Flags)
	if err != nil {
		return err
	}
	defer r.jobs.follow(id)
	return r.decided("Started %s: %s", id, text.Line(title, 60))
}

func (r *repl) jobIDs() (ids []string) {
	jobs, _ := r.Jobs()
	for _, job := range jobs {
		ids = append(ids, job.ID)
	}
	return ids
}

func (r *repl) showJobs(_ context.Context, id string) error {
	r.jobs.look()
	if id != "" {
		job, err := r.JobStatus(id)
		if err == nil {
			view.Job(r.out, job)
		}
		return err
	}
	jobs, err := r.Jobs()
	if view.Jobs(r.out, jobs); err == nil && len(jobs) == 0 {
		r.say(view.Plain, "There are no jobs. After /background, each task starts one.")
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
	job, err := r.JobStatus(id)
	if err == nil {
		err = r.interruptibly(ctx, "cancelling "+job.ID, func(ctx context.Context) error { return r.CancelJob(ctx, job.ID) })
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
