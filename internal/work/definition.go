package work

import (
	"io/fs"
	"slices"
)

// Mark is what its source says of a task. It alone decides what is done.
type Mark string

// The marks. A task that has left its source keeps its record, as Removed.
const (
	Open    Mark = "open"
	Done    Mark = "done"
	Skipped Mark = "skipped"
	Removed Mark = "removed"
)

// Gate puts a person in a task's way.
type Gate string

// The gates.
const (
	ManualGate   Gate = "manual"   // the scheduler never starts it
	ApprovalGate Gate = "approval" // its checked work waits for approval
)

// Spec is the part of a task's definition that scheduling depends on. It is stored.
type Spec struct {
	ID           string   `json:"id"`
	Title        string   `json:"title"`
	Digest       string   `json:"digest,omitempty"` // of all that it says, if that is more than its title
	Mark         Mark     `json:"mark"`             // a source that leaves it empty has the journal keep it
	Needs        []string `json:"needs,omitempty"`
	Verify       []string `json:"verify,omitempty"` // its own checks
	Gate         Gate     `json:"gate,omitempty"`
	ReadOnly     bool     `json:"read_only,omitempty"`
	MayNotChange bool     `json:"may_not_change,omitempty"`
	Checkpoint   bool     `json:"checkpoint,omitempty"` // it gets a turn only if the checks fail without one
	Agent        string   `json:"agent,omitempty"`      // empty: the run's
	Model        string   `json:"model,omitempty"`      // likewise
	BestOf       int      `json:"best_of,omitempty"`    // 0: the run's
	Priority     int      `json:"priority,omitempty"`   // of tasks that are ready, the highest starts first
	Names        []string `json:"names,omitempty"`      // the files that its text names
	Allowed

	Branch string `json:"branch,omitempty"` // that it lands on, in a run whose Target has Branches
	Ahead  bool   `json:"ahead,omitempty"`  // that branch has work which the others lack
	Waits  string `json:"waits,omitempty"`  // why it cannot start, if that is not a task that it needs

	// Described is a digest of its description alone. It is worked out only as the spec is stored.
	Described string `json:"described,omitempty"`
}

// Allowed is what a task may do without being held for a person.
type Allowed struct {
	MayCutTests       bool `json:"may_cut_tests,omitempty"`
	MayTouchProtected bool `json:"may_touch_protected,omitempty"`
}

// Equal reports whether two specs say the same.
func (a Spec) Equal(b Spec) bool {
	return a.ID == b.ID && a.Title == b.Title && a.Digest == b.Digest && a.Mark == b.Mark && a.Gate == b.Gate &&
		a.Agent == b.Agent && a.ReadOnly == b.ReadOnly && a.MayNotChange == b.MayNotChange && a.Allowed == b.Allowed &&
		a.Model == b.Model && a.BestOf == b.BestOf && slices.Equal(a.Names, b.Names) &&
		a.Checkpoint == b.Checkpoint && a.Priority == b.Priority &&
		a.Branch == b.Branch && a.Ahead == b.Ahead && a.Waits == b.Waits &&
		slices.Equal(a.Needs, b.Needs) && slices.Equal(a.Verify, b.Verify)
}

// Definition is a task as its source has it.
type Definition struct {
	Spec
	Heading, Body string
	Twin          bool   // another task of its source says the same
	Where         string // its file and line, for messages
	Kind          string // RALPH_KIND

	// Brief adds the task itself to its prompt.
	Brief func(p Prompt, needs []Task)
	// Instructions returns the text that ends its prompt.
	Instructions func() (string, error)
	// Keeps, if set, says which of the changed files are work.
	Keeps func(path string) bool
	// Faults, if set, returns what is wrong with a candidate's files.
	Faults func(files fs.FS, changed []string) []string
	// Lacks, if set, returns what the files could do without. That is sent back only once.
	Lacks func(files fs.FS) []string
	// Writes, if set, is the new plan that is its whole work: RALPH_PLAN.
	Writes string
	// Round makes it a round of the classic loop.
	Round bool
	// Remote says that it came from a forge: it is in no plan, and if it may make no change, that needs no commit.
	Remote bool
	// Merges, if set, is a commit that it merges into the branch.
	Merges string
	// Earlier, if set, is what became of it in another scope. It goes on from there.
	Earlier *Record
}

// The values of Definition.Kind that change a prompt or a turn.
const (
	BuildKind  = "build"
	ChatKind   = "chat"
	PlanKind   = "plan"
	ReviewKind = "review"
)

// FinalChecks is the id of the task that runs verify_final. It gets no turn and
// makes no commit, so people see it only if it fails.
const FinalChecks = "verify_final"

// CompletionFile is how the classic loop's agent says that nothing is left to do.
const CompletionFile = "PROJECT_COMPLETE"
