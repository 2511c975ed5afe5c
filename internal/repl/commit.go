package repl

import (
	"context"
	"errors"
	"os"
	"strings"

	"ralph/internal/render"
	"ralph/internal/text"
)

var commitChoices = []choice{
	{"yes", "commit; nothing is pushed"},
	{"no", "do not commit"},
	{"edit", "change the message in $EDITOR first"},
}

// commit commits the user's uncommitted changes, with their message or the agent's.
func (t *tasks) commit(ctx context.Context, message string) error {
	defer t.proposals.remind()
	c, err := uncommitted(t.project)
	if err != nil {
		return err
	}
	if len(c.files) == 0 {
		t.ui.say(render.Plain, "There is nothing to commit.")
		return nil
	}
	if err := t.ui.show("To commit: "+c.size(), c, render.Patch); err != nil {
		return err
	}
	if message == "" {
		reply, err := t.turns.run(ctx, committer, "Write the commit message for my uncommitted changes.")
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
	now, err := uncommitted(t.project)
	if err != nil {
		return err
	}
	if now.patch != c.patch {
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
