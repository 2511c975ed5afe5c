package forge

import (
	"cmp"
	"context"
	"strings"

	"ralph/internal/forge/markdown"
)

func (c *client) PullRequest(ctx context.Context, number int) (PullRequest, error) {
	me, err := c.Me(ctx)
	if err != nil {
		return PullRequest{}, err
	}
	pr, err := c.pullRequest(ctx, number)
	if err != nil {
		return pr, err
	}
	return c.confirmed(ctx, pr, me)
}

// confirmed asks again for a pull request that is closed and not merged. Gitea looks up the two one after the
// other, so that is its answer to a request that crosses the merge.
func (c *client) confirmed(ctx context.Context, pr PullRequest, me string) (_ PullRequest, err error) {
	if pr.Number != 0 && !pr.Open && !pr.Merged {
		pr, err = c.pullRequest(ctx, pr.Number)
	}
	return c.read(pr, me), err
}

func (c *client) read(pr PullRequest, me string) PullRequest {
	title, draft := markdown.CutDraft(pr.Title)
	pr.Title = markdown.WithoutInvisible(title)
	pr.Draft = pr.Draft || draft
	pr.Key = keyOf(pr.raw, pr.Author, me)
	pr.Body = markdown.Visible(pr.raw)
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
	if err != nil {
		return found, err
	}
	for _, pr := range all {
		better := pr.Open && !found.Open || pr.Open == found.Open && pr.Number > found.Number
		if pr.Head.is(head) && better {
			found = pr
		}
	}
	return c.confirmed(ctx, found, me)
}

func (c *client) PutPullRequest(ctx context.Context, p Proposal) (pr PullRequest, err error) {
	if p.Body, err = markdown.WithKey(p.Key, p.Body); err != nil {
		return pr, err
	}
	p.Title = markdown.InertTitle(p.Title)
	p.Head.Repo = cmp.Or(p.Head.Repo, c.repo)
	done, err := c.startWriting(ctx)
	if err != nil {
		return pr, err
	}
	defer done()
	if pr, err = c.find(ctx, p.Head, p.Base); err != nil {
		return pr, err
	}
	switch {
	case pr.Open && pr.Key == "": // a person has opened it
		return pr, nil
	case !pr.Open && pr.Key == p.Key: // this very one has been closed or merged
		return pr, nil
	case !pr.Open:
		pr, err = c.createPullRequest(ctx, p)
	case pr.Title == markdown.WithoutInvisible(p.Title) && pr.raw == p.Body && pr.Draft == p.Draft:
		return pr, nil
	default:
		pr, err = c.updatePullRequest(ctx, pr, p)
	}
	if err != nil {
		return pr, err
	}
	return c.confirmed(ctx, pr, pr.Author)
}

// qualified names a head as both forges do when they open a pull request.
func (h Head) qualified() string {
	owner, _, _ := strings.Cut(h.Repo, "/")
	return owner + ":" + h.Branch
}
