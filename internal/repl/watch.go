package repl

import (
	"maps"
	"slices"
	"time"

	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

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
	if job.Reason != "" && !job.Cancelled {
		message += "\n" + text.Line(job.Reason, 200) + "\nSee: /jobs " + job.ID
	}
	j.ui.out.HangStyled("", render.Plain, st, text.Clean(message))
}

// running lists the jobs that are running now.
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
