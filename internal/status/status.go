package status

import (
	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/source/planfile"
	"ralph/internal/work"
)

// Status is how a plan stands. Its JSON is part of the contract.
type Status struct {
	Plan     string        `json:"plan"`
	Format   string        `json:"format"`
	Branch   string        `json:"branch"`
	Mode     core.Mode     `json:"mode"`
	Running  bool          `json:"running"`
	Cost     *float64      `json:"cost_usd"`
	Reviews  *float64      `json:"review_cost_usd"`            // the part of the cost that reviewers took
	Estimate bool          `json:"cost_is_estimate,omitempty"` // a list price, on a subscription
	Partial  bool          `json:"cost_is_partial,omitempty"`  // some turns reported no cost
	Paused   []PauseStatus `json:"paused,omitempty"`
	Counts   Counts        `json:"counts"`
	Tasks    []TaskStatus  `json:"tasks"`
	Warnings []string      `json:"warnings,omitempty"`
	Wasted   int           `json:"wasted_turns,omitempty"` // by starting early

	PullRequest string `json:"pull_request,omitempty"` // its address

	Resume  string `json:"-"` // the command that builds this plan as the last build did
	Stopped string `json:"-"` // why the last build ended early, if it did
	Crashed bool   `json:"-"` // its process died, and no command has recorded that yet
}

// LoopFormat is the Format of a status that has a prompt, and no plan.
const LoopFormat = "prompt"

// Counts are numbers of tasks.
type Counts struct {
	Total   int `json:"total"`
	Done    int `json:"done"`
	Skipped int `json:"skipped,omitempty"`
	Failed  int `json:"failed,omitempty"`
}

// Finished reports whether no task is left to do.
func (c Counts) Finished() bool { return c.Done+c.Skipped == c.Total }

// CountTasks counts the plan's tasks by how they stand.
func CountTasks(state *core.State) (c Counts) {
	for _, id := range state.Order {
		t := state.Tasks[id]
		if isHidden(t) {
			continue
		}
		c.Total++
		switch {
		case t.Mark == work.Done:
			c.Done++
		case t.Mark == work.Skipped:
			c.Skipped++
		case t.Failed():
			c.Failed++
		}
	}
	return c
}

// Of says how a state stands. File is nil if it has no plan.
func Of(state *core.State, s project.Scope, file *planfile.File) Status {
	status := Status{
		Plan: s.Name(), Format: LoopFormat, Branch: state.Run.Branch, Mode: state.Mode,
		Running: state.Live(), Paused: Pauses(state), Resume: resumeCommand(state),
		Cost: state.Usage.Cost, Reviews: state.Reviews.Cost, Estimate: state.Usage.Estimate, Partial: state.Usage.Partial,
		Counts: CountTasks(state), Tasks: make([]TaskStatus, 0, len(state.Order)),
	}
	if file != nil {
		status.Branch, status.Format = file.Branch, "markdown"
		if file.Parsed != nil {
			status.Format, status.Warnings = file.Parsed.Format, file.Parsed.Warnings
		}
	}
	for _, id := range state.Order {
		if t := state.Tasks[id]; !isHidden(t) {
			status.Tasks = append(status.Tasks, OfTask(state, t))
			status.Wasted += wastedTurns(state, t)
		}
	}
	if stop := state.Run.Stop; stop != nil {
		status.Stopped = stop.Reason
	}
	return status
}

// isHidden is true of the final checks, unless they have failed.
func isHidden(t *work.Task) bool { return t.ID == work.FinalChecks && !t.Failed() }

// wastedTurns counts the task's early turns that had to be made again, or that stand on a task that has failed.
func wastedTurns(s *core.State, t *work.Task) int {
	under := s.Tasks[t.Early.SentBack]
	if under != nil && under.Failed() && t.Turn != nil && s.Unmet(t) != nil {
		return t.Wasted + 1
	}
	return t.Wasted
}
