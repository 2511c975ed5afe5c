package launch

import (
	"cmp"
	"slices"
	"strings"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/cli/show"
	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
)

// LastWords is a lone file task's final text, or else each one's under its id.
func LastWords(report app.Report) string {
	var all []string
	for _, task := range report.Status.Tasks {
		if len(report.Status.Tasks) == 1 {
			return report.Last[task.ID].Text
		}
		all = append(all, strings.TrimSpace(task.ID+": "+report.Last[task.ID].Text))
	}
	return strings.Join(all, "\n\n")
}

// ConcludeOnFiles ends a run from app.OnFiles: what is not done and why, the cost
// and the next command. After is what went wrong with using its results.
func ConcludeOnFiles(inv *command.Invocation, report app.Report, result string, after error, next ...string) error {
	o, out, tasks := outcomeOf(report, &inv.Signals), inv.Progress(), report.Status.Tasks
	stuck := slices.DeleteFunc(slices.Clone(tasks), func(t status.TaskStatus) bool { return t.State == core.Done })
	if len(stuck) > 0 {
		out.Printf("\n%s\n", out.Paint(render.Bold, "Not done"))
		render.Tasks(out, stuck)
		next = []string{report.Status.Resume}
	}
	out.Printf("\n%s.", show.Effort(report))
	inv.SayNext(next...)

	if after != nil {
		o = outcome{cmp.Or(o.code, exit.Failed), strings.TrimSpace(o.problem + "\n" + after.Error())}
	}
	session := &report.ID
	if len(tasks) == 1 {
		if session = new(report.Last[tasks[0].ID].Session); *session == "" {
			session = nil
		}
	}
	o.answer(inv, command.Answer{Session: session, Result: result, Cost: report.Usage.Cost}, firstReason(stuck))
	return o.err(report.Stop == nil && after == nil)
}
