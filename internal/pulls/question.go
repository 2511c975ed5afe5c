package pulls

import (
	"context"
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/forge"
	"ralph/internal/project"
	"ralph/internal/text"
	"ralph/internal/work"
)

// asking returns the tasks whose questions belong on the issue, or else those for the pull request.
func (l *look) asking(onIssue bool) (tasks []*work.Task) {
	for _, id := range l.state.Order {
		ofIssue := slices.ContainsFunc(l.pull.Tasks, func(t project.PullTask) bool {
			return t.ID == id && t.Cause.IsAsked()
		})
		if t := l.state.Tasks[id]; t.Asks() && rests(l.state, t) && ofIssue == onIssue {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// ask posts agents' questions, and hands back the answers.
func (l *look) ask(ctx context.Context) error {
	if err := l.askAt(ctx, l.pull.Issue.Number, l.asking(true)); err != nil {
		return err
	}
	return l.askAt(ctx, l.pull.Number, l.asking(false))
}

// askAt puts one question at a time, so that it is plain which one a reply is to.
func (l *look) askAt(ctx context.Context, number int, tasks []*work.Task) error {
	if number == 0 || len(tasks) == 0 || !l.site.orders {
		return nil
	}
	all, err := l.site.forge.Comments(ctx, number)
	if err != nil {
		return err
	}
	key := func(t *work.Task) string { return "question-" + t.QuestionID() }
	for _, t := range tasks {
		if at := slices.IndexFunc(all, func(c forge.Comment) bool { return c.Key == key(t) }); at >= 0 {
			return l.takeAnswer(ctx, t, all[at+1:])
		}
	}
	t := tasks[0]
	_, err = l.site.forge.PutComment(ctx, number, key(t), "ralph's agent has a question about: "+
		forge.Inert(t.Title, 300)+"\n\n> "+strings.ReplaceAll(forge.Inert(t.Hold().Reason, commentSize), "\n", "\n> ")+
		"\n\nThe next comment here by someone with write access is taken as the answer.")
	return err
}

func (l *look) takeAnswer(ctx context.Context, t *work.Task, later []forge.Comment) error {
	var answers []string
	for _, c := range later {
		if trusted, err := l.writers.wrote(ctx, c); err != nil {
			return err
		} else if trusted {
			answers = append(answers, text.Head(c.Body, commentSize))
			if !l.taken(c.ID) {
				l.pull.Answers = append(l.pull.Answers, c.ID)
			}
		}
	}
	// Saved first, so that no crash makes a review of an answer. The question's id keeps it from counting twice.
	if err := l.save(); err != nil || answers == nil {
		return err
	}
	seen := core.Seen{Question: t.QuestionID()}
	l.hand(ctx, core.Retry{On: core.On{Task: t.ID}, Seen: seen, Message: strings.Join(answers, "\n\n")})
	return nil
}

// retryIfLabelled gives new attempts to the tasks that were given up on before an issue's latest label.
func (l *look) retryIfLabelled(ctx context.Context) error {
	owed := false
	for _, id := range l.state.Order {
		if l.pull.Issue.Retry && l.gaveUp(l.state.Tasks[id]) && !l.hand(ctx, core.Retry{On: core.On{Task: id}}) {
			owed = true
		}
	}
	l.pull.Issue.Retry = owed
	return nil
}
