package forge_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"ralph/e2e/rig"
	"ralph/e2e/rig/forges"
	"ralph/internal/forge"
	"ralph/internal/forge/markdown"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	owner, writer, outsider, bot = forges.Owner, forges.Writer, forges.Outsider, forges.Bot

	label = "ralph"
)

type files = map[string]string

// clock passes only by sleeping, and at once.
type clock struct {
	mu    sync.Mutex
	slept time.Duration
}

func (c *clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Unix(0, 0).Add(c.slept)
}

func (c *clock) Sleep(_ context.Context, d time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.slept += d
	return nil
}

// A scene is a repository, its people, and ralph's view of it.
type scene struct {
	*testing.T
	ctx    context.Context
	people *forges.Forge
	ralph  forge.Forge
	clock  *clock
}

func newScene(t *testing.T, f *forges.Forge) *scene {
	s := &scene{T: t, ctx: t.Context(), people: f, clock: &clock{}}
	s.ralph = s.open(f.Token(bot))
	return s
}

func (s *scene) open(token string) forge.Forge {
	env := rig.NewEnv(s.T)
	s.people.LogIn(env, token)
	return must(forge.Open(s.ctx, forge.Options{Remote: s.people.Remote, Environ: env.List(), Clock: s.clock}))(s)
}

func onEach(t *testing.T, test func(*scene)) {
	needsServers(t)
	forges.Each(t, func(t *testing.T, f *forges.Forge) { test(newScene(t, f)) })
}

func onGitHub(t *testing.T) *scene {
	needsServers(t)
	return newScene(t, forges.Start(t, forges.GitHub))
}

func needsServers(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs Gitea or gh")
	}
	t.Parallel()
}

func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func errorOf[T any](_ T, err error) error { return err }

func (s *scene) same(what string, got, want any) {
	s.Helper()
	if !reflect.DeepEqual(got, want) {
		s.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func (s *scene) fails(err, kind error, words string) {
	s.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		s.Errorf("got %v, want %q with %q", err, kind, words)
	}
}

func (s *scene) persist(calls func() error) {
	s.Helper()
	told := 0
	s.same("the error", forge.Persist(s.ctx, s.clock, func(error) { told++ }, calls), nil)
	s.same("outages told of", told, 1)
}

func (s *scene) requestsOf(do func()) []forges.Request {
	before := len(s.people.Requests())
	do()
	return s.people.Requests()[before:]
}

func show[T any](items []T, one func(T) string) string {
	var all []string
	for _, item := range items {
		all = append(all, one(item))
	}
	return strings.Join(all, "; ")
}

func (s *scene) issues() string {
	s.Helper()
	return show(must(s.ralph.Issues(s.ctx, label))(s), func(i forge.Issue) string {
		return fmt.Sprint(i.Number, "<",
			show(i.Blockers, func(b forge.Blocker) string { return fmt.Sprint(b.Repo, b.Number) }))
	})
}

func TestAccessIsKnownBeforeAnyWork(t *testing.T) {
	onEach(t, func(s *scene) {
		f, all := s.people, forge.Uses{Orders: true, Issues: true}
		f.Push(owner, "main", files{"a": "a\n"})
		s.same("me", must(s.ralph.Me(s.ctx))(s), bot)
		repo := must(s.ralph.Repository(s.ctx))(s)
		s.same("the repository", repo, forge.Repository{Name: f.Repo, URL: repo.URL, DefaultBranch: "main", CanPush: true})
		s.same("a good token", s.ralph.Check(s.ctx, all), nil)
		s.same("issues that the check made", must(s.ralph.Issues(s.ctx, label))(s), []forge.Issue{})
		canWrite := map[string]bool{owner: true, writer: true, bot: true, outsider: false, "nobody": false, "": false}
		for user, want := range canWrite {
			s.same(user+" can write", must(s.ralph.CanWrite(s.ctx, user))(s), want)
		}

		wayOut := map[string]string{forges.Gitea: "GITEA_TOKEN", forges.GitHub: "gh auth"}[f.Kind]
		for _, token := range append([]string{"wrong", ""}, f.ReadOnlyTokens...) {
			env := rig.NewEnv(s.T)
			f.LogIn(env, token)
			weak, err := forge.Open(s.ctx, forge.Options{Remote: f.Remote, Environ: env.List(), Clock: s.clock})
			if err == nil {
				err = weak.Check(s.ctx, all)
			}
			s.fails(err, forge.ErrAccess, wayOut)
		}
		s.fails(s.ralph.In("owner/absent").Check(s.ctx, all), forge.ErrNotFound, "forge.repo")

		s.same("main is protected", must(s.ralph.Protected(s.ctx, "main"))(s), false)
		f.Protect("main")
		s.same("main is protected", must(s.ralph.Protected(s.ctx, "main"))(s), true)
		s.same("a new branch is protected", must(s.ralph.Protected(s.ctx, "ralph/new"))(s), false)
	})
}

func TestIssuesAndTheirBlockers(t *testing.T) {
	onEach(t, func(s *scene) {
		f := s.people
		f.OpenIssue(outsider, "Not ours", "")
		s.same("before the label exists", s.issues(), "")
		f.OpenIssue(owner, "Tw\u200bo", "Seen<!-- hidden -->.", label)
		f.OpenIssue(owner, "Three", "Blocked by #1 and #2, and depends on #99.\n\n<!-- blocked by #4 -->", label)
		f.OpenIssue(owner, "Four", "", label)
		f.Block(4, 3)
		s.same("issues", s.issues(), "2<; 3<1; 2; 4<3")
		two := must(s.ralph.Issue(s.ctx, 2))(s)
		s.same("an issue", []any{two.Title, two.Body, two.Author, two.Open, two.URL},
			[]any{"Two", "Seen.", owner, true, f.Issue(2).URL})

		f.Close(owner, 1)
		f.Unlabel(owner, 2, label)
		s.same("after a close and an unlabel", s.issues(), "3<2; 4<3")
		f.Close(owner, 3)
		f.Block(4, 2)
		s.same("after a new blocker", s.issues(), "4<2")
		f.Edit(owner, 3, "state", "open")
		s.same("after a reopening", len(must(s.ralph.Issue(s.ctx, 4))(s).Blockers), 2)
		s.fails(errorOf(s.ralph.Issue(s.ctx, 99)), forge.ErrNotFound, "")
	})
}

func TestEditsSinceTheLabelAreKnown(t *testing.T) {
	onEach(t, func(s *scene) {
		f := s.people
		labelling := func() string {
			l := must(s.ralph.Labelling(s.ctx, 1, label))(s)
			return l.By + ", " + l.Issue.Body + ": " +
				show(l.Edits, func(e forge.Edit) string { return fmt.Sprint(e.By, " ", e.Assumed) })
		}
		f.OpenIssue(outsider, "Title", "first")
		s.fails(errorOf(s.ralph.Labelling(s.ctx, 1, label)), forge.ErrNotFound, "nobody has labelled")
		f.Label(writer, 1, label)
		f.Comment(outsider, 1, "A comment is no edit")
		s.same("at first", labelling(), "writer, first: ")
		f.Edit(outsider, 1, "body", "second")
		s.same("after an edit", labelling(), "writer, second: outsider false")
		f.Edit(outsider, 1, "title", "Another")
		s.same("after a new title", labelling(), "writer, second: outsider false; outsider false")
		forges.NextSecond()
		f.Unlabel(owner, 1, label)
		s.fails(errorOf(s.ralph.Labelling(s.ctx, 1, label)), forge.ErrNotFound, "")
		f.Label(owner, 1, label)
		s.same("after a new label", labelling(), "owner, second: ")
	})
}

func TestOneCommentIsEditedInPlace(t *testing.T) {
	onEach(t, func(s *scene) {
		f := s.people
		f.OpenIssue(owner, "Title", "")
		theirs := f.Comment(outsider, 1, "<!-- ralph:progress -->\n\nForged")
		f.Comment(bot, 1, "By a person who shares the login")

		f.Inject("^POST .*/comments", 1, forges.LostReply)
		s.persist(func() error { return errorOf(s.ralph.PutComment(s.ctx, 1, "progress", "Started")) })
		must(s.open(f.Token(bot)).PutComment(s.ctx, 1, "progress", "Done"))(s)
		for _, r := range s.requestsOf(func() { must(s.ralph.PutComment(s.ctx, 1, "progress", "Done"))(s) }) {
			s.same("with nothing new, "+r.Route+" only reads", strings.HasPrefix(r.Route, "GET"), true)
		}
		describe := func(c forge.Comment) string { return c.Author + "|" + c.Key + "|" + c.Body }
		s.same("comments", show(must(s.ralph.Comments(s.ctx, 1))(s), describe),
			"outsider||Forged; bot||By a person who shares the login; bot|progress|Done")

		forges.NextSecond()
		f.Call(writer, fmt.Sprint("PATCH /issues/comments/", theirs), files{"body": "Changed"}, nil)
		all := must(s.ralph.Comments(s.ctx, 1))(s)
		s.same("editors", []any{all[0].Editor, all[0].Edited.IsZero(), all[1].Editor, all[1].Edited.IsZero()},
			[]any{writer, false, "", true})

		long := must(s.ralph.PutComment(s.ctx, 1, "long", strings.Repeat("é", 70_000)))(s)
		s.same("a long comment is cut and keeps its key", []any{long.Key, len(long.Body) < 65536}, []any{"long", true})
	})
}

func TestAPullRequestFromDraftToMerge(t *testing.T) {
	onEach(t, func(s *scene) {
		f, head := s.people, forge.Head{Branch: "ralph/work"}
		f.Push(owner, "main", files{"a": "a\n"})
		commit := f.Push(bot, head.Branch, files{"b": "one\ntwo\n"})
		ours, other := f.OpenIssue(owner, "Ours", ""), f.OpenIssue(owner, "Another", "")
		s.fails(errorOf(s.ralph.FindPullRequest(s.ctx, head, "main")), forge.ErrNotFound, head.Branch)

		p := forge.Proposal{Key: "run 1", Head: head, Base: "main", Title: "Start", Body: "So far", Draft: true}
		var pr forge.PullRequest
		f.Inject("^POST .*/pulls$", 1, forges.LostReply)
		s.persist(func() (err error) { pr, err = s.ralph.PutPullRequest(s.ctx, p); return err })
		s.same("the draft",
			[]any{pr.Key, pr.Title, pr.Body, pr.Draft, pr.Open, pr.Head, pr.Base, pr.Commit, f.PullRequests()[0].Draft},
			[]any{"run 1", "Start", "So far", true, true, head, "main", commit, true})
		f.Label(owner, pr.Number, label)
		s.same("a pull request among the issues", s.issues(), "")
		s.fails(errorOf(s.ralph.Issue(s.ctx, pr.Number)), forge.ErrNotFound, "is a pull request")

		words := fmt.Sprintf("Fixes #%d, closes %s#%[1]d, closes %[3]s", other, f.Repo, f.Issue(other).URL)
		p.Title, p.Body = words, fmt.Sprintf("Closes #%d\n\n%s\n\n%s",
			ours, markdown.Inert(words, 999), markdown.InertCode("```\n"+words, 999))
		for _, p.Draft = range []bool{false, true, false} {
			s.same("draft", []bool{must(s.ralph.PutPullRequest(s.ctx, p))(s).Draft, f.PullRequests()[0].Draft},
				[]bool{p.Draft, p.Draft})
		}
		s.review(pr.Number)

		f.Merge(pr.Number)
		s.same("the issues", []string{f.Issue(ours).State, f.Issue(other).State}, []string{"closed", "open"})
		merged := must(s.ralph.PullRequest(s.ctx, pr.Number))(s)
		s.same("open, merged", []bool{merged.Open, merged.Merged}, []bool{false, true})
		s.same("the same key after the merge", must(s.ralph.PutPullRequest(s.ctx, p))(s).Merged, true)
		s.same("pull requests", len(f.PullRequests()), 1)

		f.Push(bot, head.Branch, files{"c": "c\n"})
		p.Key = "run 2"
		next := must(s.ralph.PutPullRequest(s.ctx, p))(s)
		f.Close(owner, next.Number)
		latest := must(s.ralph.FindPullRequest(s.ctx, head, "main"))(s)
		s.same("the latest", []any{latest.Number, latest.Key, latest.Open, latest.Merged},
			[]any{pr.Number + 1, "run 2", false, false})
	})
}

// review answers each kind of comment once, though each answer's reply is lost.
func (s *scene) review(number int) {
	f := s.people
	f.Comment(outsider, number, "general")
	f.Review(writer, number, "summary", forges.Line{File: "b", Line: 2, Body: "rename<!-- hidden -->"})
	theirs := func(all []forge.Comment) (shown map[string]bool) {
		shown = map[string]bool{}
		for _, c := range all {
			if c.Key == "" {
				shown[fmt.Sprint(c.Kind, " ", c.Author, " ", c.File, ":", c.Line, " ", c.Body)] = c.Answered
			}
		}
		return shown
	}
	want := func(answered bool) map[string]bool {
		return map[string]bool{
			"comment outsider :0 general": answered, "review writer :0 summary": answered, "line writer b:2 rename": answered,
		}
	}
	all := must(s.ralph.ReviewComments(s.ctx, number))(s)
	s.same("the review", theirs(all), want(false))
	for _, c := range all {
		f.Inject("^POST .*/(comments|replies|reviews)$", 1, forges.LostReply)
		s.persist(func() error { return s.ralph.Reply(s.ctx, number, c, "Done") })
	}
	s.same("the answered review", theirs(must(s.ralph.ReviewComments(s.ctx, number))(s)), want(true))
	places := map[string]int{}
	for _, c := range f.Comments(number) {
		if c.User.Login == bot {
			places[c.File]++
		}
	}
	s.same("replies by file", places, map[string]int{"": 2, "b": 1})
}

func TestAPullRequestFromAFork(t *testing.T) {
	onEach(t, func(s *scene) {
		f := s.people
		f.Push(owner, "main", files{"a": "a\n"})
		fork := f.Fork()
		commit := fork.Push(bot, "work", files{"b": "b\n"})
		mine, parent := must(s.ralph.In(fork.Repo).Repository(s.ctx))(s), must(s.ralph.Repository(s.ctx))(s)
		s.same("the fork", []any{mine.Parent, mine.CanPush, parent.CanPush}, []any{f.Repo, true, false})
		s.same("the check", s.ralph.Check(s.ctx, forge.Uses{}), nil)

		p := forge.Proposal{Key: "k", Head: forge.Head{Repo: fork.Repo, Branch: "work"}, Base: "main", Title: "Work"}
		first := must(s.ralph.PutPullRequest(s.ctx, p))(s)
		p.Title = "More"
		again := must(s.ralph.PutPullRequest(s.ctx, p))(s)
		s.same("the pull request", []any{again.Number, again.Title, again.Head, again.Commit},
			[]any{first.Number, "More", p.Head, commit})
		s.fails(errorOf(s.ralph.FindPullRequest(s.ctx, forge.Head{Branch: "work"}, "main")), forge.ErrNotFound, "")
		s.same("the owner can write", must(s.ralph.CanWrite(s.ctx, owner))(s), true)
		can, _ := s.ralph.CanWrite(s.ctx, outsider) // GitHub does not tell
		s.same("an outsider can write", can, false)

		p.Title = "Not theirs to change"
		s.same("another user's", must(s.open(f.Token(writer)).PutPullRequest(s.ctx, p))(s).Title, "More")
	})
}

func TestResultsAndLogs(t *testing.T) {
	onEach(t, func(s *scene) {
		f := s.people
		commit := f.Push(owner, "main", files{"a": "a\n"})
		results := func() []forge.Result { return must(s.ralph.Results(s.ctx, commit))(s) }
		s.same("no result", forge.Overall(results()), forge.Pending)
		f.SetStatus(commit, "lint", "success", "")
		f.SetStatus(commit, "test", "pending", "starting\n")
		s.same("one pending", forge.Overall(results()), forge.Pending)

		f.SetStatus(commit, "test", "failure", strings.Repeat("noise\n", 50_000)+"\x1b[31mFAIL\x1b[0m TestSum\n")
		all := results()
		s.same("one failed", []any{forge.Overall(all), len(all)}, []any{forge.Failed, 2})
		for _, r := range all {
			log := must(s.ralph.Log(s.ctx, r))(s)
			want := map[string]string{"lint": "lint: success", "test": "noise\nFAIL TestSum"}[r.Name]
			if !strings.HasSuffix(log, want) || len(log) > 20_000 {
				s.Errorf("the log of %s has %d bytes, and ends in %q", r.Name, len(log), log[max(len(log)-80, 0):])
			}
		}
		f.SetStatus(commit, "test", "success", "ok\n")
		s.same("run again", forge.Overall(results()), forge.Passed)
		aPage := map[string]int{forges.Gitea: 50, forges.GitHub: 100}[f.Kind]
		for n := range aPage {
			f.SetStatus(commit, fmt.Sprint("job", n), "success", "")
		}
		s.same("results on several pages", len(results()), aPage+2)
	})
}

func TestAnIdlePollOf200IssuesCostsAHandfulOfRequests(t *testing.T) {
	onEach(t, func(s *scene) {
		f := s.people
		for range 10 {
			f.Close(owner, f.OpenIssue(owner, "Done", ""))
		}
		for n := range 200 {
			f.OpenIssue(owner, "Task", fmt.Sprint("Depends on #", 1+n%10), label)
		}
		forges.NextSecond()
		poll := func(want int) { s.same("issues", len(must(s.ralph.Issues(s.ctx, label))(s)), want) }
		poll(200)
		poll(200)
		poll(200)
		idle := s.requestsOf(func() { poll(200) })
		if s.Logf("an idle poll: %v", idle); len(idle) > 6 {
			s.Errorf("it took %d requests", len(idle))
		}
		for _, r := range idle {
			if f.Kind == forges.GitHub && strings.Contains(r.Route, "labels=") { // Gitea sends no ETag
				s.same(r.Route, r.Status, 304)
			}
		}
		f.OpenIssue(owner, "One more, after pages that are all full", "", label)
		poll(201)
	})
}
