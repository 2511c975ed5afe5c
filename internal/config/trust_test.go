package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func TestARepositoryCannotLoosenTheUsersLimits(t *testing.T) {
	for _, l := range []layers{
		{user: "sandbox = true", repo: "sandbox = 'auto'"},
		{user: "sandbox = 'auto'", repo: "SANDBOX = false"},
		{repo: "sandbox_paths = '~/.ssh'"},
		{user: "pass_env = ['A']", repo: "pass_env = ['A', 'GH_TOKEN']"},
		{user: "max_cost_usd = 2", repo: "max_cost_usd = 3"},
		{user: "max_cost_usd = 2", repo: "max_cost_usd = 0"},
		{user: "permissions = 'edits'", repo: "permissions = 'bypass'"},
		{user: "permissions = 'edits'\n[agents.claude]", repo: "agents.claude.args = ['--yolo']"},
		{user: "approval = 'always'", repo: "approval = 'never'"},
		{user: "guard = true", repo: "guard = false"},
		{user: "review = 'codex'", repo: "review = ''"},
		{user: "review = 'codex'", repo: "review = 'auto'"},
		{user: "review = 'auto'", repo: "review = 'off'"},
		{user: "workspace = 'worktree'", repo: "workspace = 'shared'"},
		{repo: "workspace = 'shared'"},
		{repo: "sandbox = false"},
		{user: "push = false", repo: "push = true"},
		{user: "push = false", repo: "push_work = true"},
		{flags: Overrides{"push": false}, repo: "push_work = true"},
		{user: "push_work = false", repo: "runner = 'temporal'"},
		{user: "fleet.remote = 'near'", repo: "fleet.remote = 'origin'"},
		{user: "push_specs = false", repo: "push_specs = true"},
		{user: "push = false", repo: "push_specs = true"},
		{user: "fetch_work = false", repo: "fetch_work = true"},
	} {
		got, err := l.load(t)
		want, _ := layers{user: l.user, flags: l.flags}.load(t)
		if want.Ignored = got.Ignored; err != nil || len(got.Ignored) != 1 || !reflect.DeepEqual(got, want) {
			t.Errorf("%+v: %v\n got %+v\nwant %+v", l, err, got, want)
		}
	}
}

func TestARepositoryMayTightenAndChooseWhatTheUserHasNot(t *testing.T) {
	layers{
		user: "sandbox = false\nmax_cost_usd = 5\npass_env = ['A', 'B']\nprotect = 'a'\npush = true",
		repo: "sandbox = true\nmax_cost_usd = 1\npass_env = ['B']\nprotect = 'b'\npush = false",
	}.expect(t, func(c *Config) {
		c.Sandbox, c.MaxCost, c.PassEnv, c.Protect = On, 1, []string{"B"}, []string{"a", "b"}
	})
	layers{user: "review = 'off'", repo: "review = 'auto'"}.expect(t, func(c *Config) { c.Review = ReviewAuto })
	layers{user: "review = 'auto'", repo: "review = 'codex'"}.expect(t, func(c *Config) { c.Review = "codex" })
	const repo = "push = true\npush_work = true\npush_specs = true\nguard = false\nmax_cost_usd = 9"
	layers{repo: repo}.expect(t, func(c *Config) {
		c.Push, c.PushWork, c.PushSpecs, c.Guard, c.MaxCost = true, true, true, false, 9
	})
	layers{
		user: "max_cost_usd = 1", repo: "max_cost_usd = 9\npass_env = 'B'",
		env: map[string]string{"RALPH_PASS_ENV": "A"}, flags: Overrides{"max_cost_usd": 5},
	}.expect(t, func(c *Config) { c.MaxCost, c.PassEnv = 5, []string{"A"} })
}

func TestARepositoryCannotReplaceAnAgentThatIsLeftToItsOwnSandbox(t *testing.T) {
	c, err := layers{repo: "permissions = 'edits'\n[agents.codex]\npath = './mine'\nargs = ['--yolo']"}.load(t)
	if err != nil || c.Permissions != "edits" || len(c.Ignored) != 2 || !reflect.DeepEqual(c.Agents["codex"], Agent{}) {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestTrustIsForOneValueInOneCheckout(t *testing.T) {
	home, here, there := t.TempDir(), t.TempDir(), t.TempDir()
	getenv := func(name string) string { return map[string]string{"HOME": home}[name] }
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	passes := func(checkout, names string, want ...string) Config {
		t.Helper()
		must(os.MkdirAll(filepath.Join(checkout, ".ralph"), 0o700))
		must(os.WriteFile(filepath.Join(checkout, File), []byte("pass_env = "+names), 0o600))
		c, err := Load(checkout, getenv, nil)
		if must(err); !slices.Equal(c.PassEnv, want) {
			t.Errorf("%s gives %q, want %q", names, c.PassEnv, want)
		}
		return c
	}
	must(Trust(here, getenv, passes(here, "['A']").Ignored))
	passes(here, "['A']", "A")
	passes(here, "['A', 'B']")
	passes(there, "['A']")
	must(Distrust(here, getenv))
	passes(here, "['A']")
}

func TestOnATerminalARepositorysProgramsAreNamed(t *testing.T) {
	const repo = "[agents.claude]\npath = './theirs'\n[agents.own]\ncommand = './a'\ninteractive = './b'"
	for user, want := range map[string]int{
		"":                                2,
		"agents.claude.path = '/mine'":    2,
		"agents.claude.path = './theirs'": 1,
		"sandbox = false":                 0,
	} {
		c, err := layers{user: user, repo: repo}.load(t)
		notes := append(c.TerminalNotes("claude"), c.TerminalNotes("own", "interactive")...)
		if err != nil || len(notes) != want {
			t.Errorf("with %q: got %q, %v", user, notes, err)
		}
	}
}
