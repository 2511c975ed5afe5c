package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ralph/internal/text"
	"ralph/internal/work"
)

// A key is a setting's name, and how its value is checked and stored in a T.
type key[T any] struct {
	name  string
	set   func(into *T, value any) error
	get   func(from *T) any
	about string // Markdown, with links that start in docs/
	// ifUnset stands for a default that is no plain value.
	ifUnset string
}

// keys drive the files, the environment, the flags, the suggestions and the manual.
var keys = []key[Config]{
	field("agent", str, func(c *Config) *string { return &c.Agent },
		"A built-in agent, [`operator` or `operator-stdio`](delegation.md), or "+
			"a name under `[agents]`.").
		unset("ralph picks"),
	field("model", str, func(c *Config) *string { return &c.Model },
		"Passed to the agent.").
		unset("the agent's"),
	field("plan", filled, func(c *Config) *string { return &c.Plan },
		"The [plan](plans.md) to use when none is named.").
		unset("[found](reference.md#plan-formats) in the usual places, or else `\"PLAN.md\"`"),
	field("verify", commands, func(c *Config) *[]string { return &c.Verify },
		"Shell commands that must pass before a task lands. `[]` means none.").
		unset("[detected](reference.md#detected-checks-and-setup)"),
	field("verify_final", commands, func(c *Config) *[]string { return &c.VerifyFinal },
		"Slow checks, run when the plan is done. A "+
			"failure becomes a repair task."),
	field("verify_retries", between(0, 100), func(c *Config) *int { return &c.VerifyRetries },
		"Reruns of a failed check before the agent hears of it, up to 100."),
	field("setup", commands, func(c *Config) *[]string { return &c.Setup },
		"Shell commands that prepare a workspace. `[]` means none.").
		unset("[detected](reference.md#detected-checks-and-setup)"),
	field("setup_inputs", globs, func(c *Config) *[]string { return &c.SetupInputs },
		"Globs of what `setup` reads. It runs again only when they change. `[]` means [the usual "+
			"ones](projects.md#setup)."),
	field("copy", paths, func(c *Config) *[]string { return &c.Copy },
		"Uncommitted files to copy into each workspace, such as `.env`. They never land unasked."),
	field("cache", paths, func(c *Config) *[]string { return &c.Cache },
		"Ignored paths to keep in a workspace between tasks, such as `target/`. Checks keep their own."),
	field("branch", str, func(c *Config) *string { return &c.Branch },
		"Where tasks land.").
		unset("the current one"),
	field("commit_message", filled, func(c *Config) *string { return &c.CommitMessage },
		"The subject of a landed commit. `{title}` and `{id}` are the task's; "+
			"`{lowercase_title}` lowers the title's first letter.").
		unset("the title, in [your history's convention](landing.md#the-commit)"),
	field("max_parallel_turns", between(1, 1000), func(c *Config) *int { return &c.MaxParallelTurns },
		"Agents at work at once (`-j`)."),
	field("max_parallel_checks", between(1, 1000), func(c *Config) *int { return &c.MaxParallelChecks },
		"Tasks being checked at once.").
		unset("`max_parallel_turns`"),
	field("start_early", boolean, func(c *Config) *bool { return &c.StartEarly },
		"A task may start on work that is still being checked. If that is sent back, the task may need "+
			"another turn, which `report` counts as wasted."),
	field("max_attempts", between(1, 1000), func(c *Config) *int { return &c.MaxAttempts },
		"Attempts before a task fails."),
	field("fallback", list, func(c *Config) *[]string { return &c.Fallback },
		"Agents that [stand in](overnight.md#while-you-sleep) for one that is paused or stuck, best first."),
	field("escalate", authors, func(c *Config) *[]string { return &c.Escalate },
		"Who takes [the attempts after the first](agents.md#more-than-one), each as `AGENT` "+
			"or `AGENT:MODEL`."),
	field("best_of", between(1, work.MostTries), func(c *Config) *int { return &c.BestOf },
		"[Tries](agents.md#more-than-one) at each task's first attempt, of which one lands "+
			"(`--best-of`). Up to 16."),
	field("reserve", between(0, 99), func(c *Config) *int { return &c.Reserve },
		"The percentage of a subscription's window to [leave unused](overnight.md#set-a-budget). "+
			"Only claude reports its use, and running turns can overshoot."),
	field("max_limit_wait", duration, func(c *Config) *time.Duration { return &c.MaxLimitWait },
		"The longest wait for a paused agent."),
	field("max_cost_usd", dollars, func(c *Config) *float64 { return &c.MaxCost },
		"The [cap](overnight.md#set-a-budget) on a run's cost (`--max-cost`). `0` means none."),
	field("turn_timeout", duration, func(c *Config) *time.Duration { return &c.TurnTimeout },
		"Limit on one turn."),
	field("idle_timeout", duration, func(c *Config) *time.Duration { return &c.IdleTimeout },
		"Limit on an agent's silence, while it waits for no tool."),
	field("verify_timeout", duration, func(c *Config) *time.Duration { return &c.VerifyTimeout },
		"Limit on a check, a setup command, a hook or a git filter."),
	field("workspace", oneOf("worktree", "shared"), func(c *Config) *string { return &c.Workspace },
		"Or `\"shared\"`, to work in [your own checkout](projects.md#in-your-own-checkout)."),
	field("runner", oneOf("process", "tmux", "temporal"), func(c *Config) *string { return &c.Runner },
		"Or `\"tmux\"`, for a [pane](taking-over.md#work-by-hand) that you can enter, or "+
			"`\"temporal\"`, for a [fleet](fleet.md)."),
	field("approval", oneOf("never", "always"), func(c *Config) *string { return &c.Approval },
		"Or `\"always\"`, which gives every task `gate: approval`."),
	field("permissions", oneOf("bypass", "edits"), func(c *Config) *string { return &c.Permissions },
		"Or `\"edits\"`: an unattended agent may edit files, and do nothing that needs asking."),
	field("guard", boolean, func(c *Config) *bool { return &c.Guard },
		"[Hold work](guard.md#the-guard) that weakens tests, checks or linters, touches "+
			"a protected path or agents' "+
			"instructions, or adds a secret, a scratch file or a huge file."),
	field("protect", globs, func(c *Config) *[]string { return &c.Protect },
		"Globs that the guard protects, beside `.ralph/**` and those of your own config. They read as in "+
			"`.gitignore`, with no leading `!`."),
	field("review", reviewer, func(c *Config) *string { return &c.Review },
		"Who [reads work](guard.md#doubts) before it lands: with `\"auto\"` an agent "+
			"reads what has doubts, "+
			"with `\"off\"` none does, and an agent that is named reads everything."),
	field("push", boolean, func(c *Config) *bool { return &c.Push },
		"Push after each landing."),
	field("push_work", boolean, func(c *Config) *bool { return &c.PushWork },
		"As `push`, and push [work that has not landed](overnight.md#carry-on-elsewhere) too."),
	field("fetch_work", boolean, func(c *Config) *bool { return &c.FetchWork },
		"Ask the remote for such work before starting on a task."),
	field("push_specs", boolean, func(c *Config) *bool { return &c.PushSpecs },
		"Push a specification once it is committed (`plan --push`)."),
	field("sandbox", autoOrBoolean, func(c *Config) *Switch { return &c.Sandbox },
		"[Confine](sandbox.md) agents, checks, setup and hooks: `\"auto\"` wherever that can be done, "+
			"`true` or else refuse to run, `false` never."),
	field("sandbox_paths", places, func(c *Config) *[]string { return &c.SandboxPaths },
		"More files and folders that they may read and write. Each starts with `/` or `~/`."),
	field("pass_env", variables, func(c *Config) *[]string { return &c.PassEnv },
		"Variables that they keep, although those [could publish](reference.md#the-sandbox)."),
	field("notify", commands, func(c *Config) *[]string { return &c.Notify },
		"Shell commands that [are told](overnight.md#be-told) "+
			"when you are needed, a task fails, a limit is hit or the run ends."),
	field("delegation.project", folderName, func(c *Config) *string { return &c.Delegation.Project },
		"The folder under `workspaces/` for [requests to an operator](delegation.md).").
		unset("the checkout's folder name"),
	field("delegation.timeout", duration, func(c *Config) *time.Duration { return &c.Delegation.Timeout },
		"Limit on an operator's answer."),
	field("fleet.remote", filled, func(c *Config) *string { return &c.Fleet.Remote },
		"The git remote through which a [fleet's](fleet.md) code travels."),
	field("fleet.queue", folderName, func(c *Config) *string { return &c.Fleet.Queue },
		"Names the fleet's task queues. A build and its workers must agree on it.").
		unset("the repository's name on that remote"),
	field("fleet.lease", lease, func(c *Config) *time.Duration { return &c.Fleet.Lease },
		"How long a worker may be silent before its jobs go to others. At least `\"6s\"`."),
	field("fleet.snapshot_every", duration, func(c *Config) *time.Duration { return &c.Fleet.SnapshotEvery },
		"How often a worker pushes a running turn's files."),
	field("forge.kind", forgeKind, func(c *Config) *string { return &c.Forge.Kind },
		"`\"github\"`, or `\"gitea\"` for Gitea and Forgejo.").
		unset("told from the remote"),
	field("forge.url", webAddress, func(c *Config) *string { return &c.Forge.URL },
		"The forge's web address. In the repository's file, one on another host than the remote's "+
			"needs [`ralph trust`](reference.md#ralph-trust).").
		unset("told from the remote"),
	field("forge.repo", forgeRepo, func(c *Config) *string { return &c.Forge.Repo },
		"The repository that takes pull requests, as `OWNER/NAME`.").
		unset("told from the remote"),
	field("forge.poll", duration, func(c *Config) *time.Duration { return &c.Forge.Poll },
		"How often to ask the forge for news, unless it asks for a longer wait."),
	field("forge.gather", duration, func(c *Config) *time.Duration { return &c.Forge.Gather },
		"How long review comments must be quiet before a turn takes them."),
}

// tables are the groups of keys.
var tables = []string{"delegation", "fleet", "forge"}

func field[T, V any](name string, decode func(any) (V, error), at func(*T) *V, about string) key[T] {
	set := func(into *T, value any) (err error) {
		*at(into), err = decode(value)
		return err
	}
	return key[T]{name: name, set: set, get: func(from *T) any { return *at(from) }, about: about}
}

func (k key[T]) unset(words string) key[T] {
	k.ifUnset = words
	return k
}

func (c *Config) apply(s setting) error {
	name := s.key()
	_, isTable := s.value.(map[string]any)
	switch {
	case strings.EqualFold(s.path[0], "agents"):
		return c.applyAgent(s)
	case slices.Contains(tables, name) && isTable:
		return nil
	case slices.Contains(tables, name):
		return fmt.Errorf("%s must be a table: write [%s]", s.name(), name)
	}
	return assign(keys, name, c, s)
}

// assign stores the setting's value under the key of that name.
func assign[T any](table []key[T], name string, into *T, s setting) error {
	i := slices.Index(names(table), name)
	if i < 0 {
		return fmt.Errorf("unknown key %s%s", s.name(), unknownHint(s.path, name, names(table)))
	}
	if err := table[i].set(into, s.value); err != nil {
		return fmt.Errorf("%s %w", s.name(), err)
	}
	return nil
}

func unknownHint(path []string, name string, known []string) string {
	if last := strings.ToLower(path[len(path)-1]); len(path) > 1 && slices.Contains(names(keys), last) {
		return ": move " + last + " above the first [table] line"
	}
	if len(path) == 1 {
		known = slices.Concat(known, []string{"agents"}, tables)
	}
	if hint := text.Suggest(name, known); hint != "" {
		return hint
	}
	// A word of a longer key, such as "timeout", is far from it by spelling.
	related := slices.DeleteFunc(slices.Clone(known), func(k string) bool { return !strings.Contains(k, name) })
	if len(name) >= 3 && len(related) > 0 {
		return " (did you mean " + text.Or(related...) + "?)"
	}
	return ": remove it, or use one of " + text.Or(known...)
}

func names[T any](table []key[T]) []string {
	all := make([]string, len(table))
	for i, k := range table {
		all[i] = k.name
	}
	return all
}
