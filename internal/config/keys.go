package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ralph/internal/text"
)

// A key is a setting's name, and how its value is checked and stored in a T.
type key[T any] struct {
	name string
	set  func(into *T, value any) error
}

// keys drive the files, the environment, the flags and the suggestions.
var keys = []key[Config]{
	field("agent", str, func(c *Config) *string { return &c.Agent }),
	field("model", str, func(c *Config) *string { return &c.Model }),
	field("plan", filled, func(c *Config) *string { return &c.Plan }),
	field("verify", commands, func(c *Config) *[]string { return &c.Verify }),
	field("verify_final", commands, func(c *Config) *[]string { return &c.VerifyFinal }),
	field("verify_retries", between(0, 100), func(c *Config) *int { return &c.VerifyRetries }),
	field("setup", commands, func(c *Config) *[]string { return &c.Setup }),
	field("copy", paths, func(c *Config) *[]string { return &c.Copy }),
	field("cache", paths, func(c *Config) *[]string { return &c.Cache }),
	field("branch", str, func(c *Config) *string { return &c.Branch }),
	field("commit_message", filled, func(c *Config) *string { return &c.CommitMessage }),
	field("max_parallel_turns", between(1, 1000), func(c *Config) *int { return &c.MaxParallelTurns }),
	field("max_parallel_checks", between(1, 1000), func(c *Config) *int { return &c.MaxParallelChecks }),
	field("max_attempts", between(1, 1000), func(c *Config) *int { return &c.MaxAttempts }),
	field("turn_timeout", duration, func(c *Config) *time.Duration { return &c.TurnTimeout }),
	field("idle_timeout", duration, func(c *Config) *time.Duration { return &c.IdleTimeout }),
	field("verify_timeout", duration, func(c *Config) *time.Duration { return &c.VerifyTimeout }),
	field("workspace", oneOf("worktree", "shared"), func(c *Config) *string { return &c.Workspace }),
	field("runner", oneOf("process", "tmux", "temporal"), func(c *Config) *string { return &c.Runner }),
	field("approval", oneOf("never", "always"), func(c *Config) *string { return &c.Approval }),
	field("permissions", oneOf("bypass", "edits"), func(c *Config) *string { return &c.Permissions }),
	field("guard", boolean, func(c *Config) *bool { return &c.Guard }),
	field("protect", globs, func(c *Config) *[]string { return &c.Protect }),
	field("review", str, func(c *Config) *string { return &c.Review }),
	field("push", boolean, func(c *Config) *bool { return &c.Push }),
	field("push_specs", boolean, func(c *Config) *bool { return &c.PushSpecs }),
	field("sandbox", boolean, func(c *Config) *bool { return &c.Sandbox }),
	field("sandbox_paths", places, func(c *Config) *[]string { return &c.SandboxPaths }),
	field("notify", commands, func(c *Config) *[]string { return &c.Notify }),
	field("delegation.project", folderName, func(c *Config) *string { return &c.Delegation.Project }),
	field("delegation.timeout", duration, func(c *Config) *time.Duration { return &c.Delegation.Timeout }),
	field("fleet.remote", filled, func(c *Config) *string { return &c.Fleet.Remote }),
	field("fleet.queue", folderName, func(c *Config) *string { return &c.Fleet.Queue }),
	field("fleet.lease", lease, func(c *Config) *time.Duration { return &c.Fleet.Lease }),
	field("fleet.snapshot_every", duration, func(c *Config) *time.Duration { return &c.Fleet.SnapshotEvery }),
	field("fallback", list, func(c *Config) *[]string { return &c.Fallback }),
	field("max_cost_usd", dollars, func(c *Config) *float64 { return &c.MaxCost }),
	field("max_limit_wait", duration, func(c *Config) *time.Duration { return &c.MaxLimitWait }),
}

// tables are the groups of keys.
var tables = []string{"delegation", "fleet"}

func field[T, V any](name string, decode func(any) (V, error), at func(*T) *V) key[T] {
	return key[T]{name, func(into *T, value any) (err error) {
		*at(into), err = decode(value)
		return err
	}}
}

func (c *Config) apply(s setting) error {
	name := strings.ToLower(strings.Join(s.path, "."))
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
	related := slices.DeleteFunc(slices.Clone(known), func(k string) bool { return len(name) < 3 || !strings.Contains(k, name) })
	if len(related) > 0 {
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
