package pulls

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/forge"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// The bounds on what one turn is given, and on an agent's words in one reply.
const (
	mostComments = 50
	commentSize  = 4 << 10
	replySize    = 2 << 10
)

// gathering is the comments that no task has yet, and since when they have been the same.
type gathering struct {
	content string
	since   time.Time
	ignored map[string]bool // those of people with no write access, so that each is looked into once
}

// gather makes one task of the reviewers' new comments, once those have been quiet.
func (l *look) gather(ctx context.Context) error {
	if !l.site.orders {
		return nil
	}
	all, err := l.site.forge.ReviewComments(ctx, l.pull.Number)
	if err != nil {
		return err
	}
	orders, err := l.newOrders(ctx, all)
	if err != nil {
		return err
	}
	g, ids := &l.gathering, []string{}
	var entries []string
	for i, c := range orders {
		if i < mostComments {
			ids = append(ids, c.ID)
		}
		entries = append(entries, l.entry(i+1, c, all))
	}
	if content := strings.Join(entries, "\n\n"); content != g.content {
		g.content, g.since = content, time.Now()
	}
	if len(orders) == 0 || time.Since(g.since) < l.site.env.Config.Forge.Gather {
		l.soon = l.soon || len(orders) > 0
		return nil
	}
	g.content = "" // the next comments get their own wait, even if they say the same
	_, number, _ := strings.Cut(ids[0], "-")
	l.add(project.PullTask{
		Cause: project.FromReview, Title: "Address " + text.Count(len(ids), "review comment"),
		Body: strings.Join(entries[:len(ids)], "\n\n"), Comments: ids,
	}, number)
	return nil
}

func (l *look) taken(id string) bool {
	return slices.Contains(l.pull.Answers, id) ||
		slices.ContainsFunc(l.pull.Tasks, func(t project.PullTask) bool { return slices.Contains(t.Comments, id) })
}

func (l *look) newOrders(ctx context.Context, all []forge.Comment) (orders []forge.Comment, err error) {
	g, asks := &l.gathering, len(l.asking(false)) > 0
	if g.ignored == nil {
		g.ignored = map[string]bool{}
	}
	for _, c := range all {
		mayAnswer := asks && c.Kind == forge.OnConversation
		if c.Answered || c.Resolved || c.Approves || mayAnswer || g.ignored[c.ID] || l.taken(c.ID) {
			continue
		}
		trusted, err := l.writers.wrote(ctx, c)
		if err != nil {
			return nil, err
		}
		if g.ignored[c.ID] = !trusted; trusted {
			orders = append(orders, c)
		}
	}
	return orders, nil
}

// entry is a comment for a prompt, after those of its thread that an earlier task has had.
func (l *look) entry(n int, c forge.Comment, all []forge.Comment) string {
	entry := fmt.Sprintf("Comment %d, by %s", n, c.Author)
	if c.File != "" {
		entry += ", on " + strings.TrimSuffix(fmt.Sprint(c.File, ":", c.Line), ":0")
	}
	entry += ":\n" + text.Head(c.Body, commentSize)
	for _, earlier := range all {
		if c.Thread != "" && earlier.Thread == c.Thread && earlier.Edited.IsZero() && l.taken(earlier.ID) {
			entry += "\n(Earlier in this thread, " + earlier.Author + " wrote: " + text.Line(earlier.Body, 500) + ")"
		}
	}
	return entry
}

// reply answers each comment of a review whose task is over, and calls a person to any other task that needs one.
func (l *look) reply(ctx context.Context) error {
	for i := range l.pull.Tasks {
		t := &l.pull.Tasks[i]
		known := l.state.Tasks[t.ID]
		if known == nil || t.Replied || t.Cause.IsAsked() {
			continue
		}
		var err error
		switch pushed := known.Commit() != "" && l.site.contains(l.theirs, known.Commit()); {
		case t.Cause == project.FromReview && l.site.orders && (pushed || l.gaveUp(known)):
			err = l.answerReview(ctx, t, known)
		case rests(l.state, known) && !known.Asks() && l.state.Mode == core.Auto:
			task := status.OfTask(l.state, known)
			err = l.callPerson(ctx, "help-"+t.ID, fmt.Sprintf("ralph needs a person for this: %s.\n\n%s",
				forge.Inert(t.Title, 300), explained(task)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gaveUp is false of a task that a fault of this machine has stopped, since the next run takes that up.
func (l *look) gaveUp(t *work.Task) bool {
	stop := l.state.Run.Stop
	return rests(l.state, t) && (t.Failed() || t.Hold() != nil && t.Hold().Cause == work.Incomplete) &&
		(stop == nil || stop.Cause != core.Fault)
}

// explained is why a task is stuck, and what to type where ralph runs.
func explained(t status.TaskStatus) string {
	reason, _, _ := strings.Cut(t.Reason, "\n"+status.EditHint)
	if t.Next != "" {
		reason = text.Head(reason, replySize) + "\nNext, where ralph runs: " + t.Next
	}
	return forge.InertCode(reason, 2*replySize)
}

var replyLine = text.Regexp(`(?im)^[\s*` + "`" + `-]*` + project.ReplyMark + `(\d+)[*]*:[*]* *(.+?)` + "`?$")

func (l *look) answerReview(ctx context.Context, t *project.PullTask, known *work.Task) error {
	all, err := l.site.forge.ReviewComments(ctx, l.pull.Number)
	if err != nil {
		return err
	}
	turn, outcome := cmp.Or(known.Turn, &work.Turn{}), "ralph made no change for this."
	words, byComment := strings.ReplaceAll(turn.Text, cmp.Or(turn.Workspace, "\x00")+"/", ""), map[string]string{}
	for _, match := range replyLine().FindAllStringSubmatch(words, -1) {
		byComment[match[1]] = match[2]
	}
	words = cmp.Or(turn.AlreadyDone, strings.TrimSpace(replyLine().ReplaceAllString(words, "")))
	if commit := known.Commit(); commit == "" {
		task := status.OfTask(l.state, known)
		task.Next, words, byComment = "", "", nil
		outcome = "ralph could not do this, and pushed nothing for it. Another comment starts another try.\n\n" +
			explained(task)
	} else if raw, err := l.site.env.Repo.ReadBlob(commit); err != nil {
		return err
	} else if strings.Contains(string(raw), "\nRalph-Task: "+t.ID+"\n") {
		outcome = "ralph pushed " + commit + " for this review."
	}
	for n, id := range t.Comments {
		at := slices.IndexFunc(all, func(c forge.Comment) bool { return c.ID == id })
		if at < 0 || all[at].Answered {
			continue
		}
		body := outcome + "\n\n" + forge.Inert(cmp.Or(byComment[strconv.Itoa(n+1)], words), replySize)
		if err := l.site.forge.Reply(ctx, l.pull.Number, all[at], body); err != nil {
			return err
		}
	}
	if t.Replied = true; known.Commit() == "" {
		t.Mark = work.Skipped
	}
	return nil
}
