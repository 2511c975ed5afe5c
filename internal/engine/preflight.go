package engine

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/pane"
	"ralph/internal/plan"
	"ralph/internal/text"
)

var errNoChecks = errors.New("no checks are set and none were detected, so ralph could not tell good work from bad.\n" +
	"Name one with --verify 'make test' or with verify in " + config.File + ",\nor land work unchecked with --no-verify")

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
	return program, err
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
	if branch := p.Repo.Branch(); branch != "" {
		return branch, nil
	}
	return "", errors.New("HEAD is detached, so there is no branch to land on; name one with --branch NAME")
}

// chooseChecks pins the project's checks as the user's checkout defines them.
func (r *Run) chooseChecks() error {
	r.Checks = []string{}
	if r.flags.NoVerify {
		return nil
	}
	commands := r.cfg.Verify
	if commands == nil {
		commands, r.DetectedIn = config.DetectChecks(os.DirFS(r.Repo.Checkout))
	}
	for _, command := range commands {
		r.checks = append(r.checks, check{command: command, role: "check", project: true})
	}
	var script []byte
	if info, err := os.Stat(r.path(validateScript)); err == nil && info.Mode()&0o111 == 0 {
		r.Warnings = append(r.Warnings, validateScript+" is not executable, so it is not a check; to make it one: chmod +x "+validateScript)
	} else if err == nil {
		if script, err = os.ReadFile(r.path(validateScript)); err != nil {
			return err
		}
		r.checks = append(r.checks, check{command: validateScript, role: "check", project: true, script: script})
	}
	for _, c := range r.checks {
		r.Checks = append(r.Checks, c.command)
	}
	r.rules.Checks = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", r.Checks, r.cfg.Setup, script)))
	return nil
}

// refuseUnchecked refuses a run that would land work with no check at all,
// unless the user has asked for that.
func (r *Run) refuseUnchecked() error {
	switch r.flags.byHand.(type) {
	case core.Visit, core.Presence:
		return nil
	}
	if len(r.checks) > 0 || r.flags.NoVerify || r.cfg.Verify != nil {
		return nil
	}
	if r.planFile == nil || len(r.planFile.parsed.Tasks) == 0 ||
		slices.ContainsFunc(r.openTasks(), func(t plan.Task) bool { return len(t.Verify) == 0 && !t.ReadOnly }) {
		return errNoChecks
	}
	return nil
}

// preflight finds what would stop the run later, before a turn is paid for.
func (r *Run) preflight() error {
	_, err := r.Repo.Version()
	if err != nil {
		return err
	}
	if r.Branch != "" {
		if _, err = r.Repo.Identity(); err != nil {
			return err
		}
	}
	if _, err = r.freeDisk(); err != nil {
		return err
	}
	if r.cfg.Push && r.Branch != "" {
		if r.Remote, err = r.Repo.Remote(r.Branch); err != nil {
			return err
		}
	}
	for _, pattern := range r.cfg.Copy {
		if matches, _ := fs.Glob(os.DirFS(r.Repo.Checkout), pattern); len(matches) == 0 {
			r.Warnings = append(r.Warnings, "copy: nothing in the checkout matches "+pattern)
		}
	}
	return cmp.Or(r.refuseMissingTools(), r.preflightWorkspace(), r.preflightAgents())
}

// refuseMissingTools finds a detected check that this machine cannot run.
func (r *Run) refuseMissingTools() error {
	if len(r.DetectedIn) == 0 || len(r.cfg.Setup) > 0 {
		return nil
	}
	for _, c := range r.checks {
		program, _, _ := strings.Cut(c.command, " ")
		if _, err := exec.LookPath(program); err != nil && c.script == nil {
			return fmt.Errorf("the check %q was detected, but %s is not on the PATH; install it, or name another with --verify", c.command, program)
		}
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
	if r.rules.Shared && !r.Repo.Lent() {
		_, err := r.Repo.Lendable(r.ownFiles())
		return err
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

const leastFreeDisk = 100 << 20

// freeDisk returns the bytes free for worktrees or for git, whichever is less.
func (p *Project) freeDisk() (uint64, error) {
	least := ^uint64(0)
	for _, dir := range []string{p.pool.Dir, p.Repo.Common} {
		var disk syscall.Statfs_t
		for syscall.Statfs(dir, &disk) != nil && strings.Count(dir, "/") > 1 {
			dir = filepath.Dir(dir)
		}
		if disk.Blocks == 0 { // the file system does not say
			continue
		}
		free := disk.Bavail * uint64(disk.Bsize)
		if free < leastFreeDisk {
			return free, fmt.Errorf("only %d MB of disk is free at %s, and ralph needs %d MB.\nFree some; `ralph clean` removes idle worktrees", free>>20, dir, leastFreeDisk>>20)
		}
		least = min(least, free)
	}
	return least, nil
}
