package forge

import (
	"context"
	"slices"
	"strings"
	"time"

	"ralph/internal/forge/markdown"
)

// Has reports whether an issue has a label, in any case.
func (i Issue) Has(label string) bool {
	return slices.ContainsFunc(i.Labels, func(l string) bool { return strings.EqualFold(l, label) })
}

func (i Issue) visible() Issue {
	i.Title, i.Body = markdown.WithoutInvisible(i.Title), markdown.Visible(i.Body)
	return i
}

func (c *client) Issues(ctx context.Context, label string) ([]Issue, error) {
	all, err := c.labelled(ctx, label)
	if err != nil {
		return nil, err
	}
	// Gitea ignores a label that it does not know, and lists every issue.
	all = slices.DeleteFunc(all, func(i Issue) bool { return i.pullRequest || !i.Has(label) })
	slices.SortFunc(all, func(a, b Issue) int { return a.Number - b.Number })
	all = convert(slices.CompactFunc(all, func(a, b Issue) bool { return a.Number == b.Number }), Issue.visible)
	return all, c.addBlockers(ctx, all)
}

func (c *client) Issue(ctx context.Context, number int) (Issue, error) {
	issue, err := c.readIssue(ctx, number)
	if err != nil {
		return issue, err
	}
	one := []Issue{issue}
	err = c.addBlockers(ctx, one)
	return one[0], err
}

func (c *client) Changed(ctx context.Context, since time.Time) (map[int]time.Time, error) {
	all, err := c.changedSince(ctx, since)
	times := map[int]time.Time{}
	for _, issue := range all {
		times[issue.Number] = issue.Updated
	}
	return times, err
}

func (c *client) readIssue(ctx context.Context, number int) (Issue, error) {
	issue, err := c.issue(ctx, number)
	if err == nil && issue.pullRequest {
		err = failure(ErrNotFound, "#%d of %s is a pull request, not an issue", number, c.repo)
	}
	return issue.visible(), err
}

// An event is the adding of a label, a reopening, or else a change of title.
type event struct {
	label   string
	reopens bool
	Edit
}

func (c *client) Labelling(ctx context.Context, number int, label string) (l Labelling, err error) {
	if l.Issue, err = c.readIssue(ctx, number); err != nil {
		return l, err
	}
	events, err := c.events(ctx, number)
	if err != nil {
		return l, err
	}
	for _, e := range events {
		switch {
		case e.reopens:
			l.Reopened = &e.Edit
		case e.label == "":
			l.Edits = append(l.Edits, e.Edit)
		case strings.EqualFold(e.label, label):
			l = Labelling{Issue: l.Issue, By: e.By, At: e.At}
		}
	}
	if l.At.IsZero() || !l.Issue.Has(label) {
		return Labelling{}, failure(ErrNotFound, "nobody has labelled #%d of %s with %s", number, c.repo, label)
	}
	edits, complete, err := c.textEdits(ctx, l.Issue)
	l.Edits = append(l.Edits, slices.DeleteFunc(edits, func(e Edit) bool { return e.At.Before(l.At) })...)
	if !complete && l.Issue.Updated.After(l.At) {
		l.Edits = append(l.Edits, Edit{By: l.Issue.Author, At: l.Issue.Updated, Assumed: true})
	}
	slices.SortStableFunc(l.Edits, func(a, b Edit) int { return a.At.Compare(b.At) })
	return l, err
}
