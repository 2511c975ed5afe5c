package repl

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"ralph/internal/app"
	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/prompt"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// jobs starts, shows and cancels jobs, which run in other processes.
type jobs struct {
	base

	mu       sync.Mutex
	followed map[string]bool
	timer    *time.Timer
}

func (j *jobs) start(ro role, task string) error {
	title, _, _ := strings.Cut(task, "\n")
	if ro != roles[0] { // a job is told how to build already
		instructions, err := prompt.Instructions(j.project.Repo.Checkout, ro.prompt())
		if err != nil {
			return err
		}
		task += "\n\n" + instructions
	}
	id, err := app.StartJob(j.project.Project, task, j.chat.Flags)
	if err != nil {
		return err
	}
	defer j.follow(id)
	return j.ui.decided("Started %s: %s", id, text.Line(title, 60))
}

func (j *jobs) ids() (ids []string) {
	all, _ := j.project.Jobs()
	for _, job := range all {
		ids = append(ids, job.ID)
	}
	return ids
}

func (j *jobs) show(_ context.Context, id string) error {
	j.look()
	if id != "" {
		job, err := j.project.JobStatus(id)
		if err == nil {
			render.Job(j.ui.out, job)
		}
		return err
	}
	all, err := j.project.Jobs()
	if render.Jobs(j.ui.out, all); err == nil && len(all) == 0 {
		j.ui.say(render.Plain, "There are no jobs. After /background, each task starts one.")
	}
	return err
}

func (j *jobs) cancel(ctx context.Context, id string) error {
	running := j.running()
	switch {
	case id != "":
	case len(running) == 0:
		return errors.New("no job is running")
	case len(running) > 1:
		return fmt.Errorf("say which job to cancel: %s", text.Or(running...))
	default:
		id = running[0]
	}
	job, err := j.project.JobStatus(id)
	if err == nil {
		err = j.ui.interruptibly(ctx, "cancelling "+job.ID, func(ctx context.Context) error {
			return control.CancelJob(ctx, j.project, job.ID)
		})
	}
	if err != nil {
		return err
	}
	if !slices.Contains(running, job.ID) { // or else its end is announced
		return j.ui.decided("Cancelled %s.", job.ID)
	}
	j.look()
	return nil
}

const lookEvery = 250 * time.Millisecond

// watch starts to announce the ends of jobs. It looks only while one that it knows of is running.
func (j *jobs) watch() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.followed, j.timer = map[string]bool{}, time.AfterFunc(lookEvery, j.look)
}

func (j *jobs) follow(id string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.followed[id] = true
	j.timer.Reset(lookEvery)
}

// look announces the jobs that have ended since it last did.
func (j *jobs) look() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.followed == nil {
		return
	}
	all, err := j.project.Jobs()
	if err == nil {
		running := map[string]bool{}
		for _, job := range all {
			if job.Running {
				running[job.ID] = true
			} else if j.followed[job.ID] {
				j.announce(job)
			}
		}
		j.followed = running
	}
	if len(j.followed) > 0 {
		j.timer.Reset(lookEvery)
	}
}

func (j *jobs) announce(job status.JobStatus) {
	st, ending := render.Yellow, "needs you"
	switch {
	case job.Commit != nil:
		st, ending = render.Green, "landed "+render.Short(*job.Commit)
	case job.Cancelled:
		ending = "was cancelled"
	case job.Undone:
		ending = "was undone"
	case job.State == core.Ready:
		ending = "was interrupted"
	case job.State == core.Failed:
		st, ending = render.Red, "failed"
	}
	message := job.ID + " " + ending + ": " + text.Line(job.Title, 50)
	if job.Commit != nil && job.Evidence != nil {
		if message += " (" + job.DescribeEvidence() + ")"; job.Suspect && !job.Reviewed {
			message += "\n" + job.Doubts[0] + "\nSee: /jobs " + job.ID
		}
	}
	if job.Reason != "" && !job.Cancelled {
		message += "\n" + text.Line(job.Reason, 200) + "\nSee: /jobs " + job.ID
	}
	j.ui.out.HangStyled("", render.Plain, st, text.Clean(message))
}

func (j *jobs) running() []string {
	j.look()
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Sorted(maps.Keys(j.followed))
}

// stop ends the announcements.
func (j *jobs) stop() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.followed = nil
}
