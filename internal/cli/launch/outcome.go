package launch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/cli/show"
	"ralph/internal/core"
	"ralph/internal/publish"
	"ralph/internal/remote"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// outcome is a run's exit code and, unless that is 0, the cause.
type outcome struct {
	code    int
	problem string
}

func outcomeOf(report app.Report, signals *exit.Signals) (o outcome) {
	switch report.Result {
	case core.Waiting:
		o = outcome{exit.Waiting, "work is left that waits for a person"}
	case core.Unsuccessful:
		o = outcome{exit.Failed, text.Count(report.Status.Counts.Failed, "task") + " failed"}
	case core.OverLimit:
		o = outcome{exit.Limit, "stopped after " + text.Count(report.Turns, "turn") + ", the limit of --max-iterations"}
	}
	if stop := report.Stop; stop != nil && (o.code != exit.OK || signals.Caught()) {
		o.problem = stop.Reason
		if stop.Cause == core.Fault && report.Turns == 0 && len(report.Landed) == 0 {
			o.code = exit.Usage // no agent was started
		}
	}
	if report.Push != nil {
		o.problem = strings.TrimSpace(o.problem + "\n" + describeFailedPush(report.Status, report.Push))
		if o.code != exit.Limit {
			o.code = exit.Failed
		}
	}
	o.code = signals.Code(o.code)
	return o
}

func describeFailedPush(st status.Status, err error) string {
	wayOut := "To try again: " + st.Resume
	switch {
	case errors.Is(err, publish.ErrRefused):
		wayOut = "To push them on a branch of their own:\n" +
			text.Quote("git", "branch", "NAME", st.Branch) + " && " + st.Resume + " --branch NAME"
	case errors.Is(err, remote.ErrUnpushed):
		wayOut = "Then push that branch too."
	case !strings.HasPrefix(st.Resume, "ralph build"):
		wayOut = "Push that branch yourself once the cause is mended."
	}
	if st.Branch == "" { // each issue has its own
		return fmt.Sprintf("%v\nAll work is kept. To try again: %s", err, st.Resume)
	}
	return fmt.Sprintf("%v\nThe commits are safe on %s. %s", err, st.Branch, wayOut)
}

// answer completes and prints a headless command's object. Reason is that of the task at fault.
func (o outcome) answer(inv *command.Invocation, answer command.Answer, reason string) {
	if !inv.Headless {
		return
	}
	answer.OK = o.code == exit.OK
	if !answer.OK {
		answer.Error = new(strings.TrimSpace(o.problem + "\n" + reason))
	}
	inv.Answer(answer)
}

// err is what the command returns. Said means that the list of tasks has given the cause.
func (o outcome) err(said bool) error {
	switch {
	case o.code == exit.OK:
		return nil
	case said:
		return exit.Silently(o.code)
	}
	return exit.With(o.code, errors.New(o.problem))
}

func firstReason(stuck []status.TaskStatus) string {
	if len(stuck) == 0 || stuck[0].Next == "" {
		return ""
	}
	return stuck[0].ID + ": " + stuck[0].Reason
}

// LastWords is a lone file task's final text, or else each one's under its id.
func LastWords(report app.Report) string {
	tasks := report.Status.Tasks
	if len(tasks) == 1 {
		return report.Last[tasks[0].ID].Text
	}
	var all []string
	for _, task := range tasks {
		all = append(all, strings.TrimSpace(task.ID+": "+report.Last[task.ID].Text))
	}
	return strings.Join(all, "\n\n")
}

// ConcludeOnFiles ends a run from app.OnFiles: what is not done and why, the cost
// and the next command. After is what went wrong with using its results.
func ConcludeOnFiles(inv *command.Invocation, report app.Report, result string, after error, next ...string) error {
	out := inv.Progress()
	tasks := report.Status.Tasks
	stuck := slices.DeleteFunc(slices.Clone(tasks), func(t status.TaskStatus) bool { return t.State == core.Done })
	if len(stuck) > 0 {
		out.Printf("\n%s\n", out.Paint(render.Bold, "Not done"))
		render.Tasks(out, stuck)
		next = []string{report.Status.Resume}
		if stuck[0].Question != nil { // it would only ask again
			next = []string{stuck[0].Next}
		}
	}
	out.Printf("\n%s.", show.Effort(report))
	inv.SayNext(next...)

	o := outcomeOf(report, &inv.Signals)
	if after != nil {
		o = outcome{cmp.Or(o.code, exit.Failed), strings.TrimSpace(o.problem + "\n" + after.Error())}
	}
	session := &report.ID
	if len(tasks) == 1 {
		session = new(report.Last[tasks[0].ID].Session)
		if *session == "" {
			session = nil
		}
	}
	o.answer(inv, command.Answer{Session: session, Result: result, Cost: report.Usage.Cost}, firstReason(stuck))
	return o.err(report.Stop == nil && after == nil)
}
