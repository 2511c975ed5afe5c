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
	heading := "Landed"
	if st.Branch != "" {
		heading += " on " + st.Branch
	}
	listTasks(out, heading, landed)
	listTasks(out, "Not done", stuck)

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
	if len(stuck) > 0 {
		out.Printf("Next: %s\n", text.Clean(nextCommand(report, stuck[0])))
	} else if out.Terminal && st.PullRequest == "" {
		out.Printf("Next: %s\n", status.GoalCommand)
	}
	return summary, stuck
}

func listTasks(out *render.Stream, heading string, tasks []status.TaskStatus) {
	if len(tasks) == 0 {
		return
	}
	out.Printf("\n%s\n", out.Paint(render.Bold, heading))
	render.Tasks(out, tasks[:min(len(tasks), listAtMost)])
	if more := len(tasks) - listAtMost; more > 0 {
		out.Printf("  and %d more; see: ralph status\n", more)
	}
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

// nextCommand is what to type after a run that has left tasks undone, given the first of them.
func nextCommand(report app.Report, stuck status.TaskStatus) string {
	st := report.Status
	isLoop := st.Format == status.LoopFormat
	// After such a stop, the same command gets further with no help from a person.
	cutShort := report.Stop != nil && report.Stop.Cause != core.BrokenBase
	switch {
	case cutShort && (st.Buildable() || report.Stop.Cause == core.Fault):
		return st.Resume
	case st.Next() == status.ReviewCommand && !isLoop:
		return status.ReviewCommand
	case cutShort, stuck.Next == "", isLoop && stuck.State == core.Failed:
		return st.Resume
	}
	return stuck.Next
}

// Standing is how far a plan has come, and at what cost.
func Standing(s status.Status) string {
	cost := work.Usage{Cost: s.Cost, Estimate: s.Estimate, Partial: s.Partial}
	return render.Commas(describeCounts(s.Counts), render.Cost(cost)) + ofWhichReview(s.Reviews)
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
