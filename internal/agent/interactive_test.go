package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var custom = Agent{
	Name: "mine", Format: "text", Command: []string{"mine"}, Terminal: []string{"mine", "--ask={prompt}"},
}

func TestInteractiveCommands(t *testing.T) {
	fresh := Conversation{Prompt: "---P", Opening: "O", Model: "m", Plan: true}
	again := Conversation{Session: "s"}
	for _, c := range []struct {
		agent Agent
		talk  Conversation
		want  string
	}{
		{builtIn("claude"), fresh, "claude|--model=m|--append-system-prompt|---P|--|O"},
		{builtIn("cline"), fresh, "cline|-i|--auto-approve|false|--plan|--model=m|--|---P\n\nO"},
		{builtIn("codex"), fresh, "codex|--model=m|--|---P\n\nO"},
		{builtIn("gemini"), fresh, "gemini|--model=m|--prompt-interactive=---P\n\nO"},
		{builtIn("opencode"), fresh, "opencode|--model=m|--prompt=---P\n\nO"},
		{custom, fresh, "mine|--ask=---P\n\nO"},
		{builtIn("claude"), again, "claude|--resume=s"},
		{builtIn("cline"), again, "cline|-i|--auto-approve|false|--id=s"},
		{builtIn("codex"), again, "codex|resume|s"},
		{builtIn("gemini"), again, "gemini|--resume=s"},
		{builtIn("opencode"), again, "opencode|--session=s"},
		{builtIn("claude"), Conversation{Session: "s", Prompt: "P"}, "claude|--resume=s|--|P"},
	} {
		argv, _, err := c.agent.Interactive(c.talk, t.TempDir())
		if got := strings.Join(argv, "|"); err != nil || got != c.want {
			t.Errorf("got %q, %v; want %q", got, err, c.want)
		}
	}
}

func TestLongPromptGoesInAFile(t *testing.T) {
	prompt := strings.Repeat("long ", 60_000)
	for _, a := range []Agent{builtIn("claude"), builtIn("gemini"), custom} {
		dir := filepath.Join(t.TempDir(), "new")
		argv, _, err := a.Interactive(Conversation{Prompt: prompt}, dir)
		files, _ := filepath.Glob(dir + "/*")
		if err != nil || len(files) != 1 {
			t.Fatalf("%s: wrote %v, %v", a.Name, files, err)
		}
		saved, _ := os.ReadFile(files[0])
		if line := strings.Join(argv, " "); string(saved) != prompt || !strings.Contains(line, files[0]) ||
			len(line) > 1000 {
			t.Errorf("%s: saved %d bytes and runs %.200s", a.Name, len(saved), line)
		}
	}
}

func TestInteractiveEnvironmentIsWholeAndUnmarked(t *testing.T) {
	t.Setenv("KEPT", "1")
	t.Setenv("CLAUDE_CODE_CHILD_SESSION", "1")
	_, env, _ := builtIn("claude").Interactive(Conversation{}, "")
	if !slices.Contains(env, "KEPT=1") || slices.Contains(env, "CLAUDE_CODE_CHILD_SESSION=1") {
		t.Error("the environment lost a variable or kept a marker")
	}
}

func TestCustomAgentWithNoInteractiveForm(t *testing.T) {
	a := Agent{Name: "mine", Format: "claude", Command: []string{"mine"}}
	if _, _, err := a.Interactive(Conversation{}, ""); err == nil || !strings.Contains(err.Error(), "[agents.mine]") {
		t.Errorf("got %v", err)
	}
}
