package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

// layers are the inputs of one Load.
type layers struct {
	user, repo string
	env        map[string]string
	flags      Overrides
}

func (l layers) load(t *testing.T) (Config, error) {
	t.Helper()
	home, checkout := t.TempDir(), t.TempDir()
	for file, content := range map[string]string{
		filepath.Join(home, ".config/ralph/config.toml"): l.user,
		filepath.Join(checkout, File):                    l.repo,
	} {
		if content == "" {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(checkout, func(name string) string {
		if name == "HOME" {
			return home
		}
		return l.env[name]
	}, l.flags)
}

// expect loads the layers and compares the result with the defaults as changed.
func (l layers) expect(t *testing.T, change func(*Config)) {
	t.Helper()
	want := defaults()
	want.MaxParallelChecks = want.MaxParallelTurns
	change(&want)
	got, err := l.load(t)
	got.reposPrograms = nil // it has a test of its own
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%+v: %v\n got %#v\nwant %#v", l, err, got, want)
	}
}

func TestLayers(t *testing.T) {
	layers{
		user: "agent = 'codex'\nmodel = 'user'\nbranch = 'user'\nmax_parallel_turns = 4\nverify = 'user'\n" +
			"[agents.claude]\npath = '/opt/claude'\nargs = ['user']\n[agents.mine]\ncommand = './mine'",
		repo: "model = 'repo'\nbranch = 'repo'\nsetup = []\ncopy = './.env'\nturn_timeout = '1h'\n" +
			"agents.claude.args = ['repo']",
		env: map[string]string{
			"RALPH_BRANCH": "env", "RALPH_MAX_PARALLEL_TURNS": "5", "RALPH_PUSH": "1", "RALPH_TASK": "T1",
		},
		flags: Overrides{
			"max_parallel_turns": 6, "max_attempts": 2.0, "verify": []string{}, "cache": []any{"out/"}, "model": nil,
		},
	}.expect(t, func(c *Config) {
		c.Agent, c.Model, c.Branch, c.Push, c.TurnTimeout = "codex", "repo", "env", true, time.Hour
		c.MaxParallelTurns, c.MaxParallelChecks, c.MaxAttempts = 6, 6, 2
		c.Verify, c.Setup, c.Copy, c.Cache = []string{}, []string{}, []string{".env"}, []string{"out"}
		c.Agents = map[string]Agent{
			"claude": {Path: "/opt/claude", Args: []string{"repo"}},
			"mine":   {Command: []string{"./mine"}, Format: "text"},
		}
	})
}

func TestUserFile(t *testing.T) {
	for xdg, want := range map[string]string{"/x": "/x/ralph/config.toml", "relative": "/h/.config/ralph/config.toml"} {
		env := map[string]string{"HOME": "/h", "XDG_CONFIG_HOME": xdg}
		if got := userFile(func(name string) string { return env[name] }); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestListsInTheEnvironment(t *testing.T) {
	for value, want := range map[string][]string{
		"":             nil,
		"[]":           {},
		"make a, b":    {"make a, b"},
		`["a", 'b c']`: {"a", "b c"},
		"[ -f x ]":     {"[ -f x ]"},
	} {
		layers{env: map[string]string{"RALPH_VERIFY": value}}.expect(t, func(c *Config) { c.Verify = want })
	}
}

func TestFilesAsSaved(t *testing.T) {
	const source = "# Settings\r\nRunner = 'TMUX'\r\n"
	for _, saved := range []string{
		source, "\ufeff" + source, strings.ReplaceAll(source, "\n", ""),
		"\xff\xfe" + strings.Join(strings.Split(source, ""), "\x00") + "\x00",
	} {
		layers{repo: saved}.expect(t, func(c *Config) { c.Runner = "tmux" })
	}
}

func TestKeysLoadAtTheirDefaults(t *testing.T) {
	layers{repo: `
fallback = []
max_cost_usd = 0.0
max_limit_wait = "6h"
`}.expect(t, func(*Config) {})
}

func TestFileErrors(t *testing.T) {
	for source, want := range map[string]string{
		"\nmax_atempts = 2":           ".ralph/config.toml:2: unknown key max_atempts (did you mean max_attempts?)",
		"protect = ['a[']":            `:1: protect has "a[", which is no pattern`,
		"zzz = 1\naaa = 1":            ":1: unknown key zzz: remove it",
		"timeout = '1m'":              "did you mean turn_timeout, idle_timeout",
		"[agnets.x]\ncommand = 'x'":   ":1: unknown key agnets (did you mean agents?)",
		"[delegation]\ntimeot = '1s'": ":2: unknown key delegation.timeot (did you mean delegation.timeout?)",
		"\nagent = claude":            ":2: not valid TOML",
		"turn_timeout = 30m":          "put text in quotes",
		"push = True":                 "in lower case",
		"agent = “claude”":            "straight quotes",
		"push = true\npush = false":   ":2: not valid TOML",
		"push = true\nPUSH = false":   ":2: PUSH is already set on line 1",
		"push = 'yes'":                `:1: push must be true or false, not "yes"`,
		"model = 4":                   "model must be a string in quotes, not 4",
		"runner = 'tmxu'":             `must be process, tmux or temporal, not "tmxu" (did you mean tmux?)`,
		"idle_timeout = 30":           "must be a duration",
		"idle_timeout = '-1s'":        "above zero",
		"max_attempts = 0":            "from 1 to 1000, not 0",
		"max_attempts = 1.5":          "whole number",
		"verify = ['a', 1]":           `must be a list of strings`,
		"verify = ''":                 "empty command",
		"plan = ''":                   "plan is empty",
		"copy = ['a/../../b']":        "not a path inside",
		"copy = ['~/.env']":           "not a path inside",
		"cache = ['/var']":            "not a path inside",
		"cache = ['./.git/hooks']":    "not a path inside",
		"sandbox_paths = ['out']":     `:1: sandbox_paths has "out", which must start with / or ~/`,
		"max_cost_usd = -5":           "must be a number of dollars",
		"[delegation]\nproject = '../p'": `:2: delegation.project must be the name of one folder, ` +
			`such as "shop", not "../p"`,
		"agent = 'cluade'":                        `:1: unknown agent "cluade" (did you mean claude?)`,
		"agents = ['x']":                          "must be a table",
		"[[agents.x]]":                            "must be a table",
		"[agents.'a/b']":                          "cannot name an agent",
		"\n[agents.x]":                            ":2: [agents.x] is not a built-in agent and has no command",
		"[agents.x]\ncommand = []":                ":2: agents.x.command names no program",
		"[agents.x]\ncommand = 'a -b'":            `as in ["a", "-b"]`,
		"[agents.x]\ncommand = 'a'\nargs = ['b']": "put them in the command",
		"[agents.x]\ncommand = 'a'\npush = true":  ":3: unknown key agents.x.push: move push above",
		"[agents]\nx = { comand = ['a'] }":        ":2: unknown key agents.x.comand (did you mean command?)",
		"[agents.claude]\nformat = 'text'":        "takes only path and args",
	} {
		if _, err := (layers{repo: source}).load(t); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", source, err, want)
		}
	}
}

func TestErrorsNameTheirLayer(t *testing.T) {
	for want, l := range map[string]layers{
		".config/ralph/config.toml:1: push must": {user: "push = 1"},
		"RALPH_MAX_ATTEMPTS: max_attempts must":  {env: map[string]string{"RALPH_MAX_ATTEMPTS": "many"}},
		"RALPH_VERIFY: verify must":              {env: map[string]string{"RALPH_VERIFY": `["a", "b"`}},
		"RALPH_SANDBOX: sandbox":                 {env: map[string]string{"RALPH_SANDBOX": "maybe"}},
		"-j: max_parallel_turns must":            {flags: Overrides{"max_parallel_turns": 0}},
		"--agent: unknown agent":                 {repo: "agent = 'claude'", flags: Overrides{"agent": "nobody"}},
	} {
		if _, err := l.load(t); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestStarterLoads(t *testing.T) {
	layers{repo: string(Starter("", nil))}.expect(t, func(*Config) {})
	checks := []string{"go test ./...", "grep \"a\\b\" 'é'\n\x7f"}
	layers{repo: string(Starter("claude", checks))}.expect(t, func(c *Config) { c.Agent, c.Verify = "claude", checks })
}

func TestTheManualsDefaultsAreTheRealOnes(t *testing.T) {
	var file string
	for _, k := range Keys() {
		if k.About == "" || k.Default == "" && k.IfUnset == "" {
			t.Errorf("%s lacks a meaning or a default", k.Name)
		}
		if k.Default != "" {
			file += k.Name + " = " + k.Default + "\n"
		}
	}
	written, err := layers{repo: file}.load(t)
	if err != nil {
		t.Fatal(err)
	}
	unset, _ := layers{}.load(t)
	if got, want := fmt.Sprintf("%+v", written), fmt.Sprintf("%+v", unset); got != want {
		t.Errorf("written out, the defaults give\n%s\nwant\n%s", got, want)
	}
}
