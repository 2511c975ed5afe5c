package forge

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"
)

type githubLabel struct{ Name string }

type githubIssue struct {
	Number             int
	Node               string `json:"node_id"`
	URL                string `json:"html_url"`
	RepositoryURL      string `json:"repository_url"`
	Title, Body, State string
	User               githubUser
	Labels             []githubLabel
	Updated            time.Time `json:"updated_at"`
	PullRequest        *struct{} `json:"pull_request"`
	Dependencies       struct {
		Count int `json:"total_blocked_by"`
	} `json:"issue_dependencies_summary"`
}

func (i githubIssue) issue() Issue {
	return Issue{
		Number: i.Number, URL: i.URL, Author: i.User.Login, Title: i.Title, Body: i.Body, Open: i.State == "open",
		Labels: convert(i.Labels, func(l githubLabel) string { return l.Name }), Updated: i.Updated,
		node: i.Node, dependencies: i.Dependencies.Count, pullRequest: i.PullRequest != nil,
	}
}

func (g github) issue(ctx context.Context, number int) (Issue, error) {
	i, err := get[githubIssue](ctx, g.connection, g.at("/issues/%d", number))
	if err == nil && i.Number != number {
		err = failure(ErrNotFound, "#%d has been moved out of %s", number, g.repo)
	}
	return i.issue(), err
}

func (g github) issues(ctx context.Context, query string) ([]Issue, error) {
	// With the oldest first, a new issue changes only the last page.
	all, err := list[githubIssue](ctx, g.connection, g.at("/issues"), query+"&direction=asc", "")
	return convert(all, githubIssue.issue), err
}

func (g github) labelled(ctx context.Context, label string) ([]Issue, error) {
	if strings.Contains(label, ",") { // it would be taken for two
		return g.issues(ctx, "state=open")
	}
	return g.issues(ctx, "state=open&labels="+url.QueryEscape(label))
}

func (g github) changedSince(ctx context.Context, since time.Time) ([]Issue, error) {
	return g.issues(ctx, "state=all&since="+url.QueryEscape(since.UTC().Format(time.RFC3339)))
}

func (g github) blockedBy(ctx context.Context, number int) ([]Blocker, error) {
	all, err := list[githubIssue](ctx, g.connection, g.at("/issues/%d/dependencies/blocked_by", number), "", "")
	return convert(all, func(i githubIssue) Blocker {
		_, repo, _ := strings.Cut(i.RepositoryURL, "/repos/")
		return Blocker{repo, i.Number}
	}), err
}

func (g github) events(ctx context.Context, number int) (events []event, err error) {
	all, err := list[struct {
		Event   string
		Actor   githubUser
		Label   githubLabel
		Created time.Time `json:"created_at"`
	}](ctx, g.connection, g.at("/issues/%d/events", number), "", "")
	for _, e := range all {
		if e.Event == "labeled" || e.Event == "renamed" || e.Event == "reopened" {
			events = append(events, event{e.Label.Name, e.Event == "reopened", Edit{By: e.Actor.Login, At: e.Created}})
		}
	}
	return events, err
}

const editsQuery = `query Edits($id: ID!) { node(id: $id) { ... on Issue { createdAt
	userContentEdits(first: 100) { pageInfo { hasNextPage } nodes { editedAt editor { __typename login } } } } } }`

func (g github) textEdits(ctx context.Context, i Issue) (edits []Edit, complete bool, err error) {
	var data struct {
		Node struct {
			CreatedAt        time.Time
			UserContentEdits struct {
				PageInfo struct{ HasNextPage bool }
				Nodes    []struct {
					EditedAt time.Time
					Editor   githubUser
				}
			}
		}
	}
	err = g.graphQL(ctx, editsQuery, map[string]any{"id": i.node}, &data)
	for _, e := range data.Node.UserContentEdits.Nodes {
		edits = append(edits, Edit{By: e.Editor.name(), At: e.EditedAt})
	}
	// The first text is listed as an edit too.
	isFirst := func(e Edit) bool { return e.At.Equal(data.Node.CreatedAt) && e.By == i.Author }
	if first := slices.IndexFunc(edits, isFirst); first >= 0 {
		edits = slices.Delete(edits, first, first+1)
	}
	return edits, !data.Node.UserContentEdits.PageInfo.HasNextPage, err
}
