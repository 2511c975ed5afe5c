package project

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/proc"
	"ralph/internal/sandbox"
	"ralph/internal/text"
)

// Agents finds the agents that a config allows.
type Agents struct {
	p   *Project
	cfg config.Config
}

// Agents returns those of a config.
func (p *Project) Agents(cfg config.Config) Agents { return Agents{p, cfg} }

// OuterAgent says which agent is running ralph and how that shows, or "". An
// agent that ralph started itself has a task to do, and is nobody's operator.
func (p *Project) OuterAgent() string {
	name, marker := agent.Outer(p.Getenv)
	if name == "" || p.Getenv(proc.TurnVariable) != "" {
		return ""
	}
	return fmt.Sprintf("%s (%s is set)", name, marker)
}

// Choose returns the agent for unattended turns: the configured one, or else the
// operator if an agent is running ralph, or else the one that is installed.
func (a Agents) Choose() string {
	if a.cfg.Agent == "" && a.p.OuterAgent() != "" {
		return agent.Operator
	}
	return a.ChooseProgram()
}

// ChooseProgram is Choose for a conversation, which detects no operator.
func (a Agents) ChooseProgram() string {
	if a.cfg.Agent != "" {
		return a.cfg.Agent
	}
	return agent.Installed(a.cfg.Agents, a.p.Repo.Checkout)
}

// Is reports whether a name means the built-in agent, and not the user's own of that name.
func (a Agents) Is(name, builtin string) bool {
	return name == builtin && a.cfg.Agents[name].Command == nil
}

// IsOperator reports whether a name means an operator of either kind.
func (a Agents) IsOperator(name string) bool {
	return a.Is(name, agent.Operator) || a.Is(name, agent.OperatorStdio)
}

// Find returns an agent by name.
func (a Agents) Find(name string) (agent.Agent, error) {
	if name != "" {
		return agent.Resolve(name, a.cfg.Agents, a.p.Repo.Checkout)
	}
	for _, own := range slices.Sorted(maps.Keys(a.cfg.Agents)) {
		if !slices.Contains(agent.Builtins(), own) {
			return agent.Agent{}, fmt.Errorf("no agent is chosen. To use [agents.%s], pass --agent %[1]s,\n"+
				"or put agent = %[1]q at the top of %s", own, config.File)
		}
	}
	return agent.Agent{}, fmt.Errorf("no coding agent is on the PATH. Do one of these:\n"+
		"- install one of these agents:\n  %s\n  (for claude: npm install -g @anthropic-ai/claude-code)\n"+
		"- set ANTHROPIC_API_KEY or OPENAI_API_KEY, for ralph-agent\n"+
		"- define your own under [agents] in %s\n"+
		"- answer the prompts yourself, with --agent operator",
		text.Or(slices.DeleteFunc(agent.Builtins(), func(name string) bool { return name == agent.API })...), config.File)
}

// Ready returns an agent that can take unattended turns on this machine.
func (a Agents) Ready(name string) (agent.Agent, error) {
	program, err := a.Find(name)
	if err == nil {
		err = program.Ready(a.cfg.Permissions)
	}
	return program, cmp.Or(err, sandbox.Require(a.cfg, sandbox.AgentObstacle(a.cfg, program)))
}

// IsPlain reports whether an agent is a command with no format, whose answer is all that it prints.
func (a Agents) IsPlain(name string) bool {
	own := a.cfg.Agents[name]
	return own.Command != nil && own.Format == "text"
}

// CanReview reports whether an agent has a format of its own. A plain command
// may do anything with a prompt, and an operator would only read its own work.
func (a Agents) CanReview(name string) bool {
	return !a.IsPlain(name) && (a.cfg.Agents[name].Command != nil || slices.Contains(agent.Builtins(), name))
}
