package repl

import (
	"maps"
	"slices"
	"sync"
	"time"

	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// jobWatch announces the ends of jobs, which run in other processes. It looks
// only while one that it knows of is running.
type jobWatch struct {
	project *status.Reader
	out     *render.Stream

	mu       sync.Mutex
	followed map[string]bool
	timer    *time.Timer
}

const lookEvery = 250 * time.Millisecond

func watchJobs(p *status.Reader, out *render.Stream) *jobWatch {
	w := &jobWatch{project: p, out: out, followed: map[string]bool{}}
	w.timer = time.AfterFunc(lookEvery, w.look)
	return w
}

func (w *jobWatch) follow(id string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.followed[id] = true
	w.timer.Reset(lookEvery)
}

// look announces the jobs that have ended since it last did.
func (w *jobWatch) look() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.followed == nil {
		return
	}
	jobs, err := w.project.Jobs()
	if err == nil {
		running := map[string]bool{}
		for _, job := range jobs {
			if job.Running {
				running[job.ID] = true
			} else if w.followed[job.ID] {
				w.announce(job)
			}
		}
		w.followed = running
	}
	if len(w.followed) > 0 {
		w.timer.Reset(lookEvery)
	}
}

func (w *jobWatch) announce(job status.JobStatus) {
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
	w.out.HangStyled("", render.Plain, st, text.Clean(message))
}

// running lists the jobs that are running now.
func (w *jobWatch) running() []string {
	w.look()
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(maps.Keys(w.followed))
}

// stop ends the announcements.
func (w *jobWatch) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.followed = nil
}
