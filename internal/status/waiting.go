package status

import (
	"slices"
	"strings"

	"ralph/internal/core"
)

// The commands that are suggested for a whole plan.
const (
	ReviewCommand = "ralph review"
	GoalCommand   = `ralph build --goal "WHAT YOU WANT"`
	autoCommand   = "ralph run mode auto"
)

// NeedsPerson reports whether the task waits for a decision about itself.
func (t TaskStatus) NeedsPerson() bool {
	if t.State == core.Failed {
		return true
	}
	held := t.Blocked != nil && !t.BlockedBy(core.ByDependency)
	return held && t.Next != "" && t.Next != autoCommand
}

// Waiting returns the tasks that need a person.
func (s Status) Waiting() []TaskStatus {
	return slices.DeleteFunc(slices.Clone(s.Tasks), func(t TaskStatus) bool { return !t.NeedsPerson() })
}

// Buildable reports whether a build is not running, and would have something to do.
func (s Status) Buildable() bool {
	return !s.Running && slices.ContainsFunc(s.Tasks, func(t TaskStatus) bool {
		return t.State == core.Ready || t.Next == s.Resume
	})
}

// Next is the one command to type, or "" if nothing is asked of a person.
func (s Status) Next() string {
	if slices.ContainsFunc(s.Waiting(), func(t TaskStatus) bool { return t.Next != s.Resume }) {
		return ReviewCommand
	}
	return s.NextStep()
}

// NextStep is Next for a program, which cannot go through a review.
func (s Status) NextStep() string {
	if s.Buildable() {
		return s.Resume
	}
	if at := slices.IndexFunc(s.Tasks, func(t TaskStatus) bool { return t.Next != "" }); at >= 0 {
		return s.Tasks[at].Next
	}
	return ""
}

// DescribeWaiting names the tasks that need a person, or returns "".
func DescribeWaiting(tasks []TaskStatus) string {
	const most = 10
	var ids []string
	for _, t := range tasks[:min(len(tasks), most)] {
		ids = append(ids, t.ID)
	}
	if len(tasks) > most {
		ids = append(ids, "and more")
	}
	if ids == nil {
		return ""
	}
	return "Needs you: " + strings.Join(ids, ", ")
}

// WaitingJobs returns the jobs that need a person.
func (p *Reader) WaitingJobs() (waiting []TaskStatus, err error) {
	jobs, err := p.Jobs()
	for _, job := range jobs {
		if !job.Cancelled && job.NeedsPerson() {
			waiting = append(waiting, job.TaskStatus)
		}
	}
	return waiting, err
}
