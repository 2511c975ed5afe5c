package show

import (
	"fmt"
	"slices"
	"strings"

	"ralph/internal/app"
	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// listAtMost keeps the end of a long run on one screen.
const listAtMost = 20

// Summary ends a build with what a tired person wants to know: what landed, what
// did not and why, what it cost, and what to type next. It returns its sum in
// words, and the tasks that are not done.
func Summary(out *render.Stream, report app.Report) (summary string, stuck []status.TaskStatus) {
	st := report.Status
	var landed []status.TaskStatus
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
	}{{strings.TrimSuffix("Landed on "+st.Branch, " on "), landed}, {"Not done", stuck}} {
		if len(list.tasks) > 0 {
			out.Printf("\n%s\n", out.Paint(render.Bold, list.title))
			render.Tasks(out, list.tasks[:min(len(list.tasks), listAtMost)])
		}
		if more := len(list.tasks) - listAtMost; more > 0 {
			out.Printf("  and %d more; see: ralph status\n", more)
		}
	}

	summary = fmt.Sprintf("%s. This run: %s.", describeCounts(st.Counts), Effort(report))
	if report.Turns == 0 && len(landed) == 0 {
		summary = describeCounts(st.Counts) + "."
	}
	if len(report.Flaky) > 0 {
		summary += "\nThese checks are flaky, having both failed and passed on the same files: " +
			text.Clean(strings.Join(report.Flaky, "; "))
	}
	if st.PullRequest != "" {
		summary += "\nPull request: " + st.PullRequest
	}
	out.Printf("\n")
	out.Hang("", summary)
	if waiting := status.DescribeWaiting(st.Waiting()); waiting != "" {
		out.Hang("", waiting)
	}
	if next := nextCommand(report, stuck); next != "" {
		out.Hang("Next: ", next)
	} else if out.Terminal && st.PullRequest == "" {
		out.Hang("Next: ", status.GoalCommand)
	}
	return summary, stuck
}

// Effort is the turns, time and money that a run took.
func Effort(report app.Report) string {
	return text.Count(report.Turns, "turn") + " in " + tookAndSpent(report.Took, report.Usage) +
		ofWhichReview(report.Reviews.Cost)
}

func ofWhichReview(cost *float64) string {
	if cost == nil {
		return ""
	}
	return ", of which " + render.Money(cost) + " for review"
}

func nextCommand(report app.Report, stuck []status.TaskStatus) string {
	switch {
	case len(stuck) == 0:
		return ""
	case report.Status.Next() == status.ReviewCommand && report.Status.Format != "prompt" &&
		(report.Stop == nil || report.Stop.Cause == core.BrokenBase || !report.Status.Buildable()):
		return status.ReviewCommand
	case stuck[0].Next == "", report.Stop != nil && report.Stop.Cause != core.BrokenBase,
		stuck[0].State == core.Failed && report.Status.Format == "prompt":
		return report.Status.Resume
	}
	return stuck[0].Next
}

// Standing is how far a plan has come, and at what cost.
func Standing(s status.Status) string {
	cost := work.Usage{Cost: s.Cost, Estimate: s.Estimate, Partial: s.Partial}
	return render.Commas(describeCounts(s.Counts), render.Cost(cost)) +
		ofWhichReview(s.Reviews)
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

// List prints lines under a heading.
func List(out *render.Stream, heading string, lines []string) {
	out.Printf("\n%s\n", out.Paint(render.Bold, text.Clean(heading)))
	for _, line := range lines {
		out.Hang("  ", text.Line(line, 0))
	}
}
