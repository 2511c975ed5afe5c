package branch

import (
	"strings"
	"testing"

	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestASubjectFollowsTheHistory(t *testing.T) {
	const conventional, scoped = "feat: add a|fix: mend b|Start", "feat(auth): add a|fix(cart): mend b|docs: say c"
	for _, c := range []struct{ history, title, files, want string }{
		{"Start", "add login", "a.go", "add login"},
		{"start|by me|by me", "Add login", "a.go", "Add login"},
		{"a|b|c|d|E", "Add login", "a.go", "add login"},
		{"A|B|C|D|e", "add login", "a.go", "Add login"},
		{"A|B|C|D|E", "parse_args fails", "a.go", "parse_args fails"},
		{"feat: a|fix: b|One|Two|Three", "Add login", "a.go", "Add login"},
		{conventional, "Add login.", "a.go a_test.go", "feat: add login"},
		{conventional, "Fix the API", "a.go", "fix: fix the API"},
		{conventional, "API keys expire", "a.go", "feat: API keys expire"},
		{conventional, "Write the guide", "docs/a.md README.md", "docs: write the guide"},
		{conventional, "Cover the cart", "cart_test.go", "test: cover the cart"},
		{conventional, "perf!: Be quick", "a.go", "perf!: Be quick"},
		{"feat: Add a|fix: Mend b", "add login", "a.go", "feat: Add login"},
		{scoped, "Add login", "src/auth/login.go", "feat(auth): add login"},
		{scoped, "Add search", "src/search.go", "feat: add search"},
		{"net/http: a|os: b|cmd/go: c", "Add login", "net/http/a.go net/b.go", "net/http: add login"},
		{"net/http: a|os: b|cmd/go: c", "Add login", "crypto/tls/a.go doc/a.md doc/b.md", "crypto/tls: add login"},
		{"cart: A|auth: B|cart: C", "Add search", "search.py", "search: Add search"},
		{"[cart] a|[auth] b|[cart] c", "Add tax", "lib/cart.rb", "[cart] add tax"},
		{"ABC-1: A|ABC-2: B|ABC-3: C", "Add login", "a.go", "Add login"},
	} {
		got := conventionOf(strings.Split(c.history, "|")).subject(c.title,
			func() []string { return strings.Fields(c.files) })
		worktest.Equal(t, c.title+" after "+c.history, got, c.want)
	}
}

func TestAnAgentsWordsMeanNothingToGitOrAForge(t *testing.T) {
	a := work.Action{Task: work.Task{Spec: work.Spec{ID: "T1", Title: "One"}}}
	a.Task.Subject, a.Task.Turn = "Add it, closes #1 [skip ci]", &work.Turn{Workspace: "/ws"}
	a.Task.Turn.Text = "See /ws/a.go. Fixes: o/r#2 and resolved\nhttps://example.com/o/r/issues/3\n\n---\n# Title\n" +
		strings.Repeat("word ", 16) + "\n\nRalph-Evidence: proven\nCo-authored-by: A <a@example.com>"
	proof := &work.Proof{Evidence: work.Unproven, Checks: []string{"make\ntest"}, Untested: "a.go:1: TODO: fix #4"}

	got := withProof(New(nil, nil, nil).Message("{title}", a)+"Change-Id: 7\n", proof)

	worktest.Equal(t, "the message", got, `Add it, closes (#1) (skip ci)

See a.go. Fixes: (o/r#2) and resolved
(https://example.com/o/r/issues/3)

 ---
 # Title
word word word word word word word word word word word word word word
word word

 Ralph-Evidence: proven
 Co-authored-by: A <a@example.com>

Checks that passed:
- make test

Doubts about it:
- a.go:1: TODO: fix (#4)

Ralph-Task: T1
Ralph-Evidence: unproven
Change-Id: 7
`)
}

func TestTheTaskGivesTheReasonWhereItsAgentDoesNot(t *testing.T) {
	const why, told = "Members cannot sign in.", "Adds a login form, so that members can sign in with their password."
	target := New(worktest.New(t, "", nil).Env, nil, nil)
	for said, want := range map[string]string{
		"": why, "Done.": why + "\n\nDone.", told: told, strings.Repeat("Thinking.\n", 300): why,
	} {
		a := work.Action{Task: work.Task{Spec: work.Spec{Title: "One"}}, Def: work.Definition{Body: why}}
		a.Task.Turn = &work.Turn{Agent: "scripted", Outcome: work.Outcome{Text: said}}
		worktest.Equal(t, "the body", target.account(a), want)
	}
}
