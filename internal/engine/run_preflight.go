package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/pane"
	"ralph/internal/remote"
	"ralph/internal/text"
)

// chooseAgent returns the agent for unattended turns: the configured one, or else
// the operator if an agent is running ralph, or else the one that is installed.
func (p *Project) chooseAgent(cfg config.Config) (name string, chosen bool) {
	if cfg.Agent == "" && p.outerAgent() != "" {
		return agent.Operator, true
	}
	return p.chooseProgram(cfg)
}

// chooseProgram is chooseAgent for a conversation, which detects no operator.
func (p *Project) chooseProgram(cfg config.Config) (name string, chosen bool) {
	if cfg.Agent != "" {
		return cfg.Agent, false
	}
	return agent.Installed(cfg.Agents, p.Repo.Checkout), true
}

func (p *Project) findAgent(cfg config.Config, name string) (agent.Agent, error) {
	if name == "" {
		for _, own := range slices.Sorted(maps.Keys(cfg.Agents)) {
			if !slices.Contains(agent.Builtins(), own) {
				return agent.Agent{}, fmt.Errorf("no agent is chosen. To use [agents.%s], pass --agent %[1]s,\nor put agent = %[1]q at the top of %s", own, config.File)
			}
		}
		return agent.Agent{}, fmt.Errorf("no coding agent is on the PATH. Install %s\n(for claude: npm install -g @anthropic-ai/claude-code), define your own\nunder [agents] in %s, or answer the prompts yourself with --agent operator",
			text.Or(agent.Builtins()...), config.File)
	}
	return agent.Resolve(name, cfg.Agents, p.Repo.Checkout)
}

// readyAgent returns an agent that can take unattended turns.
func (p *Project) readyAgent(cfg config.Config, name string) (agent.Agent, error) {
	program, err := p.findAgent(cfg, name)
	if err == nil {
		err = program.Ready(cfg.Permissions)
	}
	return program, cmp.Or(err, refuseUnconfinable(cfg, program))
}

func (p *Project) needCommit() error {
	head, err := p.Repo.Resolve("HEAD")
	if err == nil && head != "" {
		return nil
	}
	_, tooOld := p.Repo.Version()
	return cmp.Or(tooOld, err, errors.New("the repository has no commit to start from. Make one:\ngit add -A && git commit --allow-empty -m \"First commit\""))
}

func (p *Project) chooseBranch(cfg config.Config) (string, error) {
	if err := p.needCommit(); err != nil {
		return "", err
	}
	if cfg.Branch != "" {
		return cfg.Branch, p.Repo.ValidBranch(cfg.Branch)
	}
	if branch := p.CheckedOut(); branch != "" {
		return branch, nil
	}
	return "", errors.New("HEAD is detached, so there is no branch to land on; name one with --branch NAME")
}

// preflight finds what would stop the run later, before a turn is paid for.
func (r *Run) preflight(ctx context.Context) error {
	_, err := r.Repo.Version()
	if err != nil {
		return err
	}
	if r.Branch != "" {
		if _, err = r.Repo.Identity(); err != nil {
			return err
		}
	}
	if _, err = r.freeDisk(diskToStart); err != nil {
		return err
	}
	if (r.cfg.Push || r.cfg.PushWork) && r.Branch != "" {
		if r.Remote, err = remote.For(r.Repo, r.Branch); err != nil {
			return err
		}
	}
	if err := r.preflightHandover(ctx); err != nil {
		return err
	}
	if err := r.preflightFleet(ctx); err != nil {
		return err
	}
	if err := cmp.Or(r.preflightSandbox(), r.surveyProject(), r.refuseMissingTools(), r.preflightWorkspace(), r.preflightAgents(), r.preflightBudget(), r.preflightReviewer()); err != nil || r.rules.Passive {
		return err
	}
	return cmp.Or(r.preflightMessage(ctx), r.preflightPullRequest(ctx))
}

// preflightMessage tries the commit message of the first item that would land.
func (r *Run) preflightMessage(ctx context.Context) error {
	if r.planFile == nil || len(r.planFile.parsed.Tasks) == 0 {
		return r.tryCommitMessage(ctx, "T1", "Add a feature")
	}
	if open := r.openTasks(); len(open) > 0 {
		return r.tryCommitMessage(ctx, open[0].ID, open[0].Title)
	}
	return nil
}

func (r *Run) preflightWorkspace() error {
	if r.rules.Panes {
		if err := pane.Available(); err != nil {
			return err
		}
	}
	// A checkout that is lent holds the work of a run that is going on, or is about to be recovered.
	if r.rules.Shared && !r.Lent() {
		return r.pool.Shared.Lendable(r.ownFiles())
	}
	return nil
}

func (r *Run) preflightAgents() error {
	if r.planFile == nil && r.rules.Passive {
		return nil
	}
	if r.planFile == nil {
		_, err := r.readyAgent(r.cfg, r.Agent)
		return err
	}
	if _, err := r.promptFile(buildPrompt)(); err != nil {
		return err
	}
	ready := map[string]bool{}
	for _, task := range r.openTasks() {
		name := cmp.Or(task.Agent, r.Agent)
		if _, sends := r.flags.byHand.(core.Send); ready[name] || r.rules.Passive && !sends {
			continue
		}
		ready[name] = true
		if _, err := r.readyAgent(r.cfg, name); err != nil && task.Agent != "" {
			return fmt.Errorf("%s:%d: %w", r.Plan, task.Line, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}
