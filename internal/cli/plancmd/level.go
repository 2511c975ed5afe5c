package plancmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/cli/launch"
	"ralph/internal/cli/show"
	"ralph/internal/git"
	"ralph/internal/planning"
	"ralph/internal/project"
	"ralph/internal/prompt"
	"ralph/internal/publish"
	"ralph/internal/render"
	"ralph/internal/secret"
	"ralph/internal/talk"
	"ralph/internal/text"
	"ralph/internal/work"
)

// levelRun is one run of a level of the hierarchy.
type levelRun struct {
	inv     *command.Invocation
	request planning.Request
	prompt  string
	flags   project.Flags
	commit  bool
}

// converse has the user and the agent write the level together. Nobody is left
// to send faults back to afterwards, so they are warnings.
func (l levelRun) converse() error {
	part := l.request.Parts[0]
	files := os.DirFS(l.inv.Project.Repo.Checkout)
	instructions, err := prompt.Instructions(l.inv.Project.Repo.Checkout, l.prompt)
	if err != nil {
		return err
	}
	conversation, err := talk.New(l.inv.Project.Project, l.flags.Config, "")
	if err != nil {
		return err
	}
	var c prompt.Context
	part.Brief(&c)
	watch := planning.Watch(files, planning.Dir)
	title := "Planning " + l.request.What
	failure := holdConversation(l.inv, conversation, title, part.Target, l.request.Level, c.Then(instructions))

	changed := watch()
	kept := slices.DeleteFunc(slices.Clone(changed), func(file string) bool { return !part.Keeps(file) })
	faults := part.Faults(files, kept)
	for _, fault := range faults {
		l.inv.Warn(fault)
	}
	err = l.deliver(changed)
	if faults != nil || failure != nil && len(changed) == 0 {
		l.inv.SayNext(l.flags.Command)
	} else {
		l.inv.SayNext(l.request.Next(planning.Read(files))...)
	}
	return cmp.Or(err, failure)
}

func (l levelRun) runUnattended(ctx context.Context) error {
	if err := app.RefuseIgnored(l.inv.Project.Project, l.request.Parts[0].Sample()); err != nil {
		return err
	}
	var tasks []app.FileTask
	for _, part := range l.request.Parts {
		tasks = append(tasks, app.FileTask{
			ID: part.ID, Title: part.Title, Kind: work.PlanKind, Prompt: l.prompt,
			Brief: part.Brief, MayNotChange: part.Revises, Keeps: part.Keeps, Faults: part.Faults,
		})
	}
	run, err := app.OnFiles(l.inv.Project.Project, l.request.What, l.flags, tasks...)
	if err != nil {
		return err
	}
	report, err := launch.Execute(ctx, l.inv, run, "Planning "+l.request.What, launch.Look{})
	if err != nil {
		return err
	}
	err = l.deliver(report.Changed)
	next := l.request.Next(planning.Read(os.DirFS(l.inv.Project.Repo.Checkout)))
	return launch.ConcludeOnFiles(l.inv, report, launch.LastWords(report), err, next...)
}

// deliver says what was written, and commits it if the user asked for that.
func (l levelRun) deliver(changed []string) (err error) {
	out := l.inv.Progress()
	if len(changed) == 0 {
		out.Printf("\nNo changes in the planning files.\n")
		return nil
	}
	heading := "Written, and not committed"
	if l.commit {
		var commit string
		if commit, err = commitFiles(l.inv, "ralph plan: Write "+l.request.What, changed); commit != "" {
			heading = "Committed as " + render.Short(commit)
		}
	}
	show.List(out, heading, changed)
	return err
}

func commitFiles(inv *command.Invocation, subject string, files []string) (commit string, err error) {
	err = refuseSecrets(inv.Project.Repo, files)
	if err == nil {
		commit, err = inv.Project.Checkout.CommitFiles(subject, files)
	}
	if err != nil {
		return "", exit.With(exit.Failed, fmt.Errorf("the files are saved, but could not be committed: %w", err))
	}
	return commit, nil
}

// refuseSecrets stands in for the guard, which does not see these commits. A later push would take them along.
func refuseSecrets(repo *git.Repo, files []string) error {
	var found []string
	for _, file := range files {
		old, _ := repo.ReadFile("HEAD", file) // either may be absent
		now, _ := os.ReadFile(filepath.Join(repo.Checkout, file))
		name := secret.Hide(file)
		if old == nil && name != file || len(secret.Added(file, string(old), string(now))) > 0 {
			found = append(found, name)
		}
	}
	if found == nil {
		return nil
	}
	return fmt.Errorf("%w in %s. Take it out, then commit", publish.ErrSecret, text.Files(found))
}
