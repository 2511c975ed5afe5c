package forge

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"ralph/internal/text"
)

// gitea is a repository on Gitea or Forgejo.
type gitea struct {
	*connection
	owner, name string
}

func openGitea(c *connection, web *url.URL, o Options) (func(string) service, error) {
	c.api = c.web + "/api/v1"
	c.wayOut = "Set GITEA_TOKEN to a token with the scopes write:repository, write:issue and read:user, from " +
		c.web + "/user/settings/applications"
	token := strings.TrimSpace(o.getenv("GITEA_TOKEN"))
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, failure(ErrAccess, "there is no token for %s. %s", web.Host, c.wayOut)
	}
	c.next = withToken{web, token}
	return func(repo string) service {
		owner, name, _ := strings.Cut(repo, "/")
		return gitea{c, owner, name}
	}, nil
}

// withToken is the only holder of the token, and reaches only the forge.
type withToken struct {
	forge *url.URL
	token string
}

func (w withToken) RoundTrip(req *http.Request) (*http.Response, error) {
	if !sameOrigin(req.URL, w.forge) {
		return nil, failure(ErrRefused, "%s is not on %s", req.URL.Redacted(), w.forge.Host)
	}
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "token "+w.token)
	return http.DefaultTransport.RoundTrip(req)
}

// sdk returns a client for one context, which the SDK takes only for a whole client.
func (g gitea) sdk(ctx context.Context) *sdk.Client {
	// With no version to check, it asks nothing and cannot fail.
	client, _ := sdk.NewClient(g.web, sdk.SetGiteaVersion(""), sdk.SetHTTPClient(g.client), sdk.SetContext(ctx))
	return client
}

func (g gitea) repo() string { return g.owner + "/" + g.name }

// value is the result of one of the SDK's calls.
func value[T any](v T, _ *sdk.Response, err error) (T, error) { return v, plain(err) }

// pages reads a list to its end. Some have no Link header, and the server decides how long a page is.
func pages[T any](read func(sdk.ListOptions) ([]T, *sdk.Response, error)) (all []T, err error) {
	for page := 1; ; page++ {
		items, resp, err := read(sdk.ListOptions{Page: page, PageSize: 100})
		if err != nil {
			return nil, plain(err)
		}
		all = append(all, items...)
		if len(items) == 0 || resp != nil && resp.Header.Get("Link") != "" && resp.NextPage == 0 {
			return all, nil
		}
	}
}

// login is empty for a deleted account, and for the stand-in of one on a forge that a repository came from.
func login(u *sdk.User) string {
	if u == nil || u.ID <= 0 {
		return ""
	}
	return u.UserName
}

func (g gitea) user(ctx context.Context) (string, error) {
	user, err := value(g.sdk(ctx).GetMyUserInfo())
	return login(user), err
}

func (g gitea) repository(ctx context.Context) (Repository, error) {
	r, err := value(g.sdk(ctx).GetRepo(g.owner, g.name))
	if err != nil {
		return Repository{}, err
	}
	repo := Repository{
		Name: r.FullName, URL: r.HTMLURL, DefaultBranch: r.DefaultBranch,
		CanPush: r.Permissions != nil && r.Permissions.Push && !r.Archived && !r.Mirror,
	}
	if r.Parent != nil {
		repo.Parent = r.Parent.FullName
	}
	return repo, nil
}

func (g gitea) Check(ctx context.Context, uses Uses) error {
	if err := g.mayPost(ctx, g.api+"/repos/"+g.repo()+"/pulls"); err != nil {
		return err
	}
	if !uses.Issues && !uses.Orders {
		return nil
	}
	// A comment on a pull request needs the scope of issues, even where those are turned off.
	err := g.mayPost(ctx, g.api+"/repos/"+g.repo()+"/issues")
	if err != nil && (uses.Issues || !errors.Is(err, ErrNotFound)) {
		return err
	}
	r, err := value(g.sdk(ctx).GetRepo(g.owner, g.name))
	if err != nil || !uses.Orders || r.Permissions != nil && r.Permissions.Admin {
		return err
	}
	return g.onlyWritersAreAssignees(ctx)
}

func writes(mode sdk.AccessMode) bool {
	return mode == sdk.AccessModeWrite || mode == sdk.AccessModeAdmin || mode == sdk.AccessModeOwner
}

func (g gitea) canWrite(ctx context.Context, user string) (bool, error) {
	p, err := value(g.sdk(ctx).CollaboratorPermission(g.owner, g.name, user))
	if !hasStatus(err, http.StatusForbidden) {
		return p != nil && writes(p.Permission), err
	}
	// Only an admin may ask that of others, but anyone may ask who can be assigned, as every writer can.
	assignees, err := value(g.sdk(ctx).GetAssignees(g.owner, g.name))
	if err != nil || !slices.ContainsFunc(assignees, func(u *sdk.User) bool { return strings.EqualFold(login(u), user) }) {
		return false, err
	}
	err = g.onlyWritersAreAssignees(ctx)
	return err == nil, err
}

// onlyWritersAreAssignees fails if a team may not write code, as its members can be assigned all the same.
func (g gitea) onlyWritersAreAssignees(ctx context.Context) error {
	teams, err := get[[]struct {
		Permission sdk.AccessMode
		Units      map[string]sdk.AccessMode `json:"units_map"`
	}](ctx, g.connection, g.api+"/repos/"+g.repo()+"/teams")
	if hasStatus(err, http.StatusMethodNotAllowed) { // a person owns it
		return nil
	}
	for _, team := range teams {
		admins := team.Permission == sdk.AccessModeOwner || team.Permission == sdk.AccessModeAdmin
		if !admins && !writes(team.Units["repo.code"]) {
			return failure(ErrAccess, "%s tells who has write access to %s only to its admins. "+
				"Make the user of GITEA_TOKEN an admin of that repository", g.host, g.repo())
		}
	}
	return err
}

func (g gitea) Protected(ctx context.Context, branch string) (bool, error) {
	b, err := value(g.sdk(ctx).GetRepoBranch(g.owner, g.name, branch))
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil && b.Protected && !b.UserCanPush, err
}

func (g gitea) Results(ctx context.Context, commit string) (all []Result, err error) {
	// The SDK reads only the first page of the combined status, so this reads each job's history.
	statuses, err := pages(func(page sdk.ListOptions) ([]*sdk.Status, *sdk.Response, error) {
		return g.sdk(ctx).ListStatuses(g.owner, g.name, commit, sdk.ListStatusesOption{ListOptions: page})
	})
	slices.SortFunc(statuses, func(a, b *sdk.Status) int { return int(b.ID - a.ID) })
	seen := map[string]bool{}
	for _, s := range statuses {
		if !seen[s.Context] {
			seen[s.Context] = true
			all = append(all, statusResult(s.Context, string(s.State), g.absolute(s.TargetURL), s.Description))
		}
	}
	return all, err
}

var actionsJob = text.Regexp(`/actions/runs/\d+/jobs/\d+$`)

// log follows a status's link only to an attachment or into this repository, since the token can read others.
func (g gitea) log(ctx context.Context, r Result) (string, error) {
	rest, onForge := strings.CutPrefix(r.URL, g.web)
	link, err := url.Parse(rest)
	if !onForge || err != nil || link.Host != "" || path.Clean(link.Path) != link.Path {
		return "", nil
	}
	within := func(prefix string) bool {
		return strings.HasPrefix(strings.ToLower(link.Path), strings.ToLower(prefix))
	}
	switch {
	case within("/"+g.repo()+"/") && actionsJob().MatchString(link.Path):
		if log, err := g.plainText(ctx, g.web+link.Path+"/logs"); log != "" || errors.Is(err, ErrOutage) {
			return log, err
		}
		return g.jobLog(ctx, link.Path) // in a private repository, only the API takes a token
	case within("/" + g.repo() + "/"), within("/api/v1/repos/" + g.repo() + "/"), within("/attachments/"):
		return g.plainText(ctx, r.URL)
	}
	return "", nil
}

// jobLog looks for a job by its page, whose numbers are not those of the API.
func (g gitea) jobLog(ctx context.Context, page string) (string, error) {
	for n := 1; n <= 20; n++ {
		failed := sdk.ListRepoActionJobsOptions{ListOptions: sdk.ListOptions{Page: n, PageSize: 100}, Status: "failure"}
		list, err := value(g.sdk(ctx).ListRepoActionJobs(g.owner, g.name, failed))
		if err != nil || len(list.Jobs) == 0 {
			return "", err
		}
		for _, job := range list.Jobs {
			if strings.HasSuffix(job.HTMLURL, page) {
				log, _, err := g.sdk(ctx).GetRepoActionJobLogs(g.owner, g.name, job.ID)
				return string(log), plain(err)
			}
		}
	}
	return "", nil
}
