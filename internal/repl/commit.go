package repl

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/render"
	"ralph/internal/secret"
	"ralph/internal/status"
	"ralph/internal/text"
)

var commitChoices = []choice{
	{"yes", "commit; nothing is pushed"},
	{"no", "do not commit"},
	{"edit", "change the message in $EDITOR first"},
}

// commit commits what the user has applied, with their message or the agent's.
func (t *tasks) commit(ctx context.Context, message string) error {
	defer t.proposals.remind()
	c, secrets, err := applied(t.project)
	if err != nil {
		return err
	}
	if secrets != nil {
		t.ui.say(render.Yellow, "Left out, for what looks like a secret: %s", text.Clean(text.List(secrets)))
	}
	if len(c.files) == 0 {
		t.ui.say(render.Plain, "There is nothing to commit. /commit takes only the files of proposals that you applied.")
		return nil
	}
	if err := t.ui.show("To commit: "+c.size(), c, render.Patch); err != nil {
		return err
	}
	if message == "" {
		reply, err := t.turns.run(ctx, committer, "Write the commit message for the changes that I applied.")
		if err != nil {
			return err
		}
		message = reply.Text
	}
	for {
		if message = strings.TrimSpace(text.Clean(message)); message == "" {
			return errors.New("the message is empty, so nothing was committed; give one: /commit MESSAGE")
		}
		t.ui.out.HangStyled("Message: ", render.Dim, render.Bold, message)
		switch answer, err := t.ui.ask(ctx, "Commit with this message?", commitChoices...); answer {
		case "yes":
			return t.commitShown(c, message)
		case "edit":
			edited, err := t.ui.editText(t.project.Repo.Checkout, "COMMIT_EDITMSG", message)
			if t.ui.complain(err); err == nil {
				message = edited
			}
		default:
			t.ui.say(render.Dim, "Nothing was committed.")
			return err
		}
	}
}

func (t *tasks) commitShown(c change, message string) error {
	now, _, err := applied(t.project)
	if err != nil {
		return err
	}
	if moved, err := t.project.Repo.Changes(c.to, now.to); err != nil {
		return err
	} else if len(moved) > 0 {
		return errors.New("your files have changed since that diff, so nothing was committed; /commit shows them again")
	}
	var commit string
	err = t.ui.console.lend(func(*os.File) (err error) { // signing may ask for a passphrase
		commit, err = t.project.Checkout.CommitFiles(message, c.paths())
		return err
	})
	if err != nil {
		return err
	}
	subject, _, _ := strings.Cut(message, "\n")
	return t.ui.decided("Committed %s: %s", render.Short(commit), subject)
}

// applied is the uncommitted change to the files of the proposals that the user
// applied. It leaves out, and names, those that would add a secret.
func applied(p *status.Reader) (c change, secrets []string, err error) {
	entries, err := p.UndoStack().Applied()
	if err != nil {
		return c, nil, err
	}
	taken := map[string]bool{}
	for _, e := range entries {
		paths, err := p.Checkout.StillUncommitted(e.Before, e.After)
		if err != nil {
			return c, nil, err
		}
		for _, path := range paths {
			taken[path] = true
		}
	}
	last, now, err := lastAndNow(p)
	if err != nil {
		return c, nil, err
	}
	changes, err := p.Repo.Changes(last, now)
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return !taken[c.Path] })
	held, heldErr := secret.Among(p.Repo, last, changes)
	for _, c := range held {
		delete(taken, c.Path)
	}
	work, filterErr := p.Repo.Filter(last, now, func(path string) bool { return taken[path] })
	if err := errors.Join(err, heldErr, filterErr); err != nil {
		return c, nil, err
	}
	c, err = changeOf(p.Repo, last, work)
	return c, secret.Names(held), err
}
