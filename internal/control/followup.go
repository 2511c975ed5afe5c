package control

import (
	"context"
	"fmt"

	"ralph/internal/app"
	"ralph/internal/plan"
	"ralph/internal/project"
	"ralph/internal/work"
)

// followUp makes a new task of words about one that is done.
func followUp(ctx context.Context, c Control, t *work.Task, words string) (Told, error) {
	about := fmt.Sprintf("This follows up %s (%s), which is done.", t.ID, t.Title)
	if t.Commit() != "" {
		about = fmt.Sprintf("This follows up %s (%s), which landed as %.7s.", t.ID, t.Title, t.Commit())
	}
	body := words + "\n\n" + about
	switch {
	case c.OfForge():
		return followUpIssue(c, t, words, body)
	case c.Kind() == project.FilesKind:
		return Told{}, fmt.Errorf("%s (%s) is done, and takes no more words; to change what it wrote, edit that",
			t.ID, t.Title)
	case c.IsJob():
		return followUpJob(c, body)
	}
	draft := plan.Draft{Title: project.Title(words), Body: body, Needs: []string{t.ID}, Verify: t.Verify}
	if t.Gate != "" { // a person wanted to see this work before it landed
		draft.Gate = string(work.ApprovalGate)
	}
	id, err := addAsFormatAllows(ctx, c, draft)
	if err != nil {
		return Told{}, err
	}
	message, err := c.confirm(id, "is added to "+c.Path+" as a follow-up to "+t.ID+", which is done.")
	return Told{id, FollowedUp, message}, err
}

// followUpJob starts another job, with the settings of this one.
func followUpJob(c Control, words string) (Told, error) {
	state, err := c.Load(c.Scope)
	if err != nil {
		return Told{}, err
	}
	id, err := app.StartJob(c.Project, words, project.FlagsOf(state).Config)
	message := fmt.Sprintf("%s is done, so %s has started as a follow-up. Watch it: ralph logs %[2]s -f", c.Path, id)
	return Told{id, FollowedUp, message}, err
}

// addAsFormatAllows leaves out the settings that another tool's plan has no place for.
func addAsFormatAllows(ctx context.Context, c Control, draft plan.Draft) (id string, err error) {
	bare := plan.Draft{Title: draft.Title, Body: draft.Body}
	ordered := bare
	ordered.Needs = draft.Needs
	for _, way := range []plan.Draft{draft, ordered, bare} {
		if id, err = c.Add(ctx, way); err == nil || id != "" {
			break
		}
	}
	return id, err
}
