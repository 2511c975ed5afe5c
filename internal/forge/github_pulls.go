package forge

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"ralph/internal/forge/markdown"
)

type githubPull struct {
	Number             int
	Node               string `json:"node_id"`
	URL                string `json:"html_url"`
	User               githubUser
	Title, Body, State string
	Draft              bool
	MergedAt           time.Time `json:"merged_at"`
	Head, Base         struct {
		Ref, SHA string
		Repo     githubRepository
	}
}

func (p githubPull) pullRequest() PullRequest {
	return PullRequest{
		Number: p.Number, URL: p.URL, Author: p.User.Login, Title: p.Title, Draft: p.Draft,
		Open: p.State == "open", Merged: !p.MergedAt.IsZero(),
		Head: Head{p.Head.Repo.Name, p.Head.Ref}, Commit: p.Head.SHA, Base: p.Base.Ref,
		node: p.Node, raw: p.Body, draftFlag: p.Draft,
	}
}

func (g github) pullRequests(ctx context.Context, head Head, _ string) ([]PullRequest, error) {
	query := "state=all&head=" + url.QueryEscape(head.qualified())
	all, err := list[githubPull](ctx, g.connection, g.at("/pulls"), query, "")
	return convert(all, githubPull.pullRequest), err
}

func (g github) pullRequest(ctx context.Context, number int) (PullRequest, error) {
	p, err := get[githubPull](ctx, g.connection, g.at("/pulls/%d", number))
	return p.pullRequest(), err
}

// lacksDrafts recognises a private repository on a plan without them. The title then says it.
func lacksDrafts(err error) bool {
	return errors.Is(err, ErrRefused) && strings.Contains(strings.ToLower(err.Error()), "draft")
}

func (g github) createPullRequest(ctx context.Context, p Proposal) (PullRequest, error) {
	fields := map[string]any{
		"head": p.Head.qualified(), "base": p.Base, "title": p.Title, "body": p.Body, "draft": p.Draft,
	}
	pull, err := call[githubPull](ctx, g.connection, http.MethodPost, g.at("/pulls"), fields)
	if p.Draft && lacksDrafts(err) {
		fields["title"], fields["draft"] = markdown.DraftPrefix+p.Title, false
		pull, err = call[githubPull](ctx, g.connection, http.MethodPost, g.at("/pulls"), fields)
	}
	return pull.pullRequest(), err
}

const (
	draftMutation = `mutation Draft($id: ID!) {
	convertPullRequestToDraft(input: {pullRequestId: $id}) { clientMutationId } }`
	readyMutation = `mutation Ready($id: ID!) {
	markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }`
)

// updatePullRequest makes a draft first and ends one last, so that reviewers are called to the final text.
func (g github) updatePullRequest(ctx context.Context, pr PullRequest, p Proposal) (PullRequest, error) {
	id := map[string]any{"id": pr.node}
	if p.Draft && !pr.draftFlag {
		if err := g.graphQL(ctx, draftMutation, id, new(any)); lacksDrafts(err) {
			p.Title = markdown.DraftPrefix + p.Title
		} else if err != nil {
			return pr, err
		}
	}
	fields := map[string]string{"title": p.Title, "body": p.Body}
	pull, err := call[githubPull](ctx, g.connection, http.MethodPatch, g.at("/pulls/%d", pr.Number), fields)
	if err == nil && pull.Draft && !p.Draft {
		err = g.graphQL(ctx, readyMutation, id, new(any))
		pull.Draft = false
	}
	return pull.pullRequest(), err
}
