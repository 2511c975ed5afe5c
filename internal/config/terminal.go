package config

import (
	"fmt"
	"slices"
	"strings"

	"ralph/internal/text"
)

// A reposProgram is a setting by which the repository's file says what an agent runs. An agent
// on a person's terminal runs outside the sandbox, so there each one is named first.
type reposProgram struct {
	agent, key string
	note       string
}

// programsAmong finds those that the user has not accepted. With the sandbox off, they have accepted all.
func (from sources) programsAmong(counted []setting, own limits) (found []reposProgram) {
	if own.Sandbox == Off {
		return nil
	}
	for _, s := range counted {
		if len(s.path) == 3 && strings.EqualFold(s.path[0], "agents") && from.isReposChoice(s) {
			note := fmt.Sprintf("%s: %s is used on your terminal, outside the sandbox", s.origin, text.Clean(s.written()))
			found = append(found, reposProgram{s.path[1], strings.ToLower(s.path[2]), note})
		}
	}
	return found
}

// TerminalNotes says what the repository's file has to do with the program that an agent starts on a terminal.
// Keys are the agent's that go into its command, beside path.
func (c Config) TerminalNotes(agent string, keys ...string) (notes []string) {
	for _, p := range c.reposPrograms {
		if p.agent == agent && (p.key == "path" || slices.Contains(keys, p.key)) {
			notes = append(notes, p.note)
		}
	}
	return notes
}
