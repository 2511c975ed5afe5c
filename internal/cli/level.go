package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/app"
	"ralph/internal/planning"
	"ralph/internal/project"
	"ralph/internal/prompt"
	"ralph/internal/render"
	"ralph/internal/talk"
	"ralph/internal/text"
)

// levelRun is one run of a level of the hierarchy.
type levelRun struct {
	*invocation
	request planning.Request
	prompt  string
	flags   project.Flags
	commit  bool
}

// converse has the user and the agent write the level together. Nobody is left
// to send faults back to afterwards, so they are warnings.
func (l levelRun) converse() error {
	part, files := l.request.Parts[0], filesOf(l.project)
	instructions, err := prompt.Instructions(l.project.Repo.Checkout, l.prompt)
	if err != nil {
		return err
	}
	conversation, err := talk.New(l.project.Project, l.flags.Config, "")
	if err != nil {
		return err
	}
	var c prompt.Context
	part.Brief(&c)
	watch := planning.Watch(files, planning.Dir)
	failure := l.hold(conversation, "Planning "+l.request.What, part.Target, l.request.Level, c.Then(instructions))

	changed := watch()
	faults := part.Faults(files, slices.DeleteFunc(slices.Clone(changed), func(file string) bool { return !part.Keeps(file) }))
	for _, fault := range faults {
		l.warn(fault)
	}
	err = l.deliver(changed)
	if faults != nil || failure != nil && len(changed) == 0 {
		l.sayNext(l.flags.Command)
	} else {
		l.sayNext(l.request.Next(planning.Read(files))...)
	}
	return cmp.Or(err, failure)
}

func (l levelRun) runUnattended(ctx context.Context) error {
	if err := app.RefuseIgnored(l.project.Project, l.request.Parts[0].Sample()); err != nil {
		return err
	}
	var errands []app.FileTask
	for _, part := range l.request.Parts {
		errands = append(errands, app.FileTask{
			ID: part.ID, Title: part.Title, Kind: "plan", Prompt: l.prompt,
			Brief: part.Brief, MayNotChange: part.Revises, Keeps: part.Keeps, Faults: part.Faults,
		})
	}
	report, err := l.runErrands(ctx, "Planning "+l.request.What, l.request.What, l.flags, errands)
	if err != nil {
		return err
	}
	err = l.deliver(report.Changed)
	next := l.request.Next(planning.Read(filesOf(l.project)))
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
		if commit, err = l.commitFiles("ralph plan: Write "+l.request.What, changed); commit != "" {
			heading = "Committed as " + render.Short(commit)
		}
	}
	printList(out, heading, changed)
	return err
}

func (a *invocation) commitFiles(subject string, files []string) (string, error) {
	commit, err := a.project.Checkout.CommitFiles(subject, files)
	if err != nil {
		return "", exitError{exitFailed, fmt.Errorf("the files are saved, but could not be committed: %w", err)}
	}
	return commit, nil
}

func printList(out *render.Stream, heading string, lines []string) {
	out.Printf("\n%s\n", out.Paint(render.Bold, text.Clean(heading)))
	for _, line := range lines {
		out.Hang("  ", text.Line(line, 0))
	}
}

func (a *invocation) warn(warning string) { a.err.Hang("ralph: warning: ", text.Clean(warning)) }

// sayNext names the next command, and any others that would do. They are never
// folded, so that they can be copied.
func (a *invocation) sayNext(commands ...string) {
	a.progressStream().Printf("\nNext: %s\n", text.Clean(strings.Join(commands, "\n  or: ")))
}
