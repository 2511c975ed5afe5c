package agent

import (
	"os"
	"slices"
	"strings"
)

// notInherited are the variables that describe where ralph was started, and
// would mislead a program that works somewhere else.
var notInherited = append([]string{
	// opencode works in $PWD, whatever its working directory is.
	"PWD", "OLDPWD",

	// Set in hooks and aliases, these point git at the user's checkout.
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
	"GIT_CONFIG", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE",

	// Set when ralph is run by an agent, these make a new one act as its child.
	"CLAUDE_CODE_ENTRYPOINT",
}, markers()...)

// Environ returns the part of this process's environment that agents and checks
// inherit.
func Environ() []string { return Without(os.Environ(), notInherited) }

// Without returns an environment, less some variables.
func Without(env, names []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

// Outer returns the agent that an environment comes from and the variable that
// shows it, or two empty strings.
func Outer(getenv func(string) string) (name, marker string) {
	for _, p := range programs {
		for _, marker := range p.markers {
			if getenv(marker) != "" {
				return p.name, marker
			}
		}
	}
	return "", ""
}

func markers() (all []string) {
	for _, p := range programs {
		all = append(all, p.markers...)
	}
	return all
}
