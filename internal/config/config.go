package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph/internal/text"
)

// File is the repository's config file, relative to the checkout.
const File = ".ralph/config.toml"

// Config is the result of all layers. keys.go describes each field.
type Config struct {
	Agent         string // empty: the caller picks
	Model         string
	Plan          string // empty: look in the usual places
	Branch        string
	CommitMessage string // empty: as the history has them
	Workspace     string
	Runner        string
	Approval      string
	Permissions   string

	Verify, Setup []string // nil: unset, so detect; empty: none
	SetupInputs   []string // globs; empty: found out
	VerifyFinal   []string
	VerifyRetries int
	Copy, Cache   []string // clean paths inside the repository

	MaxParallelTurns, MaxParallelChecks, MaxAttempts int
	TurnTimeout, IdleTimeout, VerifyTimeout          time.Duration

	Sandbox       Switch
	SandboxPaths  []string // absolute, or from ~
	PassEnv       []string // variables that confined programs keep
	Notify        []string
	NotifyIsRepos bool // they come from the repository's file, so they are confined

	Guard   bool
	Protect []string // globs
	Review  string   // ReviewAuto, ReviewOff or an agent

	Fallback     []string
	Escalate     []string // each is AGENT or AGENT:MODEL
	BestOf       int
	StartEarly   bool
	Reserve      int     // percent
	MaxCost      float64 // 0: no cap
	MaxLimitWait time.Duration

	Push, PushSpecs     bool
	PushWork, FetchWork bool
	Agents              map[string]Agent
	Delegation          Delegation
	Fleet               Fleet
	Forge               Forge

	Ignored []Ignored // what the repository's file asks for in vain

	reposPrograms []reposProgram
}

// Fleet is the table [fleet].
type Fleet struct {
	Remote               string
	Queue                string // empty: the repository's name on the remote
	Lease, SnapshotEvery time.Duration
}

// Delegation is the table [delegation].
type Delegation struct {
	Project string // empty: the checkout's folder name
	Timeout time.Duration
}

// Overrides are the values of flags, by config key, as a file would give them:
// a duration is a string. They mean the same after a trip through JSON, and a
// nil value is no override.
type Overrides map[string]any

func defaults() Config {
	return Config{
		Workspace:        "worktree",
		Runner:           "process",
		Approval:         "never",
		Permissions:      "bypass",
		MaxParallelTurns: 3,
		MaxAttempts:      3,
		TurnTimeout:      30 * time.Minute,
		IdleTimeout:      10 * time.Minute,
		VerifyTimeout:    15 * time.Minute,
		Sandbox:          Auto,
		Guard:            true,
		Review:           ReviewAuto,
		Fallback:         []string{},
		Escalate:         []string{},
		BestOf:           1,
		StartEarly:       true,
		MaxLimitWait:     6 * time.Hour,
		FetchWork:        true,
		Delegation:       Delegation{Timeout: 600 * time.Second},
		Fleet:            Fleet{Remote: "origin", Lease: time.Minute, SnapshotEvery: time.Minute},
		Forge:            Forge{Poll: 30 * time.Second, Gather: time.Minute},
	}
}

// Load returns the settings for a checkout. A flag wins over the environment,
// that over the repository's file, and that over the user's, unless it would loosen their limits.
func Load(checkout string, getenv func(string) string, flags Overrides) (Config, error) {
	user, err := fromFile(userFile(getenv), userFile(getenv))
	if err != nil {
		return Config{}, err
	}
	repo, err := fromFile(filepath.Join(checkout, File), File)
	if err != nil {
		return Config{}, err
	}
	flagged, err := fromFlags(flags)
	if err != nil {
		return Config{}, err
	}
	from := sources{user, repo, slices.Concat(fromEnv(getenv), flagged), accepted(checkout, getenv)}
	own := from.limits()
	counted, ignored := from.sift(own)

	c := defaults()
	c.Ignored = ignored
	c.Forge.unaccepted = from.unacceptedForgeURL()
	c.reposPrograms = from.programsAmong(counted, own)
	all := slices.Concat(user, counted, from.above)
	for _, s := range all {
		if err := c.apply(s); err != nil {
			return Config{}, fmt.Errorf("%s: %w", s.origin, err)
		}
	}
	c.NotifyIsRepos = len(c.Notify) > 0 && strings.HasPrefix(originOf(all, "notify"), File+":")
	c.MaxParallelChecks = cmp.Or(c.MaxParallelChecks, c.MaxParallelTurns)
	if err := c.finishAgents(all); err != nil {
		return Config{}, err
	}
	return c, nil
}

// A setting is one value from one layer. A table is a setting too, before those in it.
type setting struct {
	path   []string // such as agents, mine, command
	value  any
	origin string // a file and line, a variable or a flag
	line   int
}

func (s setting) name() string {
	return text.Line(strings.Join(s.path, "."), 80)
}

func (s setting) key() string { return strings.ToLower(strings.Join(s.path, ".")) }

func userFile(getenv func(string) string) string {
	if dir := getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "ralph", "config.toml")
	}
	if home := getenv("HOME"); home != "" {
		return filepath.Join(home, ".config", "ralph", "config.toml")
	}
	return ""
}

// fromEnv asks only for the keys, since other RALPH_ variables describe a turn.
func fromEnv(getenv func(string) string) []setting {
	var settings []setting
	for _, k := range keys {
		variable := "RALPH_" + strings.ToUpper(strings.ReplaceAll(k.name, ".", "_"))
		if value := getenv(variable); value != "" {
			settings = append(settings, setting{path: strings.Split(k.name, "."), value: untyped(value), origin: variable})
		}
	}
	return settings
}

// flagNames are the flags that are not named after their key.
var flagNames = map[string]string{
	"max_parallel_turns": "-j", "max_cost_usd": "--max-cost",
	"delegation.project": "--project", "delegation.timeout": "--timeout",
}

func fromFlags(flags Overrides) ([]setting, error) {
	// Always taking the trip leaves one set of types to decode.
	var values map[string]any
	data, err := json.Marshal(flags)
	if err == nil {
		err = json.Unmarshal(data, &values)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the flags: %w", err)
	}
	settings := flatten(nil, values)
	for i, s := range settings {
		settings[i].origin = cmp.Or(flagNames[s.name()], "--"+strings.ReplaceAll(s.name(), "_", "-"))
	}
	return settings, nil
}

// flatten lists the values of a table and of the tables in it.
func flatten(path []string, table map[string]any) []setting {
	var settings []setting
	for _, name := range slices.Sorted(maps.Keys(table)) {
		s := setting{path: append(slices.Clone(path), name), value: table[name]}
		if s.value != nil {
			settings = append(settings, s)
		}
		if inner, ok := s.value.(map[string]any); ok {
			settings = append(settings, flatten(s.path, inner)...)
		}
	}
	return settings
}

// The runners, beside the default of "process".
const (
	Tmux     = "tmux"
	Temporal = "temporal"
)

// Switch is a setting that is true, false or "auto".
type Switch string

// The positions of a switch.
const (
	On   Switch = "true"
	Off  Switch = "false"
	Auto Switch = "auto"
)

// ApprovesAll reports whether all work waits for a person.
func (c Config) ApprovesAll() bool { return c.Approval == "always" }

// The values of review that name no agent.
const (
	ReviewAuto = "auto"
	ReviewOff  = "off"
)

// Reviewer returns the agent that reads all work, or "".
func (c Config) Reviewer() string {
	if c.Review == ReviewAuto || c.Review == ReviewOff {
		return ""
	}
	return c.Review
}
