package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/engine"
	"ralph/internal/planning"
	"ralph/internal/prompt"
	"ralph/internal/text"
	"ralph/internal/view"
)

// levelRun is one run of a level of the hierarchy.
type levelRun struct {
	*app
	job    planning.Job
	prompt string
	flags  engine.Flags
	commit bool
}

// converse has the user and the agent write the level together. Nobody is left
// to send faults back to afterwards, so they are warnings.
func (l levelRun) converse() error {
	part, files := l.job.Parts[0], filesOf(l.project)
	instructions, err := prompt.Instructions(l.project.Repo.Checkout, l.prompt)
	if err != nil {
		return err
	}
	talk, err := l.project.Talk(l.flags.Config)
	if err != nil {
		return err
	}
	var c prompt.Context
	part.Brief(&c)
	watch := planning.Watch(files, planning.Dir)
	failure := l.hold(talk, "Planning "+l.job.What, part.Target, l.job.Level, c.Then(instructions))

	changed := watch()
	faults := part.Faults(files, slices.DeleteFunc(slices.Clone(changed), func(file string) bool { return !part.Keeps(file) }))
	for _, fault := range faults {
		l.warn(fault)
	}
	err = l.deliver(changed)
	if faults != nil || failure != nil && len(changed) == 0 {
		l.sayNext(l.flags.Command)
	} else {
		l.sayNext(l.job.Next(planning.Read(files))...)
	}
	return cmp.Or(err, failure)
}

func (l levelRun) runUnattended(ctx context.Context) error {
	if err := l.project.RefuseIgnored(l.job.Parts[0].Sample()); err != nil {
		return err
	}
	var errands []engine.Errand
	for _, part := range l.job.Parts {
		errands = append(errands, engine.Errand{
			ID: part.ID, Title: part.Title, Kind: "plan", Prompt: l.prompt,
			Brief: part.Brief, MayNotChange: part.Revises, Keeps: part.Keeps, Judge: part.Faults,
		})
	}
	report, err := l.runErrands(ctx, "Planning "+l.job.What, l.job.What, l.flags, errands)
	if err != nil {
		return err
	}
	err = l.deliver(report.Changed)
	next := l.job.Next(planning.Read(filesOf(l.project)))
	return l.concludeErrands(report, lastWords(report), err, next...)
}

// deliver says what was written, and commits it if the user asked for that.
func (l levelRun) deliver(changed []string) (err error) {
	out := l.progressStream()
	if len(changed) == 0 {
		out.Printf("\nNo changes in the planning files.\n")
		return nil
	}
	heading := "Written, and not committed"
	if l.commit {
		var commit string
		if commit, err = l.commitFiles("ralph plan: Write "+l.job.What, changed); commit != "" {
			heading = "Committed as " + view.Short(commit)
		}
	}
	printList(out, heading, changed)
	return err
}

func (a *app) commitFiles(subject string, files []string) (string, error) {
	commit, err := a.project.Repo.CommitFiles(subject, files)
	if err != nil {
		return "", exitError{exitFailed, fmt.Errorf("the files are saved, but could not be committed: %w", err)}
	}
	return commit, nil
}

func printList(out *view.Stream, heading string, lines []string) {
	out.Printf("\n%s\n", out.Paint(view.Bold, text.Clean(heading)))
	for _, line := range lines {
		out.Hang("  ", text.Line(line, 0))
	}
}

func (a *app) warn(warning string) { a.err.Hang("ralph: warning: ", text.Clean(warning)) }

// sayNext names the next command, and any others that would do. They are never
// folded, so that they can be copied.
func (a *app) sayNext(commands ...string) {
	a.progressStream().Printf("\nNext: %s\n", text.Clean(strings.Join(commands, "\n  or: ")))
}

func (a *app) runErrands(ctx context.Context, title, name string, flags engine.Flags, errands []engine.Errand) (engine.Report, error) {
	run, err := a.project.Errands(name, flags, errands...)
	if err != nil {
		return engine.Report{}, err
	}
	return a.execute(ctx, run, title)
}

// lastWords is a lone errand's final text, or else each one's under its id.
func lastWords(report engine.Report) string {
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
func (a *app) concludeErrands(report engine.Report, result string, afterwards error, next ...string) error {
	out, tasks := a.progressStream(), report.Status.Tasks
	code, problem := a.verdict(report)
	stuck := slices.DeleteFunc(slices.Clone(tasks), func(t engine.TaskStatus) bool { return t.State == core.Status(core.Done) })
	if len(stuck) > 0 {
		out.Printf("\n%s\n", out.Paint(view.Bold, "Not done"))
		view.Tasks(out, stuck)
		next = []string{report.Status.Resume}
	}
	out.Printf("\n%s.", view.Commas(text.Count(report.Turns, "turn")+" in "+view.Took(report.Took), view.Spent(report.Usage)))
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
