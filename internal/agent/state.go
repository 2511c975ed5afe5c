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
	if p := a.underlying(); p != nil {
		return p.state(home)
	}
	return nil, nil
}

// Config returns the folder of settings and plugins that the agent reads and need not write to, or "".
func (a Agent) Config(home string) string {
	if p := a.underlying(); p != nil && p.config != nil {
		return p.config(home)
	}
	return ""
}

// place returns the folder that a variable names, or else the usual one in home.
func place(home, variable, usual string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(home, usual))
}

// Settings returns the paths in a project at which the built-in agents look for
// settings, commands and skills. Their folders hold logs and worktrees too, so none is named whole.
func Settings() []string {
	paths := []string{".mcp.json", ".agents/skills"} // several read these
	for _, p := range programs {
		paths = append(paths, p.settings...)
	}
	return paths
}

func within(folder string, names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, folder+"/"+name)
	}
	return paths
}

// SandboxesItself reports whether the agent keeps to Edits and ReadOnly with a
// sandbox of its own, which cannot start inside another.
func (a Agent) SandboxesItself() bool { return a.builtin() == &codex }

// Logins returns where the built-in agents keep theirs.
func Logins(home string) (paths []string) {
	for _, p := range programs {
		folders, files := p.state(home)
		if p == &claude { // other agents read its instructions and skills
			folders = within(folders[0], ".credentials.json", "settings.json", "backups")
		}
		if p.config != nil {
			folders = append(folders, p.config(home))
		}
		paths = slices.Concat(paths, folders, files)
	}
	return paths
}
