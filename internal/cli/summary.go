package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/app"
	"ralph/internal/core"
	"ralph/internal/publish"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// listAtMost keeps the end of a long run on one screen.
const listAtMost = 20

// conclude ends a build with what a tired person wants to know: what landed,
// what did not and why, what it cost, and what to type next.
func (a *invocation) conclude(report app.Report) error {
	out, st := a.progressStream(), report.Status
	code, problem := a.verdict(report)

	var landed, stuck []status.TaskStatus
	for _, task := range st.Tasks {
		if slices.Contains(report.Landed, task.ID) {
			landed = append(landed, task)
		} else if task.State != core.Done && task.State != core.Skipped {
			stuck = append(stuck, task)
		}
	}
	// What needs the person comes first, and what merely waits on that comes last.
	slices.SortStableFunc(stuck, func(x, y status.TaskStatus) int { return min(1, len(y.Next)) - min(1, len(x.Next)) })
	for _, list := range []struct {
		title string
		tasks []status.TaskStatus
	}{{"Landed on " + st.Branch, landed}, {"Not done", stuck}} {
		if len(list.tasks) > 0 {
			out.Printf("\n%s\n", out.Paint(render.Bold, list.title))
			render.Tasks(out, list.tasks[:min(len(list.tasks), listAtMost)])
		}
		if more := len(list.tasks) - listAtMost; more > 0 {
			out.Printf("  and %d more; see: ralph status\n", more)
		}
	}

	summary := fmt.Sprintf("%s. This run: %s.", describeCounts(st.Counts),
		render.Commas(text.Count(report.Turns, "turn")+" in "+render.Took(report.Took), render.Spent(report.Usage)))
	if report.Turns == 0 && len(landed) == 0 {
		summary = describeCounts(st.Counts) + "."
	}
	if len(report.Flaky) > 0 {
		summary += "\nThese checks are flaky, having both failed and passed on the same files: " + text.Clean(strings.Join(report.Flaky, "; "))
	}
	if report.PullRequest != "" {
		summary += "\nPull request: " + report.PullRequest
	}
	out.Printf("\n")
	out.Hang("", summary)
	if next := nextCommand(report, stuck); next != "" {
		out.Hang("Next: ", next)
	}

	if a.headless {
		h := headless{OK: code == exitOK, Session: &report.ID, Result: summary, Cost: report.Usage.Cost, Counts: &st.Counts, Tasks: st.Tasks}
		if !h.OK {
			h.Error = new(strings.TrimSpace(problem + "\n" + firstReason(stuck)))
		}
		a.answer(h)
	}
	if code == exitOK {
		return nil
	}
	if code == exitWaiting && report.Push == nil || report.Stop == nil && report.Push == nil && code != exitLimit {
		return exitError{code: code} // the list has said it
	}
	return exitError{code, fmt.Errorf("%s", problem)}
}

// verdict returns a run's exit code and, unless that is 0, the cause.
func (a *invocation) verdict(report app.Report) (code int, problem string) {
	switch report.Result {
	case core.Waiting:
		code, problem = exitWaiting, "work is left that waits for a person"
	case core.Unsuccessful:
		code, problem = exitFailed, text.Count(report.Status.Counts.Failed, "task")+" failed"
	case core.OverLimit:
		code, problem = exitLimit, fmt.Sprintf("stopped after %s, the limit of --max-iterations", text.Count(report.Turns, "turn"))
	}
	if stop := report.Stop; stop != nil && (code != exitOK || a.signals.exitCode(0) != 0) {
		problem = stop.Reason
		if stop.Cause == core.Fault && report.Turns == 0 && len(report.Landed) == 0 {
			code = exitUsage // no agent was started
		}
	}
	if report.Push != nil {
		wayOut := "To try again: " + report.Status.Resume
		if !strings.HasPrefix(report.Status.Resume, "ralph build") {
			wayOut = "Push that branch yourself once the cause is mended."
		}
		if errors.Is(report.Push, publish.ErrRefused) {
			wayOut = "To push them on a branch of their own:\n" + text.Quote("git", "branch", "NAME", report.Status.Branch) + " && " + report.Status.Resume + " --branch NAME"
		}
		problem = strings.TrimSpace(fmt.Sprintf("%s\n%v\nThe commits are safe on %s. %s", problem, report.Push, report.Status.Branch, wayOut))
		if code != exitLimit {
			code = exitFailed
		}
	}
	return a.signals.exitCode(code), problem
}

func firstReason(stuck []status.TaskStatus) string {
	if len(stuck) == 0 || stuck[0].Next == "" {
		return ""
	}
	return stuck[0].ID + ": " + stuck[0].Reason
}

func nextCommand(report app.Report, stuck []status.TaskStatus) string {
	switch {
	case len(stuck) == 0:
		return ""
	case stuck[0].Next == "" || report.Stop != nil && report.Stop.Cause != core.BrokenBase:
		return report.Status.Resume
	case stuck[0].State == core.Failed && report.Status.Format == "prompt":
		return report.Status.Resume
	case strings.HasPrefix(stuck[0].Next, "ralph task"):
		return stuck[0].Next + " && " + report.Status.Resume
	}
	return stuck[0].Next
}

func describeCounts(c status.Counts) string {
	parts := []string{fmt.Sprintf("%d of %s done", c.Done, text.Count(c.Total, "task"))}
	if c.Skipped > 0 {
		parts = append(parts, fmt.Sprintf("%d skipped", c.Skipped))
	}
	if c.Failed > 0 {
		parts = append(parts, fmt.Sprintf("%d failed", c.Failed))
	}
	return render.Commas(parts...)
}
