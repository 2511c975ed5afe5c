package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
)

// JobStatus is how one job stands.
type JobStatus struct {
	TaskStatus
	Text string `json:"text"`
	// Running is false once it has ended, and while it waits for a person.
	Running   bool      `json:"running"`
	Cancelled bool      `json:"cancelled"`
	Undone    bool      `json:"undone"`
	Started   time.Time `json:"started"`
	Answer    string    `json:"answer"` // the agent's last words
}

// Row is the job as a list of tasks should show it.
func (j JobStatus) Row() TaskStatus {
	switch {
	case j.Cancelled:
		j.State, j.Blocked, j.Reason = "cancelled", nil, ""
	case j.Undone:
		j.State, j.Blocked = "undone", nil
	case j.State == core.Ready:
		j.State = "interrupted"
	}
	return j.TaskStatus
}

// Label is the state as text shows it.
func (j JobStatus) Label() string { return j.Row().Label() }

// restingJob is the status of a job that no process had, as of an event.
type restingJob struct {
	seq    int64
	status JobStatus
}

func (p *Project) jobMarks() ([]journal.JobMark, error) {
	return p.journal.Jobs(p.checkoutName(), string(p.scopeOf(jobKind, jobPrefix)))
}

// Jobs returns the checkout's jobs, oldest first. It reads only those that have moved.
func (p *Project) Jobs() ([]JobStatus, error) {
	marks, err := p.jobMarks()
	jobs := make([]JobStatus, 0, len(marks))
	for _, mark := range marks {
		if mark.Seq == 0 { // it is yet to begin
			continue
		}
		cached, _ := p.restingJobs.Load(mark.Number)
		if resting, ok := cached.(restingJob); ok && resting.seq == mark.Seq {
			jobs = append(jobs, resting.status)
			continue
		}
		b, err := p.boardOfJob(mark.Number)
		if err != nil {
			return nil, err
		}
		status, live, err := b.jobStatus()
		if err != nil {
			return nil, err
		}
		if jobs = append(jobs, status); !live {
			p.restingJobs.Store(mark.Number, restingJob{mark.Seq, status})
		}
	}
	return jobs, err
}

// JobStatus says how one job stands.
func (p *Project) JobStatus(id string) (JobStatus, error) {
	b, err := p.jobBoard(id)
	if err != nil {
		return JobStatus{}, err
	}
	status, _, err := b.jobStatus()
	return status, err
}

func (b *Board) jobStatus() (_ JobStatus, live bool, err error) {
	state, _, err := b.load()
	if err != nil {
		return JobStatus{}, false, err
	}
	it, stop := state.Items[b.Path], state.Run.Stop
	j := JobStatus{TaskStatus: StatusOfTask(state, it), Text: b.job.Text, Started: b.job.Added}
	j.Running = state.Live() && (it.Step != "" || !state.Standing(it).NeedsPerson())
	j.Cancelled = it.Mark == core.Skipped || it.Mark == core.Open && stop != nil && *stop == cancellation
	if it.Turn != nil {
		j.Answer = it.Turn.Text
	} else if it.Mark == core.Open && !j.Running { // an undo leaves it as new
		err = b.journal.Named(string(b.scope), core.Name(core.Landed{}), func(journal.Record) { j.Undone = true })
	}
	switch {
	case j.Running && j.State == core.Ready: // between two steps
		j.State = core.Running
	case j.Undone:
		j.Reason, j.Next = "", ""
	case !state.Live() && (j.State == core.Ready || it.Step != ""):
		j.State, j.Next = core.Ready, retryCommand(j.ID)
		if stop != nil && stop.Cause != core.Aborted && stop.Cause != core.Requested {
			j.Reason = stop.Reason
		}
	}
	return j, state.Live(), err
}

// BoardOf returns the board that holds a task: a job's own if the task is a job
// and no plan is named, and otherwise that of Board.
func (p *Project) BoardOf(file, task string) (*Board, error) {
	if file != "" || task == "" {
		return p.Board(file)
	}
	if !strings.HasPrefix(task, jobPrefix) {
		b, err := p.Board("")
		if err == nil {
			if _, unknown := b.Task(task); unknown == nil {
				return b, nil
			}
		}
		if errand := p.errandBoard(task); errand != nil {
			return errand, nil
		}
		return b, err
	}
	b, noJob := p.jobBoard(task)
	if noJob == nil {
		return b, nil
	}
	if b, err := p.Board(""); err == nil {
		if _, err := b.Task(task); err == nil {
			return b, nil
		}
	}
	return nil, noJob
}

func (p *Project) jobBoard(id string) (*Board, error) {
	marks, err := p.jobMarks()
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(marks, func(m journal.JobMark) bool { return jobID(m.Number) == id || fmt.Sprint(m.Number) == id })
	if at < 0 {
		return nil, fmt.Errorf("there is no job %q; list them with: ralph jobs", id)
	}
	return p.boardOfJob(marks[at].Number)
}

func (p *Project) boardOfJob(number int64) (*Board, error) {
	asked, err := p.journal.Job(number)
	return &Board{Project: p, Path: jobID(number), scope: p.scopeOf(jobKind, jobID(number)), job: &asked}, err
}
