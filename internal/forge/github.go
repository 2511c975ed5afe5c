package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"ralph/internal/forge/markdown"
)

// github is a repository on GitHub.
type github struct {
	*connection
	repo string
}

func openGitHub(c *connection, web *url.URL, o Options) (in func(string) service, err error) {
	c.writePause = time.Second
	c.api = c.web + "/api/v3"
	if web.Host == "github.com" || strings.HasSuffix(web.Host, ".ghe.com") {
		c.api = "https://api." + web.Host
	}
	c.wayOut = "Give gh a token that may write here: gh auth login --hostname " + web.Host
	c.next, err = findGh(o, c.wayOut)
	return func(repo string) service { return github{c, repo} }, err
}

func (g github) at(route string, args ...any) string {
	return g.api + "/repos/" + g.repo + fmt.Sprintf(route, args...)
}

// graphQL decodes what data there is, even beside an error.
func (g github) graphQL(ctx context.Context, query string, variables map[string]any, data any) error {
	if strings.HasPrefix(query, "query") {
		ctx = context.WithValue(ctx, onlyReads{}, true)
	}
	r, err := call[struct {
		Data   json.RawMessage
		Errors []struct{ Type, Message string }
	}](ctx, g.connection, http.MethodPost, strings.TrimSuffix(g.api, "/v3")+"/graphql",
		map[string]any{"query": query, "variables": variables})
	if err == nil && r.Data != nil {
		err = json.Unmarshal(r.Data, data)
	}
	if err != nil || len(r.Errors) == 0 {
		return err
	}
	said := g.host + " answered: " + markdown.WithoutInvisible(r.Errors[0].Message)
	switch kind := r.Errors[0].Type; {
	case kind == "NOT_FOUND":
		return failure(ErrNotFound, "%s", said)
	case kind == "FORBIDDEN", kind == "INSUFFICIENT_SCOPES":
		return failure(ErrAccess, "%s. %s", said, g.wayOut)
	case kind == "SERVICE_UNAVAILABLE", strings.Contains(said, "Something went wrong"):
		return g.outage(failure(ErrOutage, "%s", said))
	}
	return failure(ErrRefused, "%s", said)
}

// githubUser is empty for a deleted account.
type githubUser struct {
	Login string
	Type  string `json:"__typename"`
}

// name adds what GraphQL leaves off an app's login, which could then pass for a person's.
func (u githubUser) name() string {
	if u.Type == "Bot" && !strings.HasSuffix(u.Login, "[bot]") {
		return u.Login + "[bot]"
	}
	return u.Login
}

const viewerQuery = `query Viewer { viewer { login } }`

func (g github) user(ctx context.Context) (string, error) {
	user, err := get[githubUser](ctx, g.connection, g.api+"/user")
	if hasStatus(err, http.StatusForbidden) { // an app's token, such as that of Actions, has no user
		var data struct{ Viewer githubUser }
		err = g.graphQL(ctx, viewerQuery, nil, &data)
		user = data.Viewer
	}
	return user.Login, err
}

type githubRepository struct {
	Name          string `json:"full_name"`
	URL           string `json:"html_url"`
	DefaultBranch string `json:"default_branch"`
	Private       bool
	Archived      bool
	Parent        *githubRepository
	Permissions   struct{ Pull, Push bool }

	scopes []string // nil for a token that has permissions instead
}

func (g github) readRepository(ctx context.Context) (repo githubRepository, err error) {
	r, err := g.send(ctx, http.MethodGet, g.at(""), nil)
	if err != nil {
		return repo, err
	}
	if scopes := r.header.Values("X-Oauth-Scopes"); scopes != nil {
		repo.scopes = strings.Split(strings.ReplaceAll(scopes[0], " ", ""), ",")
	}
	err = json.Unmarshal(r.body, &repo)
	return repo, plain(err)
}

func (g github) repository(ctx context.Context) (Repository, error) {
	r, err := g.readRepository(ctx)
	repo := Repository{
		Name: r.Name, URL: r.URL, DefaultBranch: r.DefaultBranch,
		// An app's token is shown no permission at all, not even the one that it has just used.
		CanPush:     !r.Archived && (r.Permissions.Push || !r.Permissions.Pull),
		NoWorkflows: r.scopes != nil && !slices.Contains(r.scopes, "workflow"),
	}
	if r.Parent != nil {
		repo.Parent = r.Parent.Name
	}
	return repo, err
}

func (g github) Check(ctx context.Context, uses Uses) error {
	r, err := g.readRepository(ctx)
	switch {
	case err != nil:
		return err
	case r.scopes == nil:
		if err = g.mayPost(ctx, g.at("/pulls")); err == nil && uses.Issues {
			err = g.mayPost(ctx, g.at("/issues"))
		}
	case !slices.Contains(r.scopes, "repo") && (r.Private || !slices.Contains(r.scopes, "public_repo")):
		return failure(ErrAccess, "gh's token lacks the scope repo. Run: gh auth refresh --hostname %s --scopes repo", g.host)
	}
	if err == nil && uses.Orders && r.Permissions.Pull && !r.Permissions.Push {
		return g.permissionsHidden()
	}
	return err
}

func (g github) permissionsHidden() error {
	return failure(ErrAccess, "%s tells who has write access to %s only to those who have it. %s",
		g.host, g.repo, g.wayOut)
}

func (g github) canWrite(ctx context.Context, user string) (bool, error) {
	r, err := get[struct{ Permission string }](ctx, g.connection,
		g.at("/collaborators/%s/permission", url.PathEscape(user)))
	if hasStatus(err, http.StatusForbidden) {
		if owner, _, _ := strings.Cut(g.repo, "/"); strings.EqualFold(owner, user) {
			return true, nil
		}
		return false, g.permissionsHidden()
	}
	return r.Permission == "admin" || r.Permission == "write", err
}

func (g github) Protected(ctx context.Context, branch string) (bool, error) {
	// "protected" alone is true of any ruleset, even one that stops only forced pushes.
	b, err := get[struct {
		Name       string
		Protection struct{ Enabled bool }
	}](ctx, g.connection, g.at("/branches/%s", url.PathEscape(branch)))
	if err != nil && !errors.Is(err, ErrNotFound) {
		return false, err
	}
	if b.Protection.Enabled {
		return true, nil
	}
	stopping := []string{"update", "pull_request", "required_status_checks", "merge_queue"}
	if b.Name == "" {
		stopping = append(stopping, "creation")
	}
	type rule struct{ Type string }
	rules, err := list[rule](ctx, g.connection, g.at("/rules/branches/%s", url.PathEscape(branch)), "", "")
	if errors.Is(err, ErrNotFound) || hasStatus(err, http.StatusForbidden) { // the server or the plan has no rulesets
		err = nil
	}
	return slices.ContainsFunc(rules, func(r rule) bool { return slices.Contains(stopping, r.Type) }), err
}

type githubCheckRun struct {
	ID                       int64
	Name, Status, Conclusion string
	URL                      string `json:"html_url"`
	App                      struct{ Slug string }
	Output                   struct{ Title, Summary, Text string }
}

func (c githubCheckRun) result() Result {
	summary := markdown.Visible(c.Output.Title + "\n\n" + c.Output.Summary + "\n\n" + c.Output.Text)
	r := statusResult(c.Name, cmp.Or(c.Conclusion, c.Status), c.URL, summary)
	if c.App.Slug == "github-actions" {
		r.job = c.ID
	}
	return r
}

// stateOf knows the words of check runs, and of both forges' statuses.
func stateOf(word string) State {
	switch word {
	case "success", "neutral", "skipped", "warning":
		return Passed
	case "failure", "error", "timed_out", "cancelled", "startup_failure":
		return Failed
	}
	return Pending
}

func statusResult(name, state, target, description string) Result {
	return Result{
		Name: markdown.WithoutInvisible(name), State: stateOf(state), URL: target,
		Summary: markdown.WithoutInvisible(description),
	}
}

func (g github) Results(ctx context.Context, commit string) ([]Result, error) {
	commit = url.PathEscape(commit)
	runs, err := list[githubCheckRun](ctx, g.connection, g.at("/commits/%s/check-runs", commit), "", "check_runs")
	if err != nil {
		return nil, err
	}
	statuses, err := list[struct {
		Context, State, Description string
		URL                         string `json:"target_url"`
	}](ctx, g.connection, g.at("/commits/%s/status", commit), "", "statuses")
	all := convert(runs, githubCheckRun.result)
	for _, s := range statuses {
		all = append(all, statusResult(s.Context, s.State, s.URL, s.Description))
	}
	return all, err
}

func (g github) log(ctx context.Context, r Result) (string, error) {
	if r.job == 0 {
		return "", nil
	}
	log, err := g.send(ctx, http.MethodGet, g.at("/actions/jobs/%d/logs", r.job), nil)
	return string(log.body), err
}
