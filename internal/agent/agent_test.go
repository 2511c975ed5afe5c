package agent

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"ralph/internal/config"
)

// install makes empty files that pass for programs, in a folder that is all of PATH.
func install(t *testing.T, names ...string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	t.Setenv("PATH", dir)
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestResolve(t *testing.T) {
	checkout, bin := install(t, "local"), install(t, "codex", "tool")
	defs := map[string]config.Agent{
		"claude": {Path: "./local", Args: []string{"-x"}},
		"mine":   {Command: []string{"tool", "./arg"}, Interactive: []string{"./local", "{prompt}"}},
		"gemini": {Command: []string{"tool"}, Format: "acp"},
	}
	for name, want := range map[string]Agent{
		"codex":  {Format: "codex", Path: bin + "/codex"},
		"claude": {Format: "claude", Path: checkout + "/local", Args: []string{"-x"}},
		"mine": {
			Format: "text", Command: []string{bin + "/tool", "./arg"},
			Terminal: []string{checkout + "/local", "{prompt}"},
		},
		"gemini": {Format: "acp", Command: []string{bin + "/tool"}},
	} {
		want.Name, want.Checkout = name, checkout
		if got, err := Resolve(name, defs, checkout); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestResolveNamesTheWayOut(t *testing.T) {
	checkout := install(t)
	defs := map[string]config.Agent{"gone": {Command: []string{"./gone"}}, "folder": {Command: []string{"./"}}}
	for name, want := range map[string]string{
		"claude": "npm install -g @anthropic-ai/claude-code",
		"cluade": "did you mean claude?",
		"zzz":    "[agents.zzz]",
		"gone":   checkout + "/gone does not exist",
		"folder": "is not an executable file",
	} {
		if _, err := Resolve(name, defs, checkout); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestInstalledPrefersClaude(t *testing.T) {
	for want, present := range map[string][]string{
		"": nil, "codex": {"opencode", "codex"}, "claude": {"cline", "claude"},
	} {
		if got := Installed(nil, install(t, present...)); got != want {
			t.Errorf("of %v got %q, want %q", present, got, want)
		}
	}
}

func TestReady(t *testing.T) {
	t.Setenv("CLAUDE_CODE_BUBBLEWRAP", "")
	for _, c := range []struct {
		permissions, sandbox string
		uid                  int
		ready                bool
	}{
		{Bypass, "", 0, false}, {Bypass, "true", 0, false}, {Bypass, "1", 0, true}, {Edits, "", 0, true},
		{Bypass, "", 1000, true},
	} {
		t.Setenv("IS_SANDBOX", c.sandbox)
		if err := claudeReady(c.permissions, c.uid); (err == nil) != c.ready {
			t.Errorf("%+v: %v", c, err)
		}
	}
	if builtIn("cline").Ready(Edits) == nil {
		t.Error("cline has no way to allow only edits")
	}
	if err := (Agent{Format: "cline", Command: []string{"mine"}}).Ready(Edits); err != nil {
		t.Errorf("a custom command's flags are its own: %v", err)
	}
}

func builtIn(name string) Agent {
	return Agent{Name: name, Format: name, Path: name}
}

func TestArgsGoBeforeOperands(t *testing.T) {
	a := builtIn("codex")
	a.Args = []string{"--oss"}
	x := open(t, a, Request{Model: "m", Session: "s", ReadOnly: true})
	const want = "codex exec --json --skip-git-repo-check --sandbox read-only --model=m --oss resume s -"
	if got := strings.Join(x.Argv, " "); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestCustomCommandRunsAsItStands(t *testing.T) {
	a := Agent{Format: "codex", Command: []string{"mine", "-q"}}
	x := open(t, a, Request{Model: "m", Session: "s", ReadOnly: true})
	if got := strings.Join(append(x.Env, x.Argv...), " "); got != "RALPH_ACCESS=read RALPH_MODEL=m mine -q" ||
		x.LostSession() {
		t.Errorf("got %s", got)
	}
}
