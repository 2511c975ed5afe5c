package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ralph/internal/proc"
)

// only clears the variables that decide on api, but for the named ones.
func only(t *testing.T, set ...string) {
	t.Helper()
	keys := []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "OPENAI_BASE_URL", proc.TurnVariable}
	for _, name := range append(keys, markers()...) {
		t.Setenv(name, "")
	}
	for _, name := range set {
		t.Setenv(name, "1")
	}
}

func TestAPIIsChosenOnlyWithAKeyAndNoOtherAgent(t *testing.T) {
	for _, c := range []struct{ programs, variables, want string }{
		{"ralph-agent", "ANTHROPIC_API_KEY", API},
		{"ralph-agent", "OPENAI_API_KEY", API},
		{"ralph-agent", "OPENAI_BASE_URL", ""},
		{"ralph-agent", "", ""},
		{"api", "OPENAI_API_KEY", ""},
		{"ralph-agent opencode", "ANTHROPIC_API_KEY", "opencode"},
		{"ralph-agent", "ANTHROPIC_API_KEY CLAUDECODE", ""},
		{"ralph-agent", "ANTHROPIC_API_KEY INSIDE_RALPH_AGENT", ""},
		{"ralph-agent", "ANTHROPIC_API_KEY " + proc.TurnVariable, ""},
	} {
		only(t, strings.Fields(c.variables)...)
		if got := Installed(nil, install(t, strings.Fields(c.programs)...)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAPISaysWhatItLacks(t *testing.T) {
	only(t)
	if _, err := Resolve(API, nil, install(t)); err == nil || !strings.Contains(err.Error(), "neither beside ralph") {
		t.Errorf("with no program: %v", err)
	}
	if err := (Agent{Format: API}).Ready(Bypass); err == nil || !strings.Contains(err.Error(), "ANTHROPIC_API_KEY") {
		t.Errorf("with no key: %v", err)
	}
	only(t, "OPENAI_BASE_URL")
	if err := (Agent{Format: API}).Ready(Bypass); err != nil {
		t.Errorf("with a server of the user's own: %v", err)
	}
}

func TestAPIBesideRalphComesBeforeThePath(t *testing.T) {
	self, _ := os.Executable()
	beside := filepath.Join(filepath.Dir(self), apiProgram)
	if err := os.WriteFile(beside, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Remove(beside) })
	if got, err := Resolve(API, nil, install(t, apiProgram)); got.Path != beside {
		t.Errorf("got %q, %v", got.Path, err)
	}
}
