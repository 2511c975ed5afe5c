package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/fleet"
	"ralph/internal/project"
	"ralph/internal/schedule"
	"ralph/internal/text"
	"ralph/internal/work"
)

// EditHint starts the last line of a reason, if that names the task's workspace.
const EditHint = "You can edit its files in "

// RetryCommand gives a task new attempts.
func RetryCommand(id string) string { return "ralph task retry " + id }

func seeDiff(id string) string { return "; see: ralph diff " + id }

func resumeCommand(state *core.State) string {
	return cmp.Or(project.FlagsOf(state).Command, "ralph build")
}

// explain says why a task stands as it does, and what to type to move it on.
func explain(state *core.State, t *work.Task, standing core.Standing) (reason, next string) {
	retry, tell := RetryCommand(t.ID), "ralph tell "+t.ID
	switch standing.Cause {
	case core.Upstream:
		return cmp.Or(t.Waits, "needs "+strings.Join(state.Unmet(t), ", ")), ""
	case work.Question:
		return "the agent asks: " + t.Hold().Reason + lostBase(t), tell + " ANSWER"
	case work.Incomplete:
		reason = "the agent gave up"
		if t.Work != nil {
			reason += ", and its work is kept"
		}
		return reason + ": " + t.Hold().Reason, tell + " ADVICE"
	case work.InCheckout:
		return "passed its checks but cannot land: " + t.Hold().Reason, resumeCommand(state)
	case work.InSubmodule:
		reason = "its edits in the submodule " + t.Hold().Reason + " cannot land; " +
			"commit them in that repository, then retry it"
		if t.Work != nil {
			reason += ", or land the rest with: ralph approve " + t.ID
		}
		for _, o := range t.OmittedAs(work.OmittedSubmodule) {
			reason += "\n" + DescribeOmission(o)
		}
		return reason, retry
	case work.Operator:
		if state.Live() {
			return t.Hold().Reason, retry
		}
		return t.Hold().Reason, resumeCommand(state)
	case core.Attended:
		return "a person is in its workspace; it goes on when they leave", ""
	case core.Gated, core.HasFindings, core.HasDoubts, core.InteractiveMode:
		reason, next = explainGate(t, standing.Blocker)
		if t.Workspace != nil && t.Workspace.Shown {
			reason += "\n" + EditHint + t.Workspace.Path
		}
		return reason, next
	}
	if reason, next = explainWait(state, t); reason != "" {
		return reason, next
	}
	if reason = explainWaitForTask(core.Task{Task: t, State: state}, standing); reason != "" {
		return reason, ""
	}
	switch {
	case t.Mark != work.Open, t.Failure == nil && !t.Failed():
		return "", ""
	case t.Failure == nil && t.Work != nil:
		return "its attempts are used up, but its work now passes the checks", "ralph approve " + t.ID
	case t.Failure == nil:
		return "its attempts are used up", retry
	case t.Failed():
		return DescribeFailure(t.Failure), tell + " HINT"
	}
	return "last attempt: " + DescribeFailure(t.Failure), ""
}

// lostBase follows an agent's question, if it may be about files that have been put right since.
// Only a person can tell whether it still stands.
func lostBase(t *work.Task) string {
	if t.Early.SentBack == "" {
		return ""
	}
	const format = "\nIt began on work of %s that was then sent back. If that was the trouble: %s"
	return fmt.Sprintf(format, t.Early.SentBack, RetryCommand(t.ID))
}

// explainWaitForTask is for a task that waits for another which it does not need.
func explainWaitForTask(t core.Task, standing core.Standing) string {
	switch suspect := schedule.Suspect(t); {
	case t.Step != nil, standing.Status != core.Ready && standing.Status != core.Verifying:
	case t.Judging() && !t.WantsQueue() && core.Yields(t):
		return "waits for " + t.State.Leader + ", which is mending a conflict and lands first"
	case suspect != "":
		return "waits for " + suspect + ", since a step on top of its work could not be done"
	case t.Early.Failure != nil && len(t.Early.On) > 0:
		return "waits for " + t.Early.On[0].Task + ", since its turn on top of that work failed"
	}
	return ""
}

// explainWait is for a task that waits for an agent, a worker or the next run.
func explainWait(state *core.State, t *work.Task) (reason, next string) {
	if name, waits := state.PausedOn(t); waits && state.Live() {
		return PauseOf(state, name).String(), ""
	}
	inTurn := t.Doing() == work.StepTurn
	switch {
	case t.Step.Unplaced() && state.Live():
		return "waits, since " + fleet.Awaited(t.Step.Agent), fleet.Program + " worker"
	case inTurn && t.Step.Executor == agent.Operator && state.Live():
		return "waits for the operator's answer", "ralph delegate list"
	case inTurn && t.Step.Executor == agent.Operator:
		return "its request to the operator stands, and the next run uses any answer", resumeCommand(state)
	case inTurn && !state.Live():
		where := map[string]string{config.Tmux: " in its pane", config.Temporal: " in the fleet"}
		return "its turn went on" + where[t.Step.Executor] + "; the next build picks it up", resumeCommand(state)
	case state.AwaitsReader(t):
		return "passed its checks and waits for its review", resumeCommand(state)
	}
	return "", ""
}

func explainGate(t *work.Task, blocker core.Blocker) (reason, next string) {
	send, approve, see := "ralph turn send "+t.ID+" TEXT", "ralph approve "+t.ID, seeDiff(t.ID)
	switch {
	case t.Judging() && t.Failure != nil:
		return "its work does not pass: " + DescribeFailure(t.Failure), send
	case t.Approval() == work.Due && t.HeldForDoubts():
		return "passed its checks, but has doubts that no reviewer has cleared" + see + "\n" +
			strings.Join(t.Verdicts.Shown, "\n"), approve
	case t.Approval() == work.Due && len(t.Verdicts.Shown) > 0:
		return "passed its checks, but the guard holds it" + see + "\n" + strings.Join(t.Verdicts.Shown, "\n"), approve
	case blocker == core.ByApproval:
		return "passed its checks and waits for your approval" + see, approve
	case t.Judging():
		return "its work waits for your approval" + see, approve
	case t.Writing().Message != "" && blocker == core.ByManual:
		return "your message waits for its next turn", send
	case t.Failure != nil:
		return "last attempt: " + DescribeFailure(t.Failure), send
	case blocker == core.ByMode:
		return "nothing starts by itself in interactive mode", autoCommand
	}
	return "waits for you to start it", send
}

// DescribeFailure is a failure in a few lines.
func DescribeFailure(f *work.Failure) string {
	summary := f.Summary
	if f.Preexisting {
		summary += "; it already failed before this task"
	}
	if f.Race && !f.Conflict {
		summary += "; it passes without the work that has landed since it began"
	}
	if f.Carried {
		summary += "; it began on work that was then sent back, so this costs no attempt"
	}
	lines := strings.Split(strings.TrimSpace(text.Tail(text.Clean(f.Output), 1200)), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Trim(line, "-=_ \t") == "" })
	return strings.TrimSpace(text.Clean(summary) + "\n" + strings.Join(lines[max(0, len(lines)-8):], "\n"))
}

// DescribeOmission says what was left out of some work, and where it is.
func DescribeOmission(o work.Omission) string {
	what := map[work.OmissionKind]string{
		work.OmittedLink: "links to your checkout", work.OmittedNested: "a repository of its own",
		work.OmittedSubmodule: "a submodule", work.OmittedBranch: "on a branch that the agent left",
	}
	unnamed := make([]string, o.Count-len(o.Paths)) // Files counts these, and has no room to show them
	paths := slices.Concat(o.Paths, unnamed)
	place := o.Ref
	if o.Worker != "" {
		place += " on the worker " + o.Worker
	}
	return text.Files(paths) + " (" + cmp.Or(what[o.Kind], "ignored by git") + "): left out, and kept as " + place
}

// Shape says in a line how a plan's open tasks depend on each other, since that
// decides both how fast it goes and what one failure costs.
func Shape(state *core.State) string {
	waves := state.Waves()
	if len(waves) == 0 {
		return "no open tasks"
	}
	open := len(slices.Concat(waves...))
	widest := len(slices.MaxFunc(waves, func(a, b []*work.Task) int { return len(a) - len(b) }))
	switch tasks := text.Count(open, "task"); {
	case open == 1:
		return tasks
	case widest == 1:
		return tasks + " in one chain: one failure holds up the rest"
	case len(waves) == 1:
		return tasks + ", all independent"
	default:
		return fmt.Sprintf("%s, up to %d at once; the longest chain has %d", tasks, widest, len(waves))
	}
}
