package pulls

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/core"
	"ralph/internal/forge"
	"ralph/internal/forge/markdown"
	"ralph/internal/git"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// replySize bounds an agent's words in one reply.
const replySize = 2 << 10

// reply answers each comment of a review whose task is over, and calls a person to any other task that needs one.
func (l *look) reply(ctx context.Context) error {
	for i := range l.pull.Tasks {
		t := &l.pull.Tasks[i]
		known := l.state.Tasks[t.ID]
		if known == nil || t.Replied || t.Cause.IsAsked() {
			continue
		}
		var err error
		pushed := l.site.contains(l.theirs, known.Commit())
		switch {
		case t.Cause == project.FromReview && l.site.knowsWriters && (pushed || gaveUp(l.state, known)):
			err = l.answerReview(ctx, t, known)
		case rests(l.state, known) && !known.Asks() && l.state.Mode == core.Auto:
			task := status.OfTask(l.state, known)
			err = l.callPerson(ctx, "help-"+t.ID, fmt.Sprintf("ralph needs a person for this: %s.\n\n%s",
				markdown.Inert(t.Title, 300), explained(task)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var replyLine = text.Regexp(`(?im)^[\s*` + "`" + `-]*` + project.ReplyMark + `(\d+)[*]*:[*]* *(.+?)` + "`?$")

// repliesOf splits an agent's last words into those for single comments, by their numbers from 1, and the rest.
func repliesOf(turn *work.Turn) (byComment map[string]string, rest string) {
	if turn == nil {
		return nil, ""
	}
	words := turn.Text
	if turn.Workspace != "" { // that folder means nothing to a reviewer
		words = strings.ReplaceAll(words, turn.Workspace+"/", "")
	}
	byComment = map[string]string{}
	for _, match := range replyLine().FindAllStringSubmatch(words, -1) {
		byComment[match[1]] = match[2]
	}
	return byComment, cmp.Or(turn.AlreadyDone, strings.TrimSpace(replyLine().ReplaceAllString(words, "")))
}

// outcomeOf is what starts each reply to a review.
func outcomeOf(repo *git.Repo, state *core.State, t *work.Task) (string, error) {
	if t.Commit() == "" {
		task := status.OfTask(state, t)
		task.Next = ""
		return "ralph could not do this, and pushed nothing for it. Another comment starts another try.\n\n" +
			explained(task), nil
	}
	commit, err := repo.ReadBlob(t.Commit())
	if strings.Contains(string(commit), "\nRalph-Task: "+t.ID+"\n") { // or it changed nothing, and that is the old tip
		return "ralph pushed " + t.Commit() + " for this review.", err
	}
	return "ralph made no change for this.", err
}

func (l *look) answerReview(ctx context.Context, t *project.PullTask, known *work.Task) error {
	all, err := l.site.forge.ReviewComments(ctx, l.pull.Number)
	if err != nil {
		return err
	}
	outcome, err := outcomeOf(l.site.env.Repo, l.state, known)
	if err != nil {
		return err
	}
	landed := known.Commit() != ""
	byComment, rest := repliesOf(known.Turn)
	for n, id := range t.Comments {
		at := slices.IndexFunc(all, func(c forge.Comment) bool { return c.ID == id })
		if at < 0 || all[at].Answered {
			continue
		}
		body := outcome + "\n\n"
		if landed { // or its words would tell of changes that are not there
			body += markdown.Inert(cmp.Or(byComment[strconv.Itoa(n+1)], rest), replySize)
		}
		if err := l.site.forge.Reply(ctx, l.pull.Number, all[at], body); err != nil {
			return err
		}
	}
	t.Replied = true
	if !landed {
		t.Mark = work.Skipped
	}
	return nil
}
