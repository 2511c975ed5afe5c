package status

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/project"
	"ralph/internal/work"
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

func (p *Reader) jobMarks() ([]journal.JobMark, error) {
	return p.Journal.Jobs(p.Name(), string(p.ScopeOf(project.JobKind, project.JobPrefix)))
}

// Jobs returns the checkout's jobs, oldest first. It reads only those that have moved.
func (p *Reader) Jobs() ([]JobStatus, error) {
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
		v, err := p.numberedJob(mark.Number)
		if err != nil {
			return nil, err
		}
		status, live, err := jobStatus(v)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, status)
		if !live {
			p.restingJobs.Store(mark.Number, restingJob{mark.Seq, status})
		}
	}
	return jobs, err
}

// JobStatus says how one job stands.
func (p *Reader) JobStatus(id string) (JobStatus, error) {
	v, err := p.Job(id)
	if err != nil {
		return JobStatus{}, err
	}
	status, _, err := jobStatus(v)
	if err == nil && status.Workspace != nil {
		var task TaskStatus
		task, err = v.Task(status.ID) // which sees edits in the workspace
		status.Work = task.Work
	}
	return status, err
}

func jobStatus(v *View) (_ JobStatus, live bool, err error) {
	state, err := v.Now()
	if err != nil {
		return JobStatus{}, false, err
	}
	t, stop := state.Tasks[v.Path], state.Run.Stop
	j := JobStatus{TaskStatus: OfTask(state.State, t), Text: v.Asked.Text, Started: v.Asked.Added}
	j.Running = state.Live() && (t.Step != nil || !state.Standing(t).NeedsPerson())
	cancelling := t.Mark == work.Open && stop != nil && *stop == Cancellation
	j.Cancelled = t.Mark == work.Skipped || cancelling
	if t.Turn != nil {
		j.Answer = t.Turn.Text
	} else if t.Mark == work.Open && !j.Running { // an undo leaves it as new
		err = v.Journal.Named(string(v.Scope), core.Name(core.Landed{}), func(journal.Record) { j.Undone = true })
	}
	switch {
	case j.Running && j.State == core.Ready: // between two steps
		j.State = core.Running
	case j.Undone:
		j.Reason, j.Next = "", ""
	case !state.Live() && (j.State == core.Ready || t.Step != nil):
		j.State, j.Next = core.Ready, RetryCommand(j.ID)
		if stop != nil && stop.Cause != core.Aborted && stop.Cause != core.Requested {
			j.Reason = stop.Reason
		}
	}
	return j, state.Live(), err
}

// Job returns the view of a job, by its id or its number.
func (p *Reader) Job(id string) (*View, error) {
	marks, err := p.jobMarks()
	if err != nil {
		return nil, err
	}
	number := strings.TrimPrefix(project.TaskID(id), project.JobPrefix)
	at := slices.IndexFunc(marks, func(m journal.JobMark) bool { return fmt.Sprint(m.Number) == number })
	if at < 0 {
		return nil, fmt.Errorf("there is no job %q; list them with: ralph jobs", id)
	}
	return p.numberedJob(marks[at].Number)
}

// JobHolding is Job for a task, which may be one of the job's tries.
func (p *Reader) JobHolding(task string) (*View, error) { return p.Job(work.Spec{ID: task}.OwnID()) }

func (p *Reader) numberedJob(number int64) (*View, error) {
	asked, err := p.Journal.Job(number)
	v := p.Of(p.ScopeOf(project.JobKind, project.JobID(number)))
	v.Asked = &asked
	return v, err
}

// JobOverview is how a job stands, and what can be done about it.
type JobOverview struct {
	TaskOverview
	Text    string    `json:"text"`
	Started time.Time `json:"started"`
	Answer  string    `json:"answer"`
}

// JobOverviews returns the checkout's jobs, oldest first.
func (p *Reader) JobOverviews() ([]JobOverview, error) {
	jobs, err := p.Jobs()
	all := make([]JobOverview, len(jobs))
	for i, job := range jobs {
		task := TaskOverview{Actions: []Verb{}}
		switch {
		case job.Cancelled, job.Undone:
			task.Actions = append(task.Actions, Retry)
		case job.State != core.Done:
			if task, err = p.openJob(job); err != nil {
				return nil, err
			}
		}
		task.TaskStatus, task.Rank = job.Row(), job.Risk()
		all[i] = JobOverview{task, job.Text, job.Started, job.Answer}
	}
	return all, err
}

func (p *Reader) openJob(job JobStatus) (TaskOverview, error) {
	v, err := p.Job(job.ID)
	if err != nil {
		return TaskOverview{}, err
	}
	o, err := v.Overview()
	if err != nil {
		return TaskOverview{}, err
	}
	task := o.Tasks[0]
	// Its process is gone, and no build will take it up.
	if job.State == core.Ready && !slices.Contains(task.Actions, Retry) {
		task.Waits, task.Actions = true, append(task.Actions, Retry)
	}
	task.Actions = append(task.Actions, Cancel)
	return task, nil
}

// Cancellation is how the run of a job that is cancelled stops.
var Cancellation = core.Stopping{Cause: core.Aborted, Reason: "cancelled"}
