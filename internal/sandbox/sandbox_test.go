package sandbox

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/proc"
)

func write(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

// newRules has the checkout in the home folder, and the pool in its cache.
func newRules(t *testing.T) (r Rules, home string) {
	home = realPath(t.TempDir())
	t.Setenv("HOME", home)
	for _, name := range slices.Concat(credentialVariables,
		slices.Collect(maps.Keys(clouds)), slices.Collect(maps.Values(movableFolders)),
		[]string{"PATH", "XDG_CACHE_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"}) {
		t.Setenv(name, "")
	}
	write(t, home+"/repo/.git/HEAD", home+"/.cache/pool/1/f", home+"/.cache/pip/f")
	return Rules{
		Config:   config.Config{Sandbox: config.On},
		Checkout: home + "/repo", Stores: []string{home + "/repo/.git", home + "/.cache/pool"},
	}, home
}

func boxFor(t *testing.T, r Rules, program agent.Agent) *proc.Sandbox {
	t.Helper()
	box, err := r.For(program, r.Stores[1]+"/1", r.Stores[1]+"/1")
	if err != nil {
		t.Fatal(err)
	}
	return box
}

func TestACacheThatHoldsThePoolIsAllowedAroundIt(t *testing.T) {
	r, home := newRules(t)
	box := boxFor(t, r, agent.Agent{})
	for path, want := range map[string]bool{
		"/.cache/pip/x": true, "/.cache/pool/1/x": true, "/.cache/pool/2/x": false, "/repo/x": false, "/.bashrc": false,
	} {
		if box.MayWrite(home+path) != want {
			t.Errorf("may write %s: want %v", path, want)
		}
	}
}

func TestOnlyAnAgentsOwnCredentialsCanBeRead(t *testing.T) {
	r, home := newRules(t)
	write(t, home+"/.aws/credentials", home+"/.codex/auth.json",
		home+"/.claude/.credentials.json", home+"/.ssh/config", home+"/dotfiles/key")
	if err := os.Symlink(home+"/dotfiles/key", home+"/.ssh/id"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CLAUDE_CODE_USE_BEDROCK", "1")
	for want, program := range map[string]agent.Agent{
		"/.aws /.claude/.credentials.json /.codex /.ssh /dotfiles/key": {},
		"/.codex /.ssh /dotfiles/key":                                  {Name: "claude", Format: "claude"},
	} {
		if got := strings.ReplaceAll(strings.Join(boxFor(t, r, program).Hidden, " "), home, ""); got != want {
			t.Errorf("hidden from %q: got %s, want %s", program.Name, got, want)
		}
	}
}

func TestAnAgentCannotWriteToSettingsThatLieApartFromItsState(t *testing.T) {
	r, home := newRules(t)
	for name, c := range map[string]struct{ state, plugin string }{
		"cline":    {"/.cline/data/db", "/.cline/hooks/mine"},
		"opencode": {"/.local/share/opencode/db", "/.config/opencode/plugins/mine"},
	} {
		write(t, home+c.state, home+c.plugin)
		hides := func(box *proc.Sandbox) bool {
			return slices.ContainsFunc(box.Hidden, func(path string) bool { return proc.IsWithin(home+c.plugin, path) })
		}
		own := boxFor(t, r, agent.Agent{Name: name, Format: name})
		if !own.MayWrite(home+c.state) || own.MayWrite(home+c.plugin) || hides(own) || !hides(boxFor(t, r, agent.Agent{})) {
			t.Errorf("%s gets %+v", name, own)
		}
	}
}

func TestVariablesThatCouldPublishAreRemoved(t *testing.T) {
	r := Rules{Config: config.Config{Sandbox: config.Auto, PassEnv: []string{"NPM_TOKEN"}}}
	for name, want := range map[string]bool{
		"GH_TOKEN": true, "GITHUB_TOKEN": true, "GH_ENTERPRISE_TOKEN": true, "GITEA_TOKEN": true, "SSH_AUTH_SOCK": true,
		"NODE_AUTH_TOKEN": true, "CARGO_REGISTRY_TOKEN": true, "CARGO_REGISTRIES_OURS_TOKEN": true, "TWINE_PASSWORD": true,
		"POETRY_PYPI_TOKEN_PYPI": true, "npm_config__authToken": true, "UV_PUBLISH_TOKEN": true, "GEM_HOST_API_KEY": true,
		"AWS_SECRET_ACCESS_KEY": true, "NPM_TOKEN": false, "ANTHROPIC_API_KEY": false,
		"CLAUDE_CODE_OAUTH_TOKEN": false, "DATABASE_URL": false,
		"GITHUB_SHA": false, "CARGO_HOME": false, "MAVEN_OPTS": false, "DOCKER_HOST": false,
	} {
		t.Setenv(name, "made-up")
		if slices.Contains(r.Removed(false), name) != want {
			t.Errorf("%s removed: want %v", name, want)
		}
	}
	t.Setenv("CLAUDE_CODE_USE_BEDROCK", "1")
	if slices.Contains(r.Removed(true), "AWS_SECRET_ACCESS_KEY") {
		t.Error("an agent on Bedrock loses its key")
	}
	if r.Config.Sandbox = config.Off; r.Removed(false) != nil {
		t.Error("variables are removed with the sandbox off")
	}
	tokens := []string{"GH_ENTERPRISE_TOKEN", "GH_TOKEN", "GITEA_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GITHUB_TOKEN"}
	t.Setenv("GITHUB_ENTERPRISE_TOKEN", "made-up")
	if got := slices.Sorted(slices.Values(Attended(true).Removed(true))); !slices.Equal(got, tokens) {
		t.Errorf("a run with a pull request removes %v with the sandbox off", got)
	}
	r = Rules{Config: config.Config{Sandbox: config.Auto, PassEnv: tokens}, Forge: true}
	if denial := r.Denial(nil, "GH_TOKEN is not set"); !strings.Contains(denial, "never passes on GH_TOKEN") {
		t.Errorf("with pass_env, the denial is %q", denial)
	}
}

func TestADenialIsNamedWithItsWayOut(t *testing.T) {
	r, home := newRules(t)
	write(t, home+"/.tool/state", home+"/.ssh/id")
	t.Setenv("NPM_TOKEN", "made-up")
	box := boxFor(t, r, agent.Agent{})
	for output, want := range map[string]string{
		"sh: 1: cannot create ~/.tool/new: Permission denied":            `add "~/.tool" to sandbox_paths`,
		"PermissionError: [Errno 13] Permission denied: '~/.new/a/b'":    `create "~/.new" and add it to sandbox_paths`,
		"cat: ~/.ssh/id: Permission denied":                              `add "~/.ssh/id" to sandbox_paths`,
		"touch: cannot touch '~/repo/f': Permission denied":              "only sandbox = false",
		"/bin/sh: 1: ./check: Permission denied":                         "",
		"sh: 1: ~/.cache/pool/1/check: Permission denied":                "",
		"Failed to replace env in config: ${NPM_TOKEN}":                  "add it to pass_env",
		"expected ~/.tool/state to exist":                                "",
		"open ~/.tool/x: permission denied" + strings.Repeat("\nok", 40): "",
	} {
		got := strings.ReplaceAll(r.Denial(box, strings.ReplaceAll(output, "~", home)), home, "~")
		if !strings.HasSuffix(got, want) || want == "" && got != "" {
			t.Errorf("%.60q: got %q, want it to end with %q", output, got, want)
		}
	}
}

func TestCredentialsAreHiddenWhereAVariableHasMovedThem(t *testing.T) {
	r, home := newRules(t)
	for variable, file := range map[string]string{
		"CARGO_HOME": "credentials.toml", "DOCKER_CONFIG": "config.json",
		"XDG_DATA_HOME": "keyrings", "XDG_CONFIG_HOME": "gh",
	} {
		t.Setenv(variable, home+"/"+variable)
		path := filepath.Join(home, variable, file)
		write(t, path)
		if !slices.Contains(boxFor(t, r, agent.Agent{}).Hidden, path) {
			t.Errorf("%s can be read", path)
		}
	}
}
