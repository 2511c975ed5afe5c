package forge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/forge/markdown"
)

func (c *client) Comments(ctx context.Context, number int) ([]Comment, error) {
	all, err := c.readComments(ctx, number, false)
	if err != nil {
		return nil, err
	}
	return all, c.addEditors(ctx, number, all)
}

func (c *client) ReviewComments(ctx context.Context, number int) ([]Comment, error) {
	all, err := c.readComments(ctx, number, true)
	if err != nil {
		return nil, err
	}
	return all, c.addEditors(ctx, number, all)
}

func (c *client) readComments(ctx context.Context, number int, withReviews bool) ([]Comment, error) {
	me, err := c.Me(ctx)
	if err != nil {
		return nil, err
	}
	all, err := c.comments(ctx, number)
	if err == nil && withReviews {
		var more []Comment
		more, err = c.reviews(ctx, number)
		all = append(all, more...)
	}
	if err != nil {
		return nil, err
	}
	keys := map[string]bool{}
	for i := range all {
		all[i] = all[i].readBy(me)
		keys[all[i].Key] = true
	}
	for i := range all {
		all[i].Answered = keys[replyKey(all[i])]
	}
	slices.SortStableFunc(all, func(a, b Comment) int { return a.Created.Compare(b.Created) })
	return all, nil
}

func (c Comment) readBy(me string) Comment {
	c.ID = fmt.Sprint(c.Kind, "-", c.number)
	c.Key = keyOf(c.raw, c.Author, me)
	c.Body = markdown.Visible(c.raw)
	c.File = markdown.WithoutInvisible(c.File)
	return c
}

// keyOf finds a key only in our own user's post, as anyone can type one.
func keyOf(body, author, me string) string {
	if author == "" || !strings.EqualFold(author, me) {
		return ""
	}
	return markdown.KeyIn(body)
}

func replyKey(to Comment) string { return "reply-" + to.ID }

func (c *client) PutComment(ctx context.Context, number int, key, body string) (Comment, error) {
	body, err := markdown.WithKey(key, body)
	if err != nil {
		return Comment{}, err
	}
	done, err := c.startWriting(ctx)
	if err != nil {
		return Comment{}, err
	}
	defer done()
	all, err := c.readComments(ctx, number, false)
	if err != nil {
		return Comment{}, err
	}
	var put Comment
	switch i := slices.IndexFunc(all, func(c Comment) bool { return c.Key == key }); {
	case i < 0:
		put, err = c.createComment(ctx, number, body)
	case all[i].raw == body:
		return all[i], nil
	default:
		put, err = c.editComment(ctx, all[i].number, body)
	}
	return put.readBy(put.Author), err
}

func (c *client) Reply(ctx context.Context, number int, to Comment, body string) error {
	done, err := c.startWriting(ctx)
	if err != nil {
		return err
	}
	defer done()
	all, err := c.readComments(ctx, number, true)
	if err != nil || slices.ContainsFunc(all, func(c Comment) bool { return c.Key == replyKey(to) }) {
		return err
	}
	if to.Kind == OnLine {
		marked, _ := markdown.WithKey(replyKey(to), body) // this key is never empty
		if err := c.replyOnLine(ctx, number, to, marked); !errors.Is(err, ErrRefused) && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	if to.URL != "" {
		body = "In reply to " + to.URL + "\n\n" + body
	}
	marked, _ := markdown.WithKey(replyKey(to), body)
	_, err = c.createComment(ctx, number, marked)
	return err
}
