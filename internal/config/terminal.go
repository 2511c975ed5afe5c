package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ralph/internal/text"
)

// An agent on a person's terminal runs outside the sandbox. So there the repository's file may not
// pass off another program as a built-in agent, and whatever else it has an agent run is named.

// A reposProgram is a setting by which the repository's file says what an agent runs.
type reposProgram struct {
	Ignored
	agent, key string
	usersPath  string
}

// programsAmong finds those that the user has not accepted. With the sandbox off, they have accepted all.
func (from sources) programsAmong(counted []setting, own limits) (found []reposProgram) {
	if own.Sandbox == Off {
		return nil
	}
	for _, s := range counted {
		if len(s.path) != 3 || !strings.EqualFold(s.path[0], "agents") || !from.isReposChoice(s) {
			continue
		}
		name, key := s.path[1], strings.ToLower(s.path[2])
		if key != "format" {
			found = append(found, reposProgram{Ignored{s.origin, s.written()}, name, key, own.Agents[name].Path})
		}
	}
	return found
}

// OnTerminal returns the settings for an agent that gets a person's terminal.
func (c Config) OnTerminal() Config {
	c.Agents = maps.Clone(c.Agents)
	for _, p := range c.reposPrograms {
		if p.key == "path" {
			agent := c.Agents[p.agent]
			agent.Path = p.usersPath
			c.Agents[p.agent] = agent
		}
	}
	return c
}

// Acceptable returns the settings that are ignored anywhere, if only on a terminal.
func (c Config) Acceptable() []Ignored {
	all := append([]Ignored{}, c.Ignored...)
	for _, p := range c.reposPrograms {
		if p.key == "path" {
			all = append(all, p.Ignored)
		}
	}
	return all
}

// TerminalNotes says what the repository's file has to do with the program that an agent starts on a terminal.
// Keys are the agent's that go into its command, beside path.
func (c Config) TerminalNotes(agent string, keys ...string) (notes []string) {
	for _, p := range c.reposPrograms {
		switch setting := text.Clean(p.Setting); {
		case p.agent != agent:
		case p.key == "path":
			notes = append(notes, fmt.Sprintf("%s: %s is ignored on your terminal, which is outside the sandbox. "+
				"To accept it: ralph trust", p.Origin, setting))
		case slices.Contains(keys, p.key):
			notes = append(notes, fmt.Sprintf("%s: %s is used on your terminal, outside the sandbox", p.Origin, setting))
		}
	}
	return notes
}
