// Package github stands in for a GitHub Enterprise server, as far as ralph and the people of a test use one.
// Its routes and fields are those of GitHub's published REST description and GraphQL schema.
package github

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"ralph/e2e/rig"
)

// Token is what a token allows.
type Token struct {
	User   string
	Scopes string // empty for a fine-grained token
	Writes bool
}

// Server is the stand-in, which keeps all but its git repositories in memory.
type Server struct {
	Web string // the address in its links

	t      testing.TB
	env    rig.Env
	dir    string
	tokens map[string]Token
	mux    *http.ServeMux

	mu     sync.Mutex
	lastID int
	repos  map[string]*repository
	posts  map[int]*post
	issues map[int]*issue // by id
	logs   map[int]string
}

// New returns a server that knows only the users of these tokens.
func New(t testing.TB, tokens map[string]Token) *Server {
	s := &Server{
		t: t, env: rig.NewEnv(t), dir: t.TempDir(), tokens: tokens, mux: http.NewServeMux(),
		repos: map[string]*repository{}, posts: map[int]*post{}, issues: map[int]*issue{}, logs: map[int]string{},
	}
	const repo = "/api/v3/repos/{owner}/{repo}"
	for route, handle := range map[string]func(*call) (int, any){
		"GET /api/v3/user":        func(c *call) (int, any) { return http.StatusOK, user(c.User) },
		"POST /api/v3/user/repos": createRepository,
		"POST /api/graphql":       graphQL,

		"GET " + repo: func(c *call) (int, any) {
			return http.StatusOK, c.showRepository(c.repo)
		},
		"POST " + repo + "/forks":                          fork,
		"PUT " + repo + "/collaborators/{user}":            setCollaborator,
		"DELETE " + repo + "/collaborators/{user}":         setCollaborator,
		"GET " + repo + "/collaborators/{user}/permission": permission,
		"GET " + repo + "/branches/{branch}":               branch,
		"PUT " + repo + "/branches/{branch}/protection":    protect,
		"GET " + repo + "/rules/branches/{branch}":         func(*call) (int, any) { return http.StatusOK, []object{} },

		"POST " + repo + "/statuses/{commit}":          createStatus,
		"GET " + repo + "/commits/{commit}/status":     combinedStatus,
		"GET " + repo + "/commits/{commit}/check-runs": checkRuns,
		"GET " + repo + "/actions/jobs/{id}/logs":      jobLog,

		"GET " + repo + "/issues":  listIssues,
		"POST " + repo + "/issues": createIssue,
		"GET " + repo + "/issues/{number}": func(c *call) (int, any) {
			return http.StatusOK, c.showIssue(c.issue)
		},
		"PATCH " + repo + "/issues/{number}":                editIssue,
		"POST " + repo + "/issues/{number}/labels":          addLabels,
		"DELETE " + repo + "/issues/{number}/labels/{name}": removeLabel,
		"GET " + repo + "/issues/{number}/events": func(c *call) (int, any) {
			return http.StatusOK, page(c, c.issue.events)
		},
		"GET " + repo + "/issues/{number}/dependencies/blocked_by":  listBlockers,
		"POST " + repo + "/issues/{number}/dependencies/blocked_by": addBlocker,
		"GET " + repo + "/issues/{number}/comments": func(c *call) (int, any) {
			return c.listPosts(c.issue.comments)
		},
		"POST " + repo + "/issues/{number}/comments": createComment,
		"PATCH " + repo + "/issues/comments/{id}":    editComment,

		"GET " + repo + "/pulls":                listPulls,
		"POST " + repo + "/pulls":               createPull,
		"GET " + repo + "/pulls/{number}":       getPull,
		"PATCH " + repo + "/pulls/{number}":     editPull,
		"PUT " + repo + "/pulls/{number}/merge": merge,
		"GET " + repo + "/pulls/{number}/reviews": func(c *call) (int, any) {
			return c.listPosts(c.issue.reviews)
		},
		"POST " + repo + "/pulls/{number}/reviews":              createReview,
		"GET " + repo + "/pulls/{number}/reviews/{id}/comments": listReviewComments,
		"GET " + repo + "/pulls/{number}/comments": func(c *call) (int, any) {
			return c.listPosts(c.issue.lines)
		},
		"POST " + repo + "/pulls/{number}/comments/{id}/replies": reply,
	} {
		s.mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) { s.serveAPI(w, r, handle) })
	}
	s.mux.HandleFunc("GET /logs/{id}", s.serveLog)
	s.mux.HandleFunc("GET /{owner}/{repo}/info/refs", s.serveGit)
	s.mux.HandleFunc("POST /{owner}/{repo}/git-upload-pack", s.serveGit)
	s.mux.HandleFunc("POST /{owner}/{repo}/git-receive-pack", s.serveGit)
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-GitHub-Request-Id", "0000:0000")
	s.mux.ServeHTTP(w, r)
}

type object = map[string]any

// A call is a request to the API, with the things that its path names.
type call struct {
	*Server
	Token
	request *http.Request
	header  http.Header // of the reply
	repo    *repository
	issue   *issue
	in      struct {
		Title, Body                    *string
		Name, State, Event, Head, Base string
		Context, Description, Query    string
		Draft, Private                 bool
		Labels                         []string
		IssueID                        int `json:"issue_id"`
		Comments                       []struct {
			Path, Body string
			Line       int
		}
		Variables struct {
			ID, Owner, Name, After string
			IDs                    []string
			Number                 int
		}
	}
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request, handle func(*call) (int, any)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &call{Server: s, request: r, header: w.Header()}
	status, value := c.answer(handle)
	body, _ := json.Marshal(value) // maps, strings, numbers and times
	if status == http.StatusOK && r.Method == http.MethodGet {
		tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(body))
		if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
			status, value = http.StatusNotModified, nil
		}
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	if w.WriteHeader(status); value != nil {
		_, _ = w.Write(body)
	}
}

func (c *call) answer(handle func(*call) (int, any)) (int, any) {
	r := c.request
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if c.Token = c.tokens[token]; c.User == "" {
		return refuse(http.StatusUnauthorized, "Bad credentials")
	} else if c.Scopes != "" {
		c.header.Set("X-OAuth-Scopes", c.Scopes)
	}
	if r.PathValue("repo") != "" {
		if c.repo = c.repos[r.PathValue("owner")+"/"+r.PathValue("repo")]; !c.repo.shownTo(c.User) {
			return notFound()
		}
		if r.Method != http.MethodGet && !c.Writes {
			return refuse(http.StatusForbidden, "Resource not accessible by personal access token")
		}
	}
	if r.PathValue("number") != "" {
		c.issue = c.repo.issue(c.pathNumber("number"))
		if c.issue == nil || c.issue.pull == nil && strings.Contains(r.Pattern, "/pulls/") {
			return notFound()
		}
	}
	if r.ContentLength != 0 && json.NewDecoder(r.Body).Decode(&c.in) != nil {
		return refuse(http.StatusBadRequest, "Problems parsing JSON")
	}
	if len([]rune(text(c.in.Body))) > 65536 {
		return invalid("body is too long (maximum is 65536 characters)")
	}
	return handle(c)
}

func (c *call) pathNumber(name string) int {
	n, _ := strconv.Atoi(c.request.PathValue(name)) // 0 names nothing
	return n
}

func refuse(status int, message string) (int, any) { return status, object{"message": message} }

func notFound() (int, any) { return refuse(http.StatusNotFound, "Not Found") }

func invalid(why string) (int, any) {
	return http.StatusUnprocessableEntity, object{
		"message": "Validation Failed", "errors": []object{{"code": "custom", "message": why}},
	}
}

// page returns the part of a list that was asked for, and links to the next.
func page[T any](c *call, all []T) []T {
	query := c.request.URL.Query()
	size, err := strconv.Atoi(query.Get("per_page"))
	if err != nil {
		size = 30
	}
	n, _ := strconv.Atoi(query.Get("page"))
	size, n = min(size, 100), max(n, 1)
	if n*size < len(all) {
		query.Set("page", strconv.Itoa(n+1))
		c.header.Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, c.Web, c.request.URL.Path, query.Encode()))
	}
	return all[min((n-1)*size, len(all)):min(n*size, len(all)):len(all)]
}

// each never returns nil, which would be null in JSON.
func each[T any](items []T, show func(T) object) []object {
	all := []object{}
	for _, item := range items {
		all = append(all, show(item))
	}
	return all
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func text(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}

func user(login string) object { return object{"login": login, "type": "User"} }

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

func (s *Server) newID() int {
	s.lastID++
	return s.lastID
}
