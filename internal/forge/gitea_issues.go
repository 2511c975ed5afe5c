package forge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"ralph/internal/text"
)

func giteaIssue(i *sdk.Issue) Issue {
	return Issue{
		Number: int(i.Index), URL: i.HTMLURL, Author: author(i.Poster, i.OriginalAuthor), Title: i.Title, Body: i.Body,
		Open: i.State == sdk.StateOpen, Labels: convert(i.Labels, func(l *sdk.Label) string { return l.Name }),
		Updated: i.Updated, dependencies: -1, pullRequest: i.PullRequest != nil,
	}
}

// author is empty for what came with a repository from another forge, which is shown as the importer's.
func author(poster *sdk.User, original string) string {
	if original != "" {
		return ""
	}
	return login(poster)
}

func (g gitea) issue(ctx context.Context, number int) (Issue, error) {
	i, err := value(g.sdk(ctx).GetIssue(g.owner, g.name, int64(number)))
	if err != nil {
		return Issue{}, err
	}
	return giteaIssue(i), nil
}

func (g gitea) issues(ctx context.Context, filter sdk.ListIssueOption) ([]Issue, error) {
	all, err := pages(func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		filter.ListOptions = page
		return g.sdk(ctx).ListRepoIssues(g.owner, g.name, filter)
	})
	return convert(all, giteaIssue), err
}

func (g gitea) labelled(ctx context.Context, label string) ([]Issue, error) {
	filter := sdk.ListIssueOption{State: sdk.StateOpen, Type: sdk.IssueTypeIssue}
	if !strings.Contains(label, ",") { // it would be taken for two
		filter.Labels = []string{label}
	}
	return g.issues(ctx, filter)
}

func (g gitea) changedSince(ctx context.Context, since time.Time) ([]Issue, error) {
	return g.issues(ctx, sdk.ListIssueOption{State: sdk.StateAll, Since: since})
}

func (g gitea) blockedBy(ctx context.Context, number int) (blockers []Blocker, err error) {
	all, err := pages(func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		options := sdk.ListIssueDependenciesOptions{ListOptions: page}
		return g.sdk(ctx).ListIssueDependencies(g.owner, g.name, int64(number), options)
	})
	for _, i := range all {
		if i.Repository != nil {
			blockers = append(blockers, Blocker{i.Repository.FullName, int(i.Index)})
		}
	}
	return blockers, err
}

// events does without the SDK, which takes an event's label for a list, and fails on it.
func (g gitea) events(ctx context.Context, number int) (events []event, err error) {
	type entry struct {
		Type, Body string
		User       *sdk.User
		Label      struct{ Name string }
		Created    time.Time `json:"created_at"`
	}
	all, err := pages(func(page sdk.ListOptions) ([]entry, *sdk.Response, error) {
		entries, err := get[[]entry](ctx, g.connection,
			fmt.Sprintf("%s/repos/%s/issues/%d/timeline?page=%d&limit=%d", g.api, g.repo(), number, page.Page, page.PageSize))
		return entries, nil, err
	})
	for _, e := range all {
		// The removal of a label has no body, and a label that has been deleted has no name.
		labels := e.Type == "label" && e.Body == "1" && e.Label.Name != ""
		if labels || e.Type == "change_title" || e.Type == "reopen" {
			events = append(events, event{e.Label.Name, e.Type == "reopen", Edit{By: login(e.User), At: e.Created}})
		}
	}
	return events, err
}

func (g gitea) textEdits(ctx context.Context, i Issue) ([]Edit, bool, error) {
	return g.history(ctx, i.Number, 0)
}

// The name that is shown can be one that its user chose freely. The picture's address has the login.
var historyEntry = text.Regexp(`^<img [^>]*?src="[^"]*/user/avatar/([^/"]+)/[^"]*"(?s:.*)datetime="([^"]+)"`)

// history returns the edits of a comment, or for 0 of the issue, oldest first. The API has
// none, so it reads what the page shows, which takes no token and so must be public.
func (g gitea) history(ctx context.Context, number int, comment int64) (edits []Edit, complete bool, err error) {
	r, err := g.send(ctx, http.MethodGet,
		fmt.Sprintf("%s/%s/issues/%d/content-history/list?comment_id=%d", g.web, g.repo(), number, comment), nil)
	if errors.Is(err, ErrOutage) || ctx.Err() != nil {
		return nil, false, err
	}
	type version struct {
		Name  string
		Value int
	}
	var page map[string][]version
	if err != nil || json.Unmarshal(r.body, &page) != nil {
		return nil, false, nil
	}
	versions, complete := page["results"]
	slices.SortFunc(versions, func(a, b version) int { return a.Value - b.Value })
	for _, v := range versions[min(1, len(versions)):] { // the first is no edit
		match := historyEntry().FindStringSubmatch(v.Name)
		if match == nil {
			return nil, false, nil
		}
		at, err := time.Parse(time.RFC3339, strings.ReplaceAll(match[2], "&#43;", "+"))
		if err != nil {
			return nil, false, nil
		}
		edits = append(edits, Edit{By: match[1], At: at})
	}
	const kept = 20 // of more versions, Gitea drops some
	return edits, complete && len(versions) < kept, nil
}
