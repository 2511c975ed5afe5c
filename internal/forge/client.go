package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	c.ID, c.Key, c.Body = fmt.Sprint(c.Kind, "-", c.number), keyOf(c.raw, c.Author, me), Visible(c.raw)
	c.File = withoutInvisible(c.File)
	return c
}

func replyKey(to Comment) string { return "reply-" + to.ID }

func (c *client) PutComment(ctx context.Context, number int, key, body string) (Comment, error) {
	body, err := withKey(key, body)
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
		marked, _ := withKey(replyKey(to), body) // this key is never empty
		if err := c.replyOnLine(ctx, number, to, marked); !errors.Is(err, ErrRefused) && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	if to.URL != "" {
		body = "In reply to " + to.URL + "\n\n" + body
	}
	marked, _ := withKey(replyKey(to), body)
	_, err = c.createComment(ctx, number, marked)
	return err
}

func (c *client) PullRequest(ctx context.Context, number int) (PullRequest, error) {
	me, err := c.Me(ctx)
	if err != nil {
		return PullRequest{}, err
	}
	pr, err := c.pullRequest(ctx, number)
	return c.read(pr, me), err
}

func (c *client) read(pr PullRequest, me string) PullRequest {
	title, draft := cutDraft(pr.Title)
	pr.Title, pr.Draft = withoutInvisible(title), pr.Draft || draft
	pr.Key, pr.Body = keyOf(pr.raw, pr.Author, me), Visible(pr.raw)
	if strings.EqualFold(pr.Head.Repo, c.repo) {
		pr.Head.Repo = ""
	}
	return pr
}

func (h Head) is(other Head) bool {
	return strings.EqualFold(h.Repo, other.Repo) && h.Branch == other.Branch
}

func (c *client) FindPullRequest(ctx context.Context, head Head, base string) (PullRequest, error) {
	pr, err := c.find(ctx, head, base)
	if err == nil && pr.Number == 0 {
		err = failure(ErrNotFound, "%s has no pull request for %s", c.repo, head.Branch)
	}
	return pr, err
}

// find returns number 0 if there is none.
func (c *client) find(ctx context.Context, head Head, base string) (found PullRequest, err error) {
	me, err := c.Me(ctx)
	if err != nil {
		return found, err
	}
	head.Repo = cmp.Or(head.Repo, c.repo)
	all, err := c.pullRequests(ctx, head, base)
	for _, pr := range all {
		if pr.Head.is(head) && (pr.Open && !found.Open || pr.Open == found.Open && pr.Number > found.Number) {
			found = pr
		}
	}
	return c.read(found, me), err
}

func (c *client) PutPullRequest(ctx context.Context, p Proposal) (pr PullRequest, err error) {
	if p.Body, err = withKey(p.Key, p.Body); err != nil {
		return pr, err
	}
	p.Title, p.Head.Repo = inertTitle(p.Title), cmp.Or(p.Head.Repo, c.repo)
	done, err := c.startWriting(ctx)
	if err != nil {
		return pr, err
	}
	defer done()
	switch pr, err = c.find(ctx, p.Head, p.Base); {
	case err != nil, pr.Open && pr.Key == "", !pr.Open && pr.Key == p.Key:
		return pr, err
	case !pr.Open:
		pr, err = c.createPullRequest(ctx, p)
	case pr.Title == withoutInvisible(p.Title) && pr.raw == p.Body && pr.Draft == p.Draft:
		return pr, nil
	default:
		pr, err = c.updatePullRequest(ctx, pr, p)
	}
	return c.read(pr, pr.Author), err
}

// qualified names a head as both forges do when they open a pull request.
func (h Head) qualified() string {
	owner, _, _ := strings.Cut(h.Repo, "/")
	return owner + ":" + h.Branch
}
