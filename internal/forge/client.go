package forge

import (
	"context"
	"errors"
	"time"
)

// A service is what differs between forges. It passes text through as it is.
type service interface {
	Check(ctx context.Context, uses Uses) error
	Protected(ctx context.Context, branch string) (bool, error)
	Results(ctx context.Context, commit string) ([]Result, error)

	user(ctx context.Context) (string, error)
	repository(ctx context.Context) (Repository, error)
	canWrite(ctx context.Context, user string) (bool, error)
	log(ctx context.Context, r Result) (string, error)
	issueService
	postService
}

type issueService interface {
	// issue and changedSince find pull requests too.
	issue(ctx context.Context, number int) (Issue, error)
	changedSince(ctx context.Context, since time.Time) ([]Issue, error)
	labelled(ctx context.Context, label string) ([]Issue, error)
	blockedBy(ctx context.Context, number int) ([]Blocker, error)
	events(ctx context.Context, number int) ([]event, error)
	// textEdits reports whether it knows them all.
	textEdits(ctx context.Context, i Issue) (edits []Edit, complete bool, err error)
}

type postService interface {
	comments(ctx context.Context, number int) ([]Comment, error)
	reviews(ctx context.Context, number int) ([]Comment, error)
	addEditors(ctx context.Context, number int, all []Comment) error
	createComment(ctx context.Context, number int, body string) (Comment, error)
	editComment(ctx context.Context, id int64, body string) (Comment, error)
	// replyOnLine fails with ErrRefused or ErrNotFound if the thread can take no reply.
	replyOnLine(ctx context.Context, number int, to Comment, body string) error

	// pullRequests returns at least a branch's open pull request, or else its latest.
	pullRequests(ctx context.Context, head Head, base string) ([]PullRequest, error)
	pullRequest(ctx context.Context, number int) (PullRequest, error)
	createPullRequest(ctx context.Context, p Proposal) (PullRequest, error)
	updatePullRequest(ctx context.Context, pr PullRequest, p Proposal) (PullRequest, error)
}

// A client is the Forge, for any service.
type client struct {
	service
	conn    *connection
	in      func(repo string) service
	repo    string
	writing chan struct{} // holds a value from a look until its write
	states  blockerStates
}

func newClient(c *connection, in func(string) service, repo string) *client {
	return &client{service: in(repo), conn: c, in: in, repo: repo, writing: make(chan struct{}, 1)}
}

func (c *client) In(repo string) Forge { return newClient(c.conn, c.in, repo) }

func (c *client) Pause(poll time.Duration) time.Duration { return c.conn.pause(poll) }

func (c *client) Me(ctx context.Context) (string, error) {
	if login := c.conn.login.Load(); login != nil {
		return *login, nil
	}
	login, err := c.user(ctx)
	if err == nil {
		c.conn.login.Store(&login)
	}
	return login, err
}

func (c *client) Repository(ctx context.Context) (Repository, error) {
	r, err := c.repository(ctx)
	if errors.Is(err, ErrNotFound) {
		err = failure(ErrNotFound, "%s has no repository %s that the token may see. Check forge.repo, or else: %s",
			c.conn.host, c.repo, c.conn.wayOut)
	}
	return r, err
}

func (c *client) Check(ctx context.Context, uses Uses) error {
	if _, err := c.Me(ctx); err != nil {
		return err
	}
	if _, err := c.Repository(ctx); err != nil {
		return err
	}
	return c.service.Check(ctx, uses)
}

func (c *client) CanWrite(ctx context.Context, user string) (bool, error) {
	if user == "" { // a deleted account
		return false, nil
	}
	can, err := c.canWrite(ctx, user)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return can, err
}

func (c *client) startWriting(ctx context.Context) (done func(), err error) {
	select {
	case c.writing <- struct{}{}:
		return func() { <-c.writing }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
