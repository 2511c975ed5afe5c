package fleet

import (
	"time"

	"ralph/internal/agent"
	"ralph/internal/work"
)

// Order is the note in the message that a build sends. The message's parent is the
// commit to check out, and its files are what the workspace should hold.
type Order struct {
	Task     string   `json:"task"`
	Kind     string   `json:"kind"`
	Attempt  int      `json:"attempt"`
	Base     string   `json:"base"`
	Branch   string   `json:"branch,omitempty"`
	Settings Settings `json:"settings"`

	Request agent.Request  `json:"request,omitzero"`
	Seal    Seal           `json:"seal,omitempty"`
	Checks  []work.Command `json:"checks,omitempty"`
	Tip     string         `json:"tip,omitempty"` // under the commit to check, and without the task's work
}

// Settings are the part of a build's config that its workers follow. How to
// start an agent is not among them.
type Settings struct {
	Setup         []string      `json:"setup"` // null: detect it
	SetupInputs   []string      `json:"setup_inputs,omitempty"`
	Copy          []string      `json:"copy,omitempty"`
	Cache         []string      `json:"cache,omitempty"`
	Sandbox       bool          `json:"sandbox,omitempty"`
	PullRequest   bool          `json:"pull_request,omitempty"` // the forge's token is withheld on the worker too
	VerifyRetries int           `json:"verify_retries,omitempty"`
	TurnTimeout   time.Duration `json:"turn_timeout"`
	IdleTimeout   time.Duration `json:"idle_timeout"`
	VerifyTimeout time.Duration `json:"verify_timeout"`
	SnapshotEvery time.Duration `json:"snapshot_every"`
}

// Report is the note in a message that a worker sends: a snapshot, or the end.
type Report struct {
	Given string `json:"given"` // the order's files, of which the message's are a change
	// Withheld says, by path, where each secret that the turn made has stayed.
	Withheld map[string]string `json:"withheld,omitempty"`
	Unmerged []string          `json:"unmerged,omitempty"`
	Omitted  []work.Omission   `json:"omitted,omitempty"`
	Outbox   string            `json:"outbox,omitempty"`
	Final    bool              `json:"final,omitempty"`   // the agent says that the classic loop is over
	Outcome  *work.Outcome     `json:"outcome,omitempty"` // nil in a snapshot
	Spent    work.Usage        `json:"spent,omitzero"`    // under leases that were handed back
	Live     Window            `json:"live,omitzero"`

	work.CheckResult
}
