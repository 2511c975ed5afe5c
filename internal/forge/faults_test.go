package forge_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"ralph/e2e/rig/forges"
	"ralph/internal/forge"
)

func answer(status int, body string, header ...string) forges.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestFaultsAreWaitedOutForAsLongAsTheForgeAsks(t *testing.T) {
	onEach(t, func(s *scene) {
		const limited = `{"message": "API rate limit exceeded"}`
		for _, c := range []struct {
			name  string
			times int
			fault forges.Fault
			wait  time.Duration
		}{
			{"an outage", 3, forges.Outage, (1 + 2 + 4) * time.Second},
			{"a page in the forge's place", 1, answer(200, "<html>"), time.Second},
			{"retry-after", 1, forges.RateLimit(90 * time.Second), 90 * time.Second},
			{"none remain", 1, answer(403, limited, "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", "600",
				"Date", time.Unix(0, 0).UTC().Format(http.TimeFormat)), 10 * time.Minute},
			{"no time given", 2, answer(403, limited), (1 + 2) * time.Minute},
		} {
			s.people.Inject("", c.times, c.fault)
			start := s.clock.Now()
			requests := s.requestsOf(func() { s.persist(func() error { return errorOf(s.ralph.Repository(s.ctx)) }) })
			s.same(c.name, []any{s.clock.Now().Sub(start), len(requests)}, []any{c.wait, c.times + 1})
		}

		s.people.Inject("", 1, answer(200, "{}", "X-Poll-Interval", "60"))
		must(s.ralph.Repository(s.ctx))(s)
		s.same("the pause", s.ralph.Pause(time.Second), time.Minute)

		s.people.Inject("", 1, forges.RateLimit(time.Hour))
		s.same("requests under a limit", len(s.requestsOf(func() {
			s.fails(errorOf(s.ralph.Repository(s.ctx)), forge.ErrOutage, "rate limit")
			s.fails(errorOf(s.ralph.In("owner/other").Issues(s.ctx, label)), forge.ErrOutage, "rate limit")
		})), 1)
		s.same("the pause", s.ralph.Pause(time.Second), time.Hour)
	})
}

func TestWritesToGitHubAreASecondApart(t *testing.T) {
	s := onGitHub(t)
	s.people.OpenIssue(owner, "Title", "")
	must(s.ralph.PutComment(s.ctx, 1, "a", "A"))(s)
	start := s.clock.Now()
	must(s.ralph.PutComment(s.ctx, 1, "b", "B"))(s)
	s.same("the wait", s.clock.Now().Sub(start), time.Second)
}

func TestWhatOnlyGitHubSaysOfAPullRequest(t *testing.T) {
	s := onGitHub(t)
	f := s.people
	f.Push(owner, "main", files{"a": "a\n"})
	f.Push(bot, "work", files{"a": "b\n"})
	f.Inject("^POST .*/pulls$", 1, answer(422, `{"message": "Draft pull requests are not supported in this repository."}`))
	proposal := forge.Proposal{Key: "k", Head: forge.Head{Branch: "work"}, Base: "main", Title: "T", Draft: true}
	pr := must(s.ralph.PutPullRequest(s.ctx, proposal))(s)
	s.same("a draft on a plan without them", []any{pr.Draft, pr.Title, f.PullRequests()[0].Title},
		[]any{true, "T", "WIP: T"})

	f.Review(writer, 1, "", forges.Line{File: "a", Line: 1, Body: "Why?"})
	s.same("resolved", must(s.ralph.ReviewComments(s.ctx, 1))(s)[0].Resolved, false)
	f.StandIn.Resolve(f.Comments(1)[0].ID)
	f.Call(bot, "POST /pulls/1/reviews", map[string]any{
		"body": "Not sent yet", "comments": []any{map[string]any{"path": "a", "line": 1, "body": "Nor this"}},
	}, nil)
	all := must(s.ralph.ReviewComments(s.ctx, 1))(s)
	s.same("comments, resolved", []any{len(all), all[0].Resolved}, []any{1, true})
	for _, r := range s.requestsOf(func() { must(s.ralph.ReviewComments(s.ctx, 1))(s) }) {
		s.same("idle, "+r.Route, r.Status, http.StatusNotModified)
	}

	f.Inject("/rules/branches/", 1, answer(200, `[{"type": "non_fast_forward"}]`))
	f.Inject("/rules/branches/", 1, answer(200, `[{"type": "creation"}]`))
	s.same("protected by rules",
		[]bool{must(s.ralph.Protected(s.ctx, "new"))(s), must(s.ralph.Protected(s.ctx, "new"))(s)}, []bool{false, true})
}

func TestAnAnswerThatCrossesAMergeIsNotTakenForAClosedPullRequest(t *testing.T) {
	needsServers(t)
	s := newScene(t, forges.Start(t, forges.Gitea))
	s.people.Push(owner, "main", files{"a": "a\n"})
	s.people.Push(bot, "work", files{"a": "b\n"})
	head := forge.Head{Branch: "work"}
	must(s.ralph.PutPullRequest(s.ctx, forge.Proposal{Key: "k", Head: head, Base: "main", Title: "T"}))(s)
	s.people.Merge(1)
	crosses := func(w http.ResponseWriter, r *http.Request, gitea http.Handler) {
		r.Header.Del("Accept-Encoding")
		reply := httptest.NewRecorder()
		gitea.ServeHTTP(reply, r)
		before, after, found := strings.Cut(reply.Body.String(), `"merged":true`)
		s.same("the real answer says merged", found, true)
		fmt.Fprint(w, before, `"merged":false`, after)
	}

	s.people.Inject("/pulls/1$", 1, crosses)
	s.same("merged, by its number", must(s.ralph.PullRequest(s.ctx, 1))(s).Merged, true)
	s.people.Inject(`/pulls\?`, 1, crosses)
	s.same("merged, by its branch", must(s.ralph.FindPullRequest(s.ctx, head, "main"))(s).Merged, true)
}

func TestGiteasTokenFollowsNoRedirectOrLinkElsewhere(t *testing.T) {
	needsServers(t)
	s, elsewhere := newScene(t, forges.Start(t, forges.Gitea)), forges.Start(t, forges.Gitea)
	s.people.Inject("", 1, answer(302, "", "Location", elsewhere.URL+"/api/v1/user"))
	s.fails(errorOf(s.ralph.Me(s.ctx)), forge.ErrRefused, "has moved")
	here, otherHost := s.people.URL, strings.Replace(elsewhere.URL, "127.0.0.1", "localhost", 1)
	s.same("requests for logs", len(s.requestsOf(func() {
		links := []string{otherHost + "/attachments/1", here + "/owner/other/raw/a", here + "/attachments/../owner/other"}
		for _, link := range links {
			s.same(link, must(s.ralph.Log(s.ctx, forge.Result{URL: link, Summary: "summary"}))(s), "summary")
		}
	})), 0)
	s.same("requests elsewhere", len(elsewhere.Requests()), 0)

	onItsHost := forge.Result{URL: elsewhere.URL + "/job/1", Summary: "summary"}
	elsewhere.Inject("", 1, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		fmt.Fprint(w, "FAIL", r.Header.Get("Authorization"))
	})
	s.same("the log of a CI server on the forge's host", must(s.ralph.Log(s.ctx, onItsHost))(s), "FAIL")
	elsewhere.Inject("", 1, answer(200, "<html>Log in</html>"))
	s.same("a page in its place", must(s.ralph.Log(s.ctx, onItsHost))(s), "summary")
}

func TestAPrivateGiteaRepositoryHidesNoEdit(t *testing.T) {
	needsServers(t)
	s := newScene(t, forges.Start(t, forges.Gitea))
	f := s.people
	f.Call(owner, "PATCH ", map[string]bool{"private": true}, nil)
	f.Call(owner, "PUT /collaborators/"+outsider, files{"permission": "read"}, nil)
	s.same("a reader can write", must(s.ralph.CanWrite(s.ctx, outsider))(s), false)
	f.Label(writer, f.OpenIssue(outsider, "Title", "first"), label)
	forges.NextSecond()
	f.Edit(outsider, 1, "body", "second")
	s.same("edits", show(must(s.ralph.Labelling(s.ctx, 1, label))(s).Edits, func(e forge.Edit) string { return e.By }),
		outsider)
}
