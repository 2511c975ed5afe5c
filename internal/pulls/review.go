package pulls

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ralph/internal/forge"
	"ralph/internal/project"
	"ralph/internal/text"
)

// The bounds on what one turn is given.
const (
	mostComments = 50
	commentSize  = 4 << 10
)

// gathering is the comments that no task has yet, and since when they have been the same.
type gathering struct {
	content string
	since   time.Time
	ignored map[string]bool // those of people with no write access, so that each is looked into once
}

// gather makes one task of the reviewers' new comments, once those have been quiet.
func (l *look) gather(ctx context.Context) error {
	if !l.site.knowsWriters {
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
	var ids, entries []string
	for i, c := range orders {
		if i < mostComments {
			ids = append(ids, c.ID)
		}
		entries = append(entries, l.entry(i+1, c, all))
	}
	g := &l.gathering
	if content := strings.Join(entries, "\n\n"); content != g.content {
		g.content, g.since = content, time.Now()
	}
	if len(orders) == 0 {
		return nil
	}
	if time.Since(g.since) < l.site.env.Config.Forge.Gather {
		l.lookAgain = true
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
		if trusted {
			orders = append(orders, c)
		} else {
			g.ignored[c.ID] = true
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
