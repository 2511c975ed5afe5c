package config

import (
	"fmt"
	"strings"
	"unicode"
)

const starter = `# Settings for ralph. A flag or a RALPH_<KEY> variable wins over this file.

# The agent that does the work: a built-in one, or a name under [agents].
%s

# Shell commands that must pass before a task lands. Unset, they are detected.
%s

# setup = ["make deps"]    # prepares a workspace; unset, it is detected
# copy = [".env"]          # uncommitted files that a workspace needs
# max_parallel_turns = 3
# max_attempts = 3
# turn_timeout = "30m"
# permissions = "bypass"   # or "edits": only edits, and what needs no asking
`

// Starter returns the config file that a project begins with. An empty agent
// or list of checks is left unset.
func Starter(agent string, checks []string) []byte {
	agentLine, verifyLine := `# agent = "claude"`, `# verify = ["make test"]`
	if agent != "" {
		agentLine = "agent = " + tomlString(agent)
	}
	if len(checks) > 0 {
		verifyLine = "verify = " + List(checks)
	}
	return fmt.Appendf(nil, starter, agentLine, verifyLine)
}

// List writes a list as the config file would have it.
func List(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = tomlString(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// tomlString differs from strconv.Quote, which has escapes that TOML lacks.
func tomlString(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}
