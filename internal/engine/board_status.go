package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/text"
)

// EditHint starts the last line of a reason, if that names the task's workspace.
const EditHint = "You can edit its files in "

// Status is how a plan stands. Its JSON is part of the contract.
type Status struct {
	Plan     string        `json:"plan"`
	Format   string        `json:"format"`
	Branch   string        `json:"branch"`
	Mode     core.Mode     `json:"mode"`
	Running  bool          `json:"running"`
	Cost     *float64      `json:"cost_usd"`
	Estimate bool          `json:"cost_is_estimate,omitempty"`
	Paused   []PauseStatus `json:"paused,omitempty"`
	Counts   Counts        `json:"counts"`
	Tasks    []TaskStatus  `json:"tasks"`
	Warnings []string      `json:"warnings,omitempty"`
	Resume   string        `json:"-"` // the command that builds this plan as the last build did
	Stopped  string        `json:"-"` // why the last build ended early, if it did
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
	Cause     *core.Cause   `json:"cause"`
	Needs     []string      `json:"needs"`
	Attempts  int           `json:"attempts"`
	Commit    *string       `json:"commit"`
	Ref       *string       `json:"ref"`
	Workspace *string       `json:"workspace"`
	Worker    string        `json:"worker,omitempty"` // the fleet's worker that runs its turn or its checks
	Cost      *float64      `json:"cost_usd"`
	Reason    string        `json:"reason"`
	Verify    []string      `json:"verify,omitempty"`
	Next      string        `json:"next,omitempty"` // the command that would move it on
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
		it := state.Items[id]
		if isHidden(it) {
			continue
		}
		c.Total++
		switch {
		case it.Mark == core.Done:
			c.Done++
		case it.Mark == core.Skipped:
			c.Skipped++
		case it.Failed:
			c.Failed++
		}
	}
	return c
}

func statusOf(state *core.State, s scope, file *planFile) Status {
	status := Status{Plan: s.name(), Format: "prompt", Branch: state.Run.Branch, Mode: state.Mode, Running: state.Live(), Cost: state.Usage.Cost, Counts: CountTasks(state)}
	if file != nil {
		status.Branch, status.Format = file.branch, "markdown"
		if file.parsed != nil {
			status.Format, status.Warnings = file.parsed.Format, file.parsed.Warnings
		}
		if file.fault != nil {
			status.Warnings = append([]string{file.fault.Error() + "; the build carries on as it was"}, status.Warnings...)
		}
	}
	status.Tasks = make([]TaskStatus, 0, len(state.Order))
	for _, id := range state.Order {
		if it := state.Items[id]; !isHidden(it) {
			status.Tasks = append(status.Tasks, StatusOfTask(state, it))
		}
	}
	status.Resume = resumeCommand(state)
	status.Paused, status.Estimate = Pauses(state), state.Usage.Estimate
	if stop := state.Run.Stop; stop != nil {
		status.Stopped = stop.Reason
	}
	return status
}

// StatusOfTask says how an item stands, and why.
func StatusOfTask(state *core.State, it *core.Item) TaskStatus {
	standing := state.Standing(it)
	if it.Successor != nil {
		it = &core.Item{Spec: *it.Successor}
	}
	t := TaskStatus{
		ID: it.ID, Title: it.Title, State: standing.Status, Blocked: orNull(standing.Blocker), Cause: orNull(standing.Cause),
		Needs: append([]string{}, it.Needs...), Attempts: it.Attempts, Commit: orNull(it.Commit), Ref: orNull(it.Ref), Cost: it.Usage.Cost,
		Verify: it.Verify,
	}
	if it.Desk != nil {
		t.Workspace = &it.Desk.Path
	}
	if it.Step != "" {
		t.Worker = it.Worker
	}
	t.Reason, t.Next = explain(state, it, standing)
	return t
}

func orNull[S ~string](s S) *S {
	if s == "" {
		return nil
	}
	return &s
}

// explain says why an item stands as it does, and what to type to move it on.
func explain(state *core.State, it *core.Item, standing core.Standing) (reason, next string) {
	switch standing.Cause {
	case core.Upstream:
		return "needs " + strings.Join(state.Unmet(it), ", "), ""
	case core.Question:
		return "the agent asks: " + it.Hold.Reason, "ralph task retry " + it.ID + " -m ANSWER"
	case core.Checkout:
		return "passed its checks but cannot land: " + it.Hold.Reason, resumeCommand(state)
	case core.InSubmodule:
		reason = "its edits in the submodule " + it.Hold.Reason + " cannot land; commit them in that repository, then retry it"
		if it.Work != nil {
			reason += ", or land the rest with: ralph approve " + it.ID
		}
		for _, o := range it.OmittedAs(core.OmittedSubmodule) {
			reason += "\n" + DescribeOmission(o)
		}
		return reason, "ralph task retry " + it.ID
	case core.Operator:
		if state.Live() {
			return it.Hold.Reason, "ralph task retry " + it.ID
		}
		return it.Hold.Reason, resumeCommand(state)
	case core.Attended:
		return "a person is in its workspace; it goes on when they leave", ""
	case core.Gated, core.Guarded, core.InteractiveMode:
		reason, next = explainGate(it, standing.Blocker)
		if it.Desk != nil && it.Desk.Shown {
			reason += "\n" + EditHint + it.Desk.Path
		}
		return reason, next
	}
	if agent, waits := state.PausedOn(it); waits && state.Live() {
		return PauseOf(state, agent).String(), ""
	}
	switch {
	case it.Step != "" && it.Unplaced && state.Live():
		return explainPlace(state, it)
	case it.Step == core.StepTurn && it.Turn.Delegated && state.Live():
		return "waits for the operator's answer", "ralph delegate list"
	case it.Step == core.StepTurn && it.Turn.Delegated:
		return "its request to the operator stands, and the next run uses any answer", resumeCommand(state)
	case it.Step == core.StepTurn && !state.Live():
		where := map[core.Venue]string{core.Pane: "in its pane", core.Fleet: "in the fleet"}
		return "its turn went on " + where[it.Turn.Venue()] + "; the next build picks it up", resumeCommand(state)
	case state.AwaitsReviewer(it):
		return "passed its checks and waits for its review", resumeCommand(state)
	case it.Mark == core.Open && it.Failed && it.Failure == nil && it.Work != nil:
		return "its attempts are used up, but its work now passes the checks", "ralph approve " + it.ID
	case it.Mark == core.Open && it.Failed && it.Failure == nil:
		return "its attempts are used up", "ralph task retry " + it.ID
	case it.Mark != core.Open || it.Failure == nil:
		return "", ""
	case it.Failed:
		return DescribeFailure(it.Failure), "ralph task retry " + it.ID
	}
	return "last attempt: " + DescribeFailure(it.Failure), ""
}

func explainGate(it *core.Item, blocker core.Blocker) (reason, next string) {
	reason, next = "waits for you to start it", "ralph turn send "+it.ID+" TEXT"
	switch {
	case it.Approval == core.Due && len(it.Findings) > 0:
		reason, next = "passed its checks, but the guard holds it; see: ralph diff "+it.ID+"\n"+strings.Join(it.Findings, "\n"), "ralph approve "+it.ID
	case blocker == core.ByApproval:
		reason, next = "passed its checks and waits for your approval; see: ralph diff "+it.ID, "ralph approve "+it.ID
	case it.Worked:
		reason, next = "its work waits for your approval; see: ralph diff "+it.ID, "ralph approve "+it.ID
	case it.Message != "" && blocker == core.ByManual:
		reason = "your message waits for its next turn"
	case it.Failure != nil:
		reason = "last attempt: " + DescribeFailure(it.Failure)
	case blocker == core.ByMode:
		reason, next = "nothing starts by itself in interactive mode", "ralph run mode auto"
	}
	if it.Worked && it.Failure != nil {
		reason, next = "its work does not pass: "+DescribeFailure(it.Failure), "ralph turn send "+it.ID+" TEXT"
	}
	return reason, next
}

func resumeCommand(state *core.State) string { return cmp.Or(flagsOf(state).Command, "ralph build") }

// DescribeFailure is a failure in a few lines.
func DescribeFailure(f *core.Failure) string {
	summary := f.Summary
	if f.Preexisting {
		summary += "; it already failed before this task"
	}
	lines := strings.Split(strings.TrimSpace(text.Tail(text.Clean(f.Output), 1200)), "\n")
	return strings.TrimSpace(text.Clean(summary) + "\n" + strings.Join(lines[max(0, len(lines)-8):], "\n"))
}

// DescribeOmission says what was left out of some work, and where it is.
func DescribeOmission(o core.Omission) string {
	what := map[core.OmissionKind]string{
		core.OmittedLink: "links to your checkout", core.OmittedNested: "a repository of its own", core.OmittedSubmodule: "a submodule",
		core.OmittedBranch: "on a branch that the agent left",
	}
	paths, place := slices.Concat(o.Paths, make([]string, o.Count-len(o.Paths))), o.Ref
	if o.Worker != "" {
		place += " on the worker " + o.Worker
	}
	return fmt.Sprintf("%s (%s): left out, and kept as %s", text.Files(paths), cmp.Or(what[o.Kind], "ignored by git"), place)
}
