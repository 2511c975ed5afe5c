package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"ralph/internal/forge/markdown"
)

func giteaComment(c *sdk.Comment) Comment {
	if c == nil {
		return Comment{}
	}
	return Comment{
		Kind: OnConversation, URL: c.HTMLURL, Author: author(c.Poster, c.OriginalAuthor), Created: c.Created,
		number: c.ID, raw: c.Body, updated: c.Updated,
	}
}

func (g gitea) comments(ctx context.Context, number int) ([]Comment, error) {
	// This list has no pages.
	all, err := value(g.sdk(ctx).ListIssueComments(g.owner, g.name, int64(number), sdk.ListIssueCommentOptions{}))
	return convert(all, giteaComment), err
}

func (g gitea) listReviews(ctx context.Context, number int) ([]*sdk.PullReview, error) {
	return pages(func(page sdk.ListOptions) ([]*sdk.PullReview, *sdk.Response, error) {
		return g.sdk(ctx).ListPullReviews(g.owner, g.name, int64(number), sdk.ListPullReviewsOptions{ListOptions: page})
	})
}

func (g gitea) reviews(ctx context.Context, number int) (all []Comment, err error) {
	reviews, err := g.listReviews(ctx, number)
	for _, r := range reviews {
		if r.State == sdk.ReviewStatePending {
			continue
		}
		// Gitea itself dismisses a review when its author writes the next, so that withdraws nothing.
		if r.Body != "" {
			all = append(all, Comment{
				Kind: OnReview, URL: r.HTMLURL, Author: login(r.Reviewer), Created: r.Submitted,
				Approves: r.State == sdk.ReviewStateApproved, number: r.ID, raw: r.Body, updated: r.Submitted,
			})
		}
		if r.CodeCommentsCount > 0 {
			lines, err := value(g.sdk(ctx).ListPullReviewComments(g.owner, g.name, int64(number), r.ID))
			if err != nil {
				return nil, err
			}
			all = append(all, giteaLineComments(lines)...)
		}
	}
	return all, err
}

// giteaLineComments takes those of one review. Only the first of a resolved thread says so.
func giteaLineComments(lines []*sdk.PullReviewComment) []Comment {
	slices.SortFunc(lines, func(a, b *sdk.PullReviewComment) int { return int(a.ID - b.ID) })
	resolved := map[string]bool{}
	return convert(lines, func(c *sdk.PullReviewComment) Comment {
		thread := fmt.Sprintf("%d:%d:%s", c.OldLineNum, c.LineNum, c.Path)
		resolved[thread] = resolved[thread] || c.Resolver != nil
		return Comment{
			Kind: OnLine, URL: c.HTMLURL, Author: login(c.Reviewer), Created: c.Created,
			File: c.Path, Line: int(cmp.Or(c.LineNum, c.OldLineNum)), Thread: thread, Resolved: resolved[thread],
			number: c.ID, raw: c.Body, updated: c.Updated,
		}
	})
}

func (g gitea) addEditors(ctx context.Context, number int, all []Comment) error {
	for i, c := range all {
		if !c.updated.After(c.Created) {
			continue
		}
		last, known := g.editors.get(c.version())
		if !known {
			edits, complete, err := g.history(ctx, number, c.number)
			switch {
			case err != nil:
				return err
			case len(edits) > 0:
				last = edits[len(edits)-1]
			case !complete:
				last.At = c.updated
			}
			g.editors.put(c.version(), last, 0)
		}
		all[i].Editor, all[i].Edited = last.By, last.At
	}
	return nil
}

func (g gitea) createComment(ctx context.Context, number int, body string) (Comment, error) {
	options := sdk.CreateIssueCommentOption{Body: body}
	c, err := value(g.sdk(ctx).CreateIssueComment(g.owner, g.name, int64(number), options))
	return giteaComment(c), err
}

func (g gitea) editComment(ctx context.Context, id int64, body string) (Comment, error) {
	c, err := value(g.sdk(ctx).EditIssueComment(g.owner, g.name, id, sdk.EditIssueCommentOption{Body: body}))
	return giteaComment(c), err
}

// replyOnLine writes a review of one comment on the same line, as Gitea 1.25 has no route for a reply.
func (g gitea) replyOnLine(ctx context.Context, number int, to Comment, body string) error {
	reviews, err := g.listReviews(ctx, number)
	if err != nil {
		return err
	}
	me := *g.login.Load() // Reply has asked
	if slices.ContainsFunc(reviews, func(r *sdk.PullReview) bool {
		return r.State == sdk.ReviewStatePending && login(r.Reviewer) == me
	}) {
		return failure(ErrRefused, "a reply would publish the review that %s is writing", me)
	}
	comment := sdk.CreatePullReviewComment{Body: body}
	if _, err := fmt.Sscanf(to.Thread, "%d:%d:", &comment.OldLineNum, &comment.NewLineNum); err != nil {
		return failure(ErrNotFound, "there is no thread %q", to.Thread)
	}
	comment.Path = strings.SplitN(to.Thread, ":", 3)[2]
	review := sdk.CreatePullReviewOptions{State: sdk.ReviewStateComment, Comments: []sdk.CreatePullReviewComment{comment}}
	_, err = value(g.sdk(ctx).CreatePullReview(g.owner, g.name, int64(number), review))
	return err
}

func giteaPull(p *sdk.PullRequest) PullRequest {
	if p == nil || p.Head == nil || p.Base == nil {
		return PullRequest{}
	}
	pr := PullRequest{
		Number: int(p.Index), URL: p.HTMLURL, Author: login(p.Poster), Title: p.Title, Draft: p.Draft,
		Open: p.State == sdk.StateOpen, Merged: p.HasMerged, Commit: p.Head.Sha, Base: p.Base.Ref, raw: p.Body,
		Head: Head{Branch: p.Head.Name}, // unlike the ref, this outlasts the branch
	}
	if p.Head.Repository != nil {
		pr.Head.Repo = p.Head.Repository.FullName
	}
	return pr
}

// pullRequests avoids the list of all, which has no filter for the head, and is slow.
func (g gitea) pullRequests(ctx context.Context, head Head, base string) ([]PullRequest, error) {
	state := sdk.StateAll
	if strings.EqualFold(head.Repo, g.repo()) {
		// This finds one of them, and not always the latest.
		one, err := value(g.sdk(ctx).GetPullRequestByBaseHead(g.owner, g.name, base, head.Branch))
		switch pr := giteaPull(one); {
		case errors.Is(err, ErrNotFound):
			state = sdk.StateOpen // a person may have changed the base
		case err != nil || pr.Open:
			return []PullRequest{pr}, err
		}
	}
	all, err := pages(func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
		options := sdk.ListPullRequestsOptions{ListOptions: page, State: state}
		return g.sdk(ctx).ListRepoPullRequests(g.owner, g.name, options)
	})
	return convert(all, giteaPull), err
}

func (g gitea) pullRequest(ctx context.Context, number int) (PullRequest, error) {
	p, err := value(g.sdk(ctx).GetPullRequest(g.owner, g.name, int64(number)))
	return giteaPull(p), err
}

func (p Proposal) giteaTitle() string {
	if p.Draft {
		return markdown.DraftPrefix + p.Title
	}
	return p.Title
}

func (g gitea) createPullRequest(ctx context.Context, p Proposal) (PullRequest, error) {
	options := sdk.CreatePullRequestOption{Head: p.Head.qualified(), Base: p.Base, Title: p.giteaTitle(), Body: p.Body}
	if strings.EqualFold(p.Head.Repo, g.repo()) {
		options.Head = p.Head.Branch
	}
	pull, err := value(g.sdk(ctx).CreatePullRequest(g.owner, g.name, options))
	return giteaPull(pull), err
}

func (g gitea) updatePullRequest(ctx context.Context, pr PullRequest, p Proposal) (PullRequest, error) {
	options := sdk.EditPullRequestOption{Title: p.giteaTitle(), Body: &p.Body}
	pull, err := value(g.sdk(ctx).EditPullRequest(g.owner, g.name, int64(pr.Number), options))
	return giteaPull(pull), err
}
