package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"ralph/internal/text"
	"ralph/internal/work"
)

// An Agent is a table under [agents]: a program of the user's own, with
// Command and Format set, or changes to the built-in agent of that name.
type Agent struct {
	Command, Interactive, Args []string
	Path, Format               string
}

var builtIn = []string{
	"api", "claude", "cline", "codex", "gemini", "opencode", "copilot", "pi", "qwen", "operator", "operator-stdio",
}

var agentKeys = []key[Agent]{
	field("command", program, func(a *Agent) *[]string { return &a.Command },
		"Your own agent's program and its arguments, with no shell. The prompt comes on stdin."),
	field("interactive", program, func(a *Agent) *[]string { return &a.Interactive },
		"Its command for a session with a person. `{prompt}` stands for the prompt."),
	field("format", oneOf("text", "claude", "cline", "codex", "gemini", "opencode", "copilot", "pi", "qwen", "acp"),
		func(a *Agent) *string { return &a.Format },
		"How to read its output: `text` (the default), `claude`, `cline`, `codex`, `gemini`, `opencode`, "+
			"`copilot`, `pi`, `qwen` or `acp`."),
	field("path", filled, func(a *Agent) *string { return &a.Path },
		"A built-in agent's program: a name on `PATH`, or a path from your checkout."),
	field("args", arguments, func(a *Agent) *[]string { return &a.Args },
		"More arguments for a built-in agent."),
}

func isAgentName(name string) bool {
	unfit := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("_.-", r)
	}
	return name != "" && name[0] != '.' && name[0] != '-' && !strings.ContainsFunc(name, unfit)
}

func authors(value any) ([]string, error) {
	items, err := list(value)
	for _, item := range items {
		a := work.ParseAuthor(item)
		if !isAgentName(a.Agent) || a.String() != item || strings.HasPrefix(a.Model, "-") ||
			strings.ContainsFunc(a.Model, unicode.IsSpace) {
			return nil, fmt.Errorf(`has %s: write each as AGENT or AGENT:MODEL, as in "claude:opus"`, show(item))
		}
	}
	return items, err
}

// arguments refuses one string with spaces, which no shell is there to split.
func arguments(value any) ([]string, error) {
	if s, ok := value.(string); ok && len(strings.Fields(s)) > 1 {
		return nil, fmt.Errorf("is not run by a shell: write each argument as its own string, as in %s",
			List(strings.Fields(s)))
	}
	return list(value)
}

func program(value any) ([]string, error) {
	argv, err := arguments(value)
	if err == nil && (len(argv) == 0 || argv[0] == "") {
		return nil, errors.New(`names no program: write it as ["./my-agent", "--flag"]`)
	}
	return argv, err
}

// applyAgent merges key by key, so that the user's file can say where a program
// is and the repository's how to call it.
func (c *Config) applyAgent(s setting) error {
	if _, isTable := s.value.(map[string]any); !isTable && len(s.path) < 3 {
		return fmt.Errorf("%s must be a table: write [agents.NAME], with the agent's keys below it", s.name())
	}
	if len(s.path) == 1 {
		return nil
	}
	name := s.path[1]
	if !isAgentName(name) {
		return fmt.Errorf(`%s cannot name an agent: use letters, digits, ".", "_" and "-"`, show(name))
	}
	agent := c.Agents[name]
	if len(s.path) > 2 {
		if err := assign(agentKeys, strings.ToLower(strings.Join(s.path[2:], ".")), &agent, s); err != nil {
			return err
		}
	}
	if c.Agents == nil {
		c.Agents = map[string]Agent{}
	}
	c.Agents[name] = agent
	return nil
}

// finishAgents checks what only all layers together can tell.
func (c *Config) finishAgents(all []setting) error {
	own := slices.Sorted(maps.Keys(c.Agents))
	for _, name := range own {
		agent := c.Agents[name]
		if err := agent.check(name); err != nil {
			return fmt.Errorf("%s: [agents.%s] %w", originOf(all, "agents", name), name, err)
		}
		if agent.Command != nil && agent.Format == "" {
			agent.Format = "text"
			c.Agents[name] = agent
		}
	}
	// A fleet's workers define their own agents.
	known := slices.Concat(builtIn, own)
	if c.Agent != "" && c.Runner != "temporal" && !slices.Contains(known, c.Agent) {
		return fmt.Errorf("%s: unknown agent %s%s: use %s", originOf(all, "agent"), show(c.Agent),
			text.Suggest(c.Agent, known), text.Or(slices.Concat(builtIn, []string{"a name under [agents]"})...))
	}
	return nil
}

func (a Agent) check(name string) error {
	switch {
	case a.Command != nil && (a.Path != "" || a.Args != nil):
		return errors.New("has a command, and path or args, which adjust a built-in agent: put them in the command")
	case a.Command == nil && !slices.Contains(builtIn, name):
		return fmt.Errorf(`is not a built-in agent%s and has no command: add command = ["./my-agent"]`,
			text.Suggest(name, builtIn))
	case a.Command == nil && (a.Interactive != nil || a.Format != ""):
		return errors.New("has interactive or format but no command: a built-in agent takes only path and args")
	}
	return nil
}

// originOf returns the last place that set this path.
func originOf(all []setting, path ...string) string {
	for _, s := range slices.Backward(all) {
		if slices.EqualFunc(s.path, path, strings.EqualFold) {
			return s.origin
		}
	}
	return File
}
