package status

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/source/planfile"
	"ralph/internal/text"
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

// Counts are numbers of tasks.
type Counts struct {
	Total   int `json:"total"`
	Done    int `json:"done"`
	Skipped int `json:"skipped,omitempty"`
	Failed  int `json:"failed,omitempty"`
}

// TaskStatus is how one task stands.
type TaskStatus struct {
	ID        string        `json:"id"`
	Title     string        `json:"title"`
	State     core.Status   `json:"state"`
	Blocked   *core.Blocker `json:"blocked"`
	Cause     *work.Cause   `json:"cause"`
	Needs     []string      `json:"needs"`
	Attempts  int           `json:"attempts"`
	Commit    *string       `json:"commit"` // once it has landed
	Ref       *string       `json:"ref"`    // holds its newest unlanded work
	Work      *string       `json:"work"`   // the id of its newest unlanded work
	Question  *string       `json:"question_id,omitempty"`
	Workspace *string       `json:"workspace"`        // its folder, while it has one to itself
	Worker    string        `json:"worker,omitempty"` // the fleet's worker that runs its turn or its checks
	Cost      *float64      `json:"cost_usd"`
	Reviews   *float64      `json:"review_cost_usd"` // the part of the cost that reviewers took
	Reason    string        `json:"reason"`
	Verify    []string      `json:"verify,omitempty"`
	Next      string        `json:"next,omitempty"` // the command that would move it on

	Issue       string `json:"issue,omitempty"`        // the address of the one that it is for
	PullRequest string `json:"pull_request,omitempty"` // likewise

	Tries []TryStatus `json:"tries,omitempty"`
	Parts []string    `json:"parts,omitempty"` // that it was split into

	Evidence *work.Evidence `json:"evidence"`
	Doubts   []string       `json:"doubts"`
	Reviewed bool           `json:"reviewed"` // a reviewer has passed its work
	Suspect  bool           `json:"-"`        // it has a doubt beyond that of being unproven
}

// DescribeEvidence is the task's evidence in a few words, or "" before it is judged.
func (t TaskStatus) DescribeEvidence() string {
	if t.Evidence == nil {
		return ""
	}
	words := string(*t.Evidence)
	if t.Suspect {
		words += ", " + text.Count(work.CountFindings(t.Doubts), "doubt")
	}
	if t.Reviewed {
		words += ", reviewed"
	}
	return words
}

// Risk says how little green checks say about the task's work, from 0 to 3. The highest is to be read first.
func (t TaskStatus) Risk() int {
	switch evidence := *cmp.Or(t.Evidence, new(work.NotCode)); {
	case evidence == work.ChangedExpectations:
		return 3
	case t.Suspect:
		return 2
	case evidence == work.Unproven:
		return 1
	}
	return 0
}

// Label is the state as text shows it.
func (t TaskStatus) Label() string {
	if t.Blocked != nil {
		return fmt.Sprintf("BLOCKED(%s)", *t.Blocked)
	}
	return string(t.State)
}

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
		Plan: s.Name(), Format: "prompt", Branch: state.Run.Branch, Mode: state.Mode, Running: state.Live(),
		Cost: state.Usage.Cost, Estimate: state.Usage.Estimate, Paused: Pauses(state), Counts: CountTasks(state),
		Partial: state.Usage.Partial,
		Tasks:   make([]TaskStatus, 0, len(state.Order)), Resume: resumeCommand(state), Reviews: state.Reviews.Cost,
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
			status.Wasted += state.WastedTurns(t)
		}
	}
	if stop := state.Run.Stop; stop != nil {
		status.Stopped = stop.Reason
	}
	return status
}

// OfTask says how a task stands, and why.
func OfTask(state *core.State, task *work.Task) TaskStatus {
	standing := state.Standing(task)
	if task.Successor != nil {
		task = &work.Task{Spec: *task.Successor}
	}
	t := TaskStatus{
		ID: task.ID, Title: task.Title, Needs: append([]string{}, task.Needs...), Verify: task.Verify,
		State: standing.Status, Blocked: orNull(standing.Blocker), Cause: orNull(standing.Cause),
		Attempts: task.Attempts, Commit: orNull(task.Commit()), Ref: orNull(task.Ref), Cost: task.Usage.Cost,
		Work: idOrNull(task.Version()), Question: idOrNull(task.QuestionID()),
	}
	proof := task.Proof()
	if t.Doubts, t.Reviewed, t.Reviews = proof.Doubts(), task.Reviewed(proof), task.Reviews.Cost; proof != nil {
		t.Evidence, t.Suspect = &proof.Evidence, len(proof.Grave)+len(proof.Lesser) > 0
	}
	if task.Workspace != nil {
		t.Workspace = &task.Workspace.Path
	}
	if task.Step != nil && task.Step.Placed != nil {
		t.Worker = task.Step.Placed.Worker
	}
	if t.Tries, t.Parts = triesOf(state, task), task.Split.Parts; !task.IsTry() { // no command acts on a try
		t.Reason, t.Next = explain(state, task, standing)
	}
	return t
}

func orNull[S ~string](s S) *S {
	if s == "" {
		return nil
	}
	return &s
}

func idOrNull(id string) *string {
	if id == work.None {
		return nil
	}
	return &id
}

// Seen is what a decision is bound to when it is made on this status.
func (t TaskStatus) Seen() core.Seen {
	none := new(work.None)
	return core.Seen{Work: *cmp.Or(t.Work, none), Question: *cmp.Or(t.Question, none)}
}

// isHidden is true of the final checks, unless they have failed.
func isHidden(t *work.Task) bool { return t.ID == work.FinalChecks && !t.Failed() }

// PauseStatus says that an agent takes no turn until a time.
type PauseStatus struct {
	Agent  string    `json:"agent"`
	Until  time.Time `json:"until"`
	Reason string    `json:"reason"`
}

func (p PauseStatus) String() string { return p.Agent + " is paused until " + Clock(p.Until) }

// PauseOf describes the pause of an agent that is not available.
func PauseOf(state *core.State, agent string) PauseStatus {
	return PauseStatus{Agent: agent, Until: state.Pauses[agent].Until, Reason: state.Pauses[agent].Reason}
}

// Pauses lists the agents that are paused now.
func Pauses(state *core.State) (pauses []PauseStatus) {
	for _, agent := range slices.Sorted(maps.Keys(state.Pauses)) {
		if pause := PauseOf(state, agent); time.Now().Before(pause.Until) {
			pauses = append(pauses, pause)
		}
	}
	return pauses
}

// Clock is a local time, with its date unless that is today.
func Clock(t time.Time) string {
	if t = t.Local(); t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format(time.TimeOnly)
	}
	return t.Format("Jan 2 " + time.TimeOnly)
}
