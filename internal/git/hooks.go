package git

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"ralph/internal/text"
)

// The commit hooks that ralph runs, since commit-tree runs none.
const (
	PreCommit        = "pre-commit"
	PrepareCommitMsg = "prepare-commit-msg"
	CommitMsg        = "commit-msg"
)

// Hook is one of the user's programs for an event.
type Hook struct {
	Name    string // the event, or the name that git's config gives it
	command string // for the shell; "" for the file in the folder of hooks
}

// Command returns the shell command that runs the hook. `git hook run` would put
// variables in its environment that lead a test's `git init` to the wrong repository.
func (h Hook) Command(dir string, args ...string) string {
	command := cmp.Or(h.command, text.Quote(filepath.Join(dir, h.Name)))
	return "GIT_EDITOR=: " + text.Quote(append([]string{"sh", "-c", command + ` "$@"`, h.Name}, args...)...)
}

// HooksDir returns the user's folder of hooks.
func (r *Repo) HooksDir() string {
	return filepath.Clean(cmp.Or(r.Path("core.hookspath"), filepath.Join(r.Common, "hooks")))
}

// Hooks are the user's commit hooks, by event and in the order in which git runs them.
type Hooks map[string][]Hook

// Hooks finds the hooks as git would from the user's checkout: those in its
// config, and then the file in its folder of hooks.
func (r *Repo) Hooks() Hooks {
	hooks, config := Hooks{}, r.Config()
	for _, event := range []string{PreCommit, PrepareCommitMsg, CommitMsg} {
		if !config.Bool("hook."+event+".enabled", true) {
			continue
		}
		for _, name := range config.hooksFor(event) {
			if command := config.Get("hook." + name + ".command"); command != "" {
				hooks[event] = append(hooks[event], Hook{name, command})
			}
		}
		info, err := os.Stat(filepath.Join(r.HooksDir(), event))
		if err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			hooks[event] = append(hooks[event], Hook{Name: event})
		}
	}
	return hooks
}

// hooksFor names the enabled hooks that hook.NAME.event ties to an event. An
// empty value drops those before it, and the last mention sets a hook's place.
func (c Config) hooksFor(event string) (names []string) {
	for _, s := range c {
		section, name, key := s.Split()
		if section != "hook" || key != "event" || s.Value != event && s.Value != "" {
			continue
		}
		names = slices.DeleteFunc(names, func(other string) bool { return other == name })
		if s.Value == event && c.Bool("hook."+name+".enabled", true) {
			names = append(names, name)
		}
	}
	return names
}

// Names lists the hooks in the order in which they run.
func (h Hooks) Names() (names []string) {
	for _, hook := range slices.Concat(h[PreCommit], h[PrepareCommitMsg], h[CommitMsg]) {
		names = append(names, hook.Name)
	}
	return names
}
