package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

// State returns the folders and files in which the agent keeps its logins and
// conversations. Those of a program that ralph does not know are the user's to name.
func (a Agent) State(home string) (folders, files []string) {
	p := a.underlying()
	if p == nil {
		return nil, nil
	}
	place := func(variable, usual string) string { return cmp.Or(os.Getenv(variable), filepath.Join(home, usual)) }
	switch p.name {
	case "claude":
		return []string{place("CLAUDE_CONFIG_DIR", ".claude")}, []string{filepath.Join(home, ".claude.json")}
	case API:
		return []string{place("XDG_STATE_HOME", ".local/state") + "/" + apiProgram}, nil
	case "cline":
		return []string{place("CLINE_DIR", ".cline")}, nil
	case "codex":
		return []string{place("CODEX_HOME", ".codex")}, nil
	case "gemini":
		return []string{place("GEMINI_CLI_HOME", "") + "/.gemini"}, nil
	default:
		return []string{
			place("XDG_DATA_HOME", ".local/share") + "/opencode",
			place("XDG_STATE_HOME", ".local/state") + "/opencode",
			place("XDG_CONFIG_HOME", ".config") + "/opencode",
		}, nil
	}
}

// SandboxesItself reports whether the agent keeps to Edits and ReadOnly with a
// sandbox of its own, which cannot start inside another.
func (a Agent) SandboxesItself() bool { return a.builtin() == &codex }

// Logins returns where the built-in agents keep theirs.
func Logins(home string) (paths []string) {
	for _, name := range Builtins() {
		folders, files := Agent{Format: name}.State(home)
		if name == "claude" { // other agents read its instructions and skills
			folders = []string{folders[0] + "/.credentials.json", folders[0] + "/settings.json", folders[0] + "/backups"}
		}
		paths = slices.Concat(paths, folders, files)
	}
	return paths
}
