package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"ralph/internal/app"
	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

func (a *invocation) runErrands(ctx context.Context, title, name string, flags project.Flags, errands []app.FileTask) (app.Report, error) {
	run, err := app.OnFiles(a.project.Project, name, flags, errands...)
	if err != nil {
		return app.Report{}, err
	}
	return a.execute(ctx, run, title)
}

// lastWords is a lone errand's final text, or else each one's under its id.
func lastWords(report app.Report) string {
	var all []string
	for _, task := range report.Status.Tasks {
		if len(report.Status.Tasks) == 1 {
			return report.Last[task.ID].Text
		}
		all = append(all, strings.TrimSpace(task.ID+": "+report.Last[task.ID].Text))
	}
	return strings.Join(all, "\n\n")
}

// concludeErrands ends a run of errands: what is not done and why, the cost and
// the next command. Afterwards is what went wrong with using their results.
func (a *invocation) concludeErrands(report app.Report, result string, afterwards error, next ...string) error {
	out, tasks := a.progressStream(), report.Status.Tasks
	code, problem := a.verdict(report)
	stuck := slices.DeleteFunc(slices.Clone(tasks), func(t status.TaskStatus) bool { return t.State == core.Done })
	if len(stuck) > 0 {
		out.Printf("\n%s\n", out.Paint(render.Bold, "Not done"))
		render.Tasks(out, stuck)
		next = []string{report.Status.Resume}
	}
	out.Printf("\n%s.", render.Commas(text.Count(report.Turns, "turn")+" in "+render.Took(report.Took), render.Spent(report.Usage)))
	a.sayNext(next...)

	if afterwards != nil {
		code, problem = cmp.Or(code, exitFailed), strings.TrimSpace(problem+"\n"+afterwards.Error())
	}
	if a.headless {
		h := headless{OK: code == exitOK, Session: &report.ID, Result: result, Cost: report.Usage.Cost}
		if len(tasks) == 1 {
			if h.Session = new(report.Last[tasks[0].ID].Session); *h.Session == "" {
				h.Session = nil
			}
		}
		if !h.OK {
			h.Error = new(strings.TrimSpace(problem + "\n" + firstReason(stuck)))
		}
		a.answer(h)
	}
	switch {
	case code == exitOK:
		return nil
	case report.Stop == nil && afterwards == nil:
		return exitError{code: code} // the list has said it
	}
	return exitError{code, errors.New(problem)}
}
