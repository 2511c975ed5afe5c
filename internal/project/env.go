package project

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/plan"
	"ralph/internal/sandbox"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// Env is what all the parts of one run share. Only app changes it, and not once the run has begun.
type Env struct {
	*Project
	Config config.Config
	Flags  Flags
	Scope  Scope
	Branch string // that work lands on; "" if it goes to the user's files
	Plan   string // the file whose edits are not work; "" if there is none
	Agent  string // of the tasks that name none
	Runner string // where turns run
	Shared bool   // work is done in the user's checkout
	Trial  bool   // it only tries the checks

	// Relock is set by the run's workspaces. Without it, a conflict in a lock file stands.
	Relock   Relocker
	relocked *sync.Map // of merges, by the tree of ours and the commit of theirs

	// Saving ends some time after the run is aborted. It bounds what is never cancelled.
	Saving context.Context
	// Notice tells the user something, and Show passes on what an agent does.
	Notice func(string)
	Show   func(task string, e agent.Event)
}

// NewEnv returns that of a run which nobody watches yet.
func (p *Project) NewEnv(cfg config.Config, flags Flags) *Env {
	p.Repo.Limit(cfg.VerifyTimeout)
	workspace.LearnSecrets(p.Repo, cfg.Copy)
	return &Env{
		Project: p, Config: cfg, Flags: flags, relocked: &sync.Map{},
		Saving: context.Background(), Notice: func(string) {}, Show: func(string, agent.Event) {},
	}
}

// Passive reports whether the run only does what a person asks.
func (e *Env) Passive() bool { return e.Flags.ByHand != nil }

// OnlyVisits reports whether the run is for a person who enters or leaves a workspace.
func (e *Env) OnlyVisits() bool {
	switch e.Flags.ByHand.(type) {
	case core.Visit, core.Presence:
		return true
	}
	return false
}

// BranchOf returns the branch that an action's task lands on.
func (e *Env) BranchOf(a work.Action) string { return cmp.Or(a.Task.Branch, e.Branch) }

// OwnLogs returns the run's logs.
func (e *Env) OwnLogs() Logs { return e.Logs(e.Scope) }

// OwnAgents returns the agents as the run's config has them.
func (e *Env) OwnAgents() Agents { return e.Agents(e.Config) }

// AgentReady reports why an agent cannot take this run's turns on this machine.
func (e *Env) AgentReady(name string) error {
	_, err := e.OwnAgents().Ready(name)
	return err
}

// Keep saves a tree as a task's work on base.
func (e *Env) Keep(task, base, tree string) (commit, ref string, err error) {
	return e.Repo.Keep(e.Scope.Refs()+task, base, tree, "")
}

// agentFiles are the agents' own instructions, which people often keep out of git.
var agentFiles = []string{
	"CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", "QWEN.md", ".clinerules",
}

// Copied returns the patterns of the user's uncommitted files that a turn gets, beside the agents' settings.
func (e *Env) Copied() []string { return slices.Concat(agentFiles, e.Config.Copy) }

// Private returns the patterns of all the uncommitted files that a turn gets.
func (e *Env) Private() []string { return slices.Concat(e.Copied(), agent.Settings()) }

// ShowFor is Show for an action's task.
func (e *Env) ShowFor(a work.Action) func(agent.Event) {
	return func(event agent.Event) { e.Show(a.Task.ID, event) }
}

// Unattended reports whether the run is a build that no person waits on. Only those wait or fall back.
func (e *Env) Unattended() bool { return e.Branch != "" && !e.Passive() }

// Gate is that of a task which has none of its own.
func (e *Env) Gate() work.Gate {
	if e.Config.ApprovesAll() {
		return work.ApprovalGate
	}
	return ""
}

// Flags are a build's choices from the command line. Most are stored with the
// run, so that commands on its tasks see the plan and the checks as it did.
type Flags struct {
	Config      config.Overrides `json:"config,omitempty"`
	NoVerify    bool             `json:"no_verify,omitempty"`
	Independent bool             `json:"independent,omitempty"`
	Reading
	Command string `json:"command,omitempty"` // as typed, to suggest again
	Home    string `json:"home,omitempty"`    // the branch that was checked out

	PullRequest bool `json:"pull_request,omitempty"` // as a build of issues is too

	Follow        bool        `json:"-"`
	Label         string      `json:"-"` // of the issues to build
	Only          string      `json:"-"`
	MaxIterations int         `json:"-"`
	Budget        Budget      `json:"-"`
	ByHand        core.Intent `json:"-"` // makes the run a passive one, for just that
}

// FlagsOf returns those of the last run.
func FlagsOf(state *core.State) (flags Flags) {
	_ = json.Unmarshal(state.Run.Flags, &flags) // none before the first run
	return flags
}

// Withheld returns the variables that even a person's shell or chat in a task's workspace does not get.
func (f Flags) Withheld() []string { return sandbox.Attended(f.PullRequest).Removed(true) }

// With returns the flags with one more setting.
func (f Flags) With(key string, value any) Flags {
	f.Config = maps.Collect(maps.All(f.Config))
	f.Config[key] = value
	return f
}

// The units that a plan can be built by.
const (
	ByTask    = "task"
	BySection = "section"
)

// Units lists them, and those that say how to read Markdown.
var Units = append([]string{ByTask}, plan.Units...)

// Reading says what a plan's tasks are. An empty field leaves that as the last build had it.
type Reading struct {
	By  string `json:"by,omitempty"`
	Tag string `json:"tag,omitempty"`
}

// Options are the plan package's name for the same.
func (r Reading) Options() plan.Options {
	return plan.Options{Tag: r.Tag}.By(r.By)
}

// PlanOptions adds what a plan's tool keeps elsewhere.
func (p *Project) PlanOptions(path string, r Reading) plan.Options {
	opts := r.Options()
	if strings.HasPrefix(filepath.Ext(path), ".json") {
		config := p.Repo.Config()
		opts.Now, opts.User = time.Now(), strings.Join([]string{
			os.Getenv("BEADS_ACTOR"), os.Getenv("BD_ACTOR"), config.Get("user.name"), config.Get("user.email"),
			os.Getenv("USER"),
		}, "\n")
	}
	return plan.Surround(p.Path(path), opts)
}

// TagOf returns the tag that names a scope's plan, which may be none unless task-master has switched to another.
func (p *Project) TagOf(s Scope) string {
	if s.Tag() == "" && plan.CurrentTag(p.Path(s.Name())) != "" {
		return plan.DefaultTag
	}
	return s.Tag()
}

// CurrentTag returns the tag that a plan is read with when none is asked for.
func CurrentTag(p *Project, path string) string { return plan.CurrentTag(p.Path(path)) }

// Budget is what one run may use, beside max_cost_usd. Zero is no limit.
type Budget struct {
	MaxTokens int64
	MaxTime   time.Duration
	Until     time.Time

	// By the same command before the run, on planning its goal.
	Spent work.Usage
	Took  time.Duration
}

// Deadline returns when a run's time is up, if ever, and what to say then.
func (b Budget) Deadline(began time.Time) (at time.Time, reason string) {
	if at = began.Add(b.MaxTime - b.Took); b.MaxTime > 0 && (b.Until.IsZero() || at.Before(b.Until)) {
		return at, fmt.Sprintf("the time is up (--max-time %s)", b.MaxTime)
	}
	return b.Until, fmt.Sprintf("the time is up (--until %s)", b.Until.Format("15:04"))
}
