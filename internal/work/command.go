package work

// Command is one of the project's shell commands.
type Command struct {
	Shell   string `json:"command"`
	Script  []byte `json:"script,omitempty"` // the user's ValidateScript, which Shell runs
	Role    Role   `json:"-"`
	Name    string `json:"-"` // for messages, if Shell would say too much
	Project bool   `json:"-"` // it is a check of every task, so it should pass on the branch too

	Writes []string `json:"-"` // what a sandbox must allow, beside the workspace

	LastAttempt bool `json:"last_attempt,omitempty"` // a failure would be the end of its task
	Once        bool `json:"once,omitempty"`         // a failure is neither confirmed alone nor retried
}

// ValidateScript is a check if it is there and executable.
const ValidateScript = ".ralph/validate.sh"

// Role is what a command is for.
type Role string

// The roles.
const (
	CheckRole Role = "check"
	SetupRole Role = "setup"
	HookRole  Role = "hook"
)

// FailedCommand is how a command failed.
type FailedCommand struct {
	Shell string `json:"command,omitempty"` // "" if it was the setup before a check
	Failure
	Unstartable bool `json:"unstartable,omitempty"`
	Missing     bool `json:"missing,omitempty"` // the very program that it starts with
	TimedOut    bool `json:"timed_out,omitempty"`
	Killed      bool `json:"-"` // as by a kernel that is short of memory
}

// NeverRan reports whether it could not start, or was denied something, which says nothing of the tree.
func (f *FailedCommand) NeverRan() bool { return f.Unstartable || f.Denied }

// CheckResult is what came of running some checks in order, up to the first to fail.
type CheckResult struct {
	Failed *FailedCommand `json:"failed,omitempty"`
	Flaky  []string       `json:"flaky,omitempty"` // failed, and passed when they were tried again
}
