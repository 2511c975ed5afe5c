package agent

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"
)

// An agent asks before it trusts a repository, and ignores the project's settings
// until then. A workspace is another repository, so ralph passes on the answer
// that the user gave for their checkout.

func claudeTrust(l *launch, checkout, _ string) {
	var state struct {
		Projects map[string]struct{ HasTrustDialogAccepted bool }
	}
	data, _ := os.ReadFile(filepath.Join(place(os.Getenv("HOME"), "CLAUDE_CONFIG_DIR", ""), ".claude.json"))
	if json.Unmarshal(data, &state) != nil || !state.Projects[checkout].HasTrustDialogAccepted {
		return
	}
	// For all its name, this only skips the question. What the project permits must be passed too.
	l.env = append(l.env, "CLAUDE_CODE_SANDBOXED=1")
	for _, name := range []string{"settings.json", "settings.local.json"} {
		var settings struct {
			Permissions struct{ Allow, AdditionalDirectories []string }
		}
		data, _ := os.ReadFile(filepath.Join(checkout, ".claude", name))
		_ = json.Unmarshal(data, &settings) // like claude, take a broken file as an empty one
		for _, rule := range settings.Permissions.Allow {
			l.option("--allowedTools", rule)
		}
		for _, dir := range settings.Permissions.AdditionalDirectories {
			l.option("--add-dir", dir)
		}
	}
}

func codexTrust(l *launch, checkout, dir string) {
	var settings struct {
		Projects map[string]struct {
			Trust string `toml:"trust_level"`
		}
	}
	data, _ := os.ReadFile(filepath.Join(codexHome(os.Getenv("HOME")), "config.toml"))
	if toml.Unmarshal(data, &settings) == nil && settings.Projects[checkout].Trust == "trusted" {
		key, _ := json.Marshal(dir) // which is a TOML string too
		l.add("-c", "projects={"+string(key)+`={trust_level="trusted"}}`)
	}
}

// withTrust extends the agent's trust in the checkout, if it has any, to dir.
func (a Agent) withTrust(l launch, dir string) launch {
	if trust := a.builtin().trust; trust != nil && dir != "" && dir != a.Checkout {
		trust(&l, a.Checkout, dir)
	}
	return l
}
