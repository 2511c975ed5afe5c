package core

import "slices"

// Mark is what the plan says of an item. It alone decides what is done.
type Mark string

// The marks. An item that left the plan keeps its record, as Removed.
const (
	Open    Mark = "open"
	Done    Mark = "done"
	Skipped Mark = "skipped"
	Removed Mark = "removed"
)

// Gate puts a person in an item's way.
type Gate string

// The gates.
const (
	ManualGate   Gate = "manual"   // the scheduler never starts it
	ApprovalGate Gate = "approval" // its verified work waits for approval
)

// Spec is the part of an item's definition that scheduling depends on.
type Spec struct {
	ID           string   `json:"id"`
	Title        string   `json:"title"`
	Digest       string   `json:"digest,omitempty"` // of all that it says, if that is more than its title
	Mark         Mark     `json:"mark"`
	Needs        []string `json:"needs,omitempty"`
	Verify       []string `json:"verify,omitempty"` // its own checks
	Gate         Gate     `json:"gate,omitempty"`
	ReadOnly     bool     `json:"read_only,omitempty"`
	MayNotChange bool     `json:"may_not_change,omitempty"`
	Checkpoint   bool     `json:"checkpoint,omitempty"` // it gets a turn only if the checks fail without one
	Agent        string   `json:"agent,omitempty"`      // empty: the run's

	// What the guard lets through.
	MayCutTests       bool `json:"may_cut_tests,omitempty"`
	MayTouchProtected bool `json:"may_touch_protected,omitempty"`
}

func (a Spec) sameAllowances(b Spec) bool {
	return a.MayCutTests == b.MayCutTests && a.MayTouchProtected == b.MayTouchProtected
}

func (a Spec) equal(b Spec) bool {
	return a.ID == b.ID && a.Title == b.Title && a.Digest == b.Digest && a.Mark == b.Mark && a.Gate == b.Gate && a.Agent == b.Agent &&
		a.ReadOnly == b.ReadOnly && a.MayNotChange == b.MayNotChange && a.Checkpoint == b.Checkpoint &&
		slices.Equal(a.Needs, b.Needs) && slices.Equal(a.Verify, b.Verify) && a.sameAllowances(b)
}

// Item is one unit of work and how far it has come.
type Item struct {
	Spec
	Progress
	Step       Step     `json:"step,omitempty"`        // in flight
	StepID     string   `json:"step_id,omitempty"`     // marks the processes and the log of the last step to have any
	InCheckout bool     `json:"in_checkout,omitempty"` // where that step takes place
	Worker     string   `json:"worker,omitempty"`      // of the fleet, that has it
	Unplaced   bool     `json:"unplaced,omitempty"`    // it waits for a worker
	Occupied   bool     `json:"occupied,omitempty"`    // a person is in its workspace
	Successor  *Spec    `json:"successor,omitempty"`   // another task that has taken its id
	Inherited  bool     `json:"inherited,omitempty"`   // its id was another task's before
	Abandoned  []string `json:"abandoned,omitempty"`   // the refs of those tasks' unlanded work
	Desk       *Desk    `json:"desk,omitempty"`
	Usage      Usage    `json:"usage,omitzero"`
	// Share is the dollars of the run's cap that its turn or review in flight may spend.
	Share float64 `json:"share,omitempty"`
}

// Clone returns a copy that later events leave alone.
func (it *Item) Clone() Item {
	c := *it
	c.Desk, c.Turn, c.Candidate = clone(it.Desk), clone(it.Turn), clone(it.Candidate)
	return c
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

// Progress is what an item forgets when it is reopened after landing.
type Progress struct {
	Attempts  int        `json:"attempts,omitempty"`
	Forgiven  int        `json:"forgiven,omitempty"`  // attempts made before a person last stepped in
	Turn      *Turn      `json:"turn,omitempty"`      // the latest
	Work      *Work      `json:"work,omitempty"`      // nil while nothing is changed
	Ref       string     `json:"ref,omitempty"`       // holds the newest snapshot, work or not
	Question  string     `json:"question,omitempty"`  // the last turn's
	Final     bool       `json:"final,omitempty"`     // its agent says that no work is left, so none is demanded
	Remarks   []string   `json:"remarks,omitempty"`   // what people have told earlier turns
	PlanEdit  bool       `json:"plan_edit,omitempty"` // edits to the plan were left out of it
	Subject   string     `json:"subject,omitempty"`   // the agent's choice for the commit
	Worked    bool       `json:"worked,omitempty"`    // the work is up for judgement; no turn is due
	Hooked    *Hooked    `json:"hooked,omitempty"`    // what the commit hooks made of it
	Candidate *Candidate `json:"candidate,omitempty"`
	Passed    string     `json:"passed,omitempty"` // the last tree to pass the checks
	Failure   *Failure   `json:"failure,omitempty"`
	Failed    bool       `json:"failed,omitempty"` // given up on
	Hold      *Hold      `json:"hold,omitempty"`
	Commit    string     `json:"commit,omitempty"`  // as landed
	Omitted   []Omission `json:"omitted,omitempty"` // from the work, when it was last saved
	Told      bool       `json:"told,omitempty"`    // a turn has been given for the sake of that
	Asked
	Rut
	Scrutiny
}

// Scrutiny is what the guard and the reviewer have made of an item's work.
type Scrutiny struct {
	Findings     []string `json:"findings,omitempty"`      // the guard's, when the work last passed the checks
	Cleared      []string `json:"cleared,omitempty"`       // those that were on show when a person approved
	Redone       string   `json:"redone,omitempty"`        // work that has landed once, and so is past the guard
	Reviewed     string   `json:"reviewed,omitempty"`      // the work that the reviewer has passed
	ReviewErrors int      `json:"review_errors,omitempty"` // reviews in a row that broke down
	Withheld     []string `json:"withheld,omitempty"`      // secrets that are part of the work, but stayed on workers
}

// untouched is the progress that an item starts with. A checkpoint's work is to change nothing.
func (a Spec) untouched() Progress { return Progress{Worked: a.Checkpoint && a.Mark == Open} }

// Asked is what people have asked of an item.
type Asked struct {
	Message  string   `json:"message,omitempty"` // for the next turn
	Send     bool     `json:"send,omitempty"`    // a turn is owed, whatever the mode or gate
	Check    bool     `json:"check,omitempty"`   // a run of the checks is owed
	Approval Approval `json:"approval,omitempty"`
	Called   bool     `json:"called,omitempty"`  // named in this run, which therefore sees it through
	Undo     bool     `json:"undo,omitempty"`    // it is done, and a revert is owed
	Visited  bool     `json:"visited,omitempty"` // a workspace is owed
}

// Approval is how far an item's work is through a person's gate.
type Approval string

// The stages of approval.
const (
	Due     Approval = "due"     // verified, and waiting for a person
	Pending Approval = "pending" // given, for whatever the workspace turns out to hold
	Given   Approval = "given"
)

// Turn is one run of an agent.
type Turn struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	Agent     string `json:"agent,omitempty"`
	InPane    bool   `json:"in_pane,omitempty"`
	Delegated bool   `json:"delegated,omitempty"`
	Remote    bool   `json:"remote,omitempty"`
	Outcome
	Omitted  []Omission `json:"omitted,omitempty"`  // by the worker that had it
	Spent    Usage      `json:"spent,omitzero"`     // by the whole conversation
	Kept     bool       `json:"kept,omitempty"`     // the agent chose to keep conflicting files as they are
	Unjudged bool       `json:"unjudged,omitempty"` // its workspace is yet to be collected
}

// Desk is a workspace that an item has to itself.
type Desk struct {
	Path      string   `json:"path"`
	Base      string   `json:"base"`
	Tree      string   `json:"tree"` // what it held when ralph last looked
	Conflicts []string `json:"conflicts,omitempty"`
	Shared    bool     `json:"shared,omitempty"` // it is the user's checkout
	Primed    bool     `json:"primed,omitempty"` // just opened for a turn
	Stale     bool     `json:"stale,omitempty"`  // may hold more than Tree
	Shown     bool     `json:"shown,omitempty"`  // a person may be in it, so it stays until the item closes
}

// Work is a snapshot of a workspace: a commit whose parent is its base.
type Work struct {
	Base    string   `json:"base"`
	Commit  string   `json:"commit"`
	Markers []string `json:"markers,omitempty"` // files that still hold conflict markers
}

// Candidate is the commit that would land: the work, merged onto what is
// ahead of it in the queue. It has no Commit if that merge failed.
type Candidate struct {
	Onto    string   `json:"onto"`
	Commit  string   `json:"commit,omitempty"`
	Tree    string   `json:"tree,omitempty"`
	Files   string   `json:"files,omitempty"` // Tree before the plan was ticked
	Target  string   `json:"target,omitempty"`
	Passed  bool     `json:"passed,omitempty"`
	Failure *Failure `json:"failure,omitempty"`
	// Findings are the guard's reasons for a person to see it first.
	Findings []string `json:"findings,omitempty"`
	Secrets  []string `json:"secrets,omitempty"` // the files among them that no reviewer may see
}

// Failure is the evidence against an attempt.
type Failure struct {
	Summary     string `json:"summary"`
	Output      string `json:"output,omitempty"`
	Preexisting bool   `json:"preexisting,omitempty"` // the check fails without the work too
	Conflict    bool   `json:"conflict,omitempty"`    // the work clashes with newer work
}

// Hold keeps an item still until a person acts.
type Hold struct {
	Cause  Cause    `json:"cause"`
	Reason string   `json:"reason"`
	Paths  []string `json:"paths,omitempty"` // where a change could lift it
}

// fail records a failed attempt.
func (s *State) fail(it *Item, f Failure) {
	it.Failure, it.Candidate = &f, nil
	if it.Approval != Pending { // that is for whatever the person has made of it since
		it.Approval = ""
	}
	// Another turn cannot mend what a read-only item does not change.
	final := it.ReadOnly && it.Worked
	it.Worked = final
	it.Failed = final || it.Gate != ManualGate && s.outOfAttempts(it)
	it.noteTry(f)
	switch {
	case it.Failed && f.Preexisting:
		s.stop(Stopping{BrokenBase, "the checks already failed before " + it.ID + ", so no more tasks were started"})
	case it.Failed:
		s.noteFailed(it, f)
	}
}

func (s *State) outOfAttempts(it *Item) bool {
	return it.Attempts-it.Forgiven >= s.Run.Rules.MaxAttempts
}

// unsettle notes that the item's workspace must be looked at again.
func (it *Item) unsettle() {
	if it.Desk != nil {
		it.Desk.Stale, it.Desk.Primed = true, false
	}
}

// closeOut drops what was owed to an item that the plan no longer has open.
func (it *Item) closeOut() {
	it.Asked, it.Hold = Asked{}, nil
	it.unsettle()
}
