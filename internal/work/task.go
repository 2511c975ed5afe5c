package work

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
)

// Task is a task and all that has become of it. Only package core changes one.
type Task struct {
	Spec
	Progress
	Step      *Step      `json:"step,omitempty"` // in flight
	Workspace *Workspace `json:"workspace,omitempty"`
	Occupied  bool       `json:"occupied,omitempty"` // a person is in its workspace
	Usage     Usage      `json:"usage,omitzero"`
	Reviews   Usage      `json:"reviews,omitzero"` // the part of Usage that reviewers took

	Wasted  int      `json:"wasted,omitempty"`  // early turns that had to be made again
	Remarks []string `json:"remarks,omitempty"` // all that people have told it, oldest first

	Successor *Spec    `json:"successor,omitempty"` // another task that has taken its id
	Inherited bool     `json:"inherited,omitempty"` // its id was another task's before
	Abandoned []string `json:"abandoned,omitempty"` // the refs of those tasks' unlanded work, and of any before a split
}

// Progress is what a task forgets when it is reopened after landing.
type Progress struct {
	Phase    Phase    `json:"-"`
	Asked    Asked    `json:"asked,omitzero"`
	Attempts int      `json:"attempts,omitempty"`
	Forgiven int      `json:"forgiven,omitempty"` // attempts made before a person last stepped in
	Failure  *Failure `json:"failure,omitempty"`  // the latest, until it is put right
	Repeats  Repeats  `json:"repeats,omitzero"`
	Tried    []Tried  `json:"tried,omitempty"` // the latest attempts that failed

	Early Early `json:"early,omitzero"`
	Races int   `json:"races,omitempty"` // how often its work has conflicted with what landed meanwhile
	// Overdue means that its work has waited through one repair of a lost race, and so goes before the next.
	Overdue bool `json:"overdue,omitempty"`
	// BrokeOn is the Under of its last step that could not be done. That candidate may be the cause.
	BrokeOn string `json:"broke_on,omitempty"`
	// PastUndo means that an undo has landed since it last got a workspace, so what is collected there is Carried.
	PastUndo bool `json:"past_undo,omitempty"`

	Tries Tries    `json:"tries,omitzero"`
	Ended TryState `json:"ended,omitempty"` // of a try that has been closed
	Split Split    `json:"split,omitzero"`

	Turn     *Turn  `json:"turn,omitempty"`     // the latest
	Question string `json:"question,omitempty"` // its agent's
	GaveUp   string `json:"gave_up,omitempty"`  // why its agent did, until a later turn has finished
	Unheard  string `json:"unheard,omitempty"`  // what people have said since the latest began

	Work      *Work      `json:"work,omitempty"`      // nil while nothing is changed
	WorkTree  string     `json:"work_tree,omitempty"` // the work's, if it came from the workspace
	Ref       string     `json:"ref,omitempty"`       // holds the newest snapshot, work or not
	Subject   string     `json:"subject,omitempty"`   // the agent's choice for the commit
	LeftOut   LeftOut    `json:"left_out,omitzero"`
	Candidate *Candidate `json:"candidate,omitempty"` // while it is in the landing queue
	Verdicts  Verdicts   `json:"verdicts,omitzero"`
}

// Asked is what people have asked of a task, in any phase, and is still owed.
type Asked struct {
	Check    bool `json:"check,omitempty"`
	Approval bool `json:"approval,omitempty"` // is given, once the workspace has been collected
	Visit    bool `json:"visit,omitempty"`    // a workspace for a person
	ByName   bool `json:"by_name,omitempty"`  // it was named in this run, which therefore sees it through
}

// Repeats is what a task remembers so as not to fail in the same way for ever.
type Repeats struct {
	LastTry string   `json:"last_try,omitempty"` // the work that last failed, and how
	Afresh  bool     `json:"afresh,omitempty"`   // that has happened twice, so the conversation is over
	Agents  []string `json:"agents,omitempty"`   // that it has happened to, the latest last
}

// Early is what a task knows of the unlanded work that its latest turn began on.
type Early struct {
	On       []Basis `json:"on,omitempty"`        // what may yet land as it was
	SentBack string  `json:"sent_back,omitempty"` // a task whose work will not
	Under    string  `json:"under,omitempty"`     // that of the step which opened its workspace
	// Failure is the turn's own, while it is not known whether On lands.
	Failure *Failure `json:"failure,omitempty"`
}

// Basis is one task's work, as a Task.Judged.
type Basis struct {
	Task   string `json:"task"`
	Judged string `json:"judged,omitempty"`
}

// Began reports whether the turn began on any work that has not landed as it was, or its failure is yet to count.
func (e Early) Began() bool { return len(e.On) > 0 || e.SentBack != "" || e.Failure != nil }

// KnownFiles returns those that the task names, and those that its work changes.
func (t *Task) KnownFiles() []string {
	if t.ReadOnly || t.Work == nil && len(t.Names) == 0 {
		return nil
	}
	return slices.Concat(t.Names, cmp.Or(t.Work, &Work{}).Paths)
}

// Split is what a task knows of the parts that its agent has split it into.
type Split struct {
	Parts  []string `json:"parts,omitempty"`
	Unseen []string `json:"unseen,omitempty"` // their titles, until the source shows them
	Due    bool     `json:"due,omitempty"`    // the task has had no turn or verdict since
}

// NeedsItsParts reports whether the source has put the task behind its parts.
func (t *Task) NeedsItsParts() bool {
	return slices.ContainsFunc(t.Split.Parts, func(part string) bool { return slices.Contains(t.Needs, part) })
}

// DoneByParts reports whether the task was split, and has had no turn since.
func (t *Task) DoneByParts() bool { return t.ClaimsDone() && len(t.Turn.Parts) > 0 }

// LeftOut is what was written in a task's workspace, and is not in its work.
type LeftOut struct {
	PlanEdit bool       `json:"plan_edit,omitempty"`
	Omitted  []Omission `json:"omitted,omitempty"`
	Told     bool       `json:"told,omitempty"`     // a turn has been given for the sake of those
	Withheld []string   `json:"withheld,omitempty"` // secrets that stayed in other clones, as findings
}

// Clone returns a copy that later events leave alone.
func (t *Task) Clone() Task {
	c := *t
	c.Step, c.Workspace, c.Turn, c.Candidate = clone(t.Step), clone(t.Workspace), clone(t.Turn), clone(t.Candidate)
	return c
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

// Doing returns the kind of the step in flight, or "".
func (t *Task) Doing() StepKind {
	if t.Step == nil {
		return ""
	}
	return t.Step.Kind
}

// MidTurn reports whether a turn is running, or its work is yet to be collected.
func (t *Task) MidTurn() bool { return t.Doing() == StepTurn || t.Turn != nil && t.Turn.Uncollected }

// Conflicts reports whether the task's work cannot land until a conflict in it is resolved.
func (t *Task) Conflicts() bool {
	return t.Work != nil && (len(t.Work.Markers) > 0 || t.Failure != nil && t.Failure.Conflict)
}

// Touched reports whether an open task has been worked on, even if nothing is left of that.
func (t *Task) Touched() bool {
	return t.Mark == Open && (t.Turn != nil || t.Work != nil || t.Ref != "")
}

// EndsLoop reports whether the classic loop's agent has said that no work is left.
func (t *Task) EndsLoop() bool { return t.Turn != nil && t.Turn.Final }

// MakesNoCommit reports whether the task only has the tip checked.
func (t *Task) MakesNoCommit() bool { return t.Work == nil && (t.EndsLoop() || t.ID == FinalChecks) }

// KeepsConflicts reports whether the workspace is work even as it was laid out.
func (t *Task) KeepsConflicts() bool {
	return t.Turn != nil && t.Turn.Uncollected && t.Turn.Kept && len(t.Workspace.Conflicts) > 0
}

// OmittedAs returns the task's omissions of some kinds.
func (t *Task) OmittedAs(kinds ...OmissionKind) []Omission {
	other := func(o Omission) bool { return !slices.Contains(kinds, o.Kind) }
	return slices.DeleteFunc(slices.Clone(t.LeftOut.Omitted), other)
}

// None is the id of a task's work, or of its question, while it has none.
const None = "none"

// Version is the id of the task's saved work.
func (t *Task) Version() string {
	if t.Work == nil {
		return None
	}
	return t.VersionOf(t.Work.Base, cmp.Or(t.WorkTree, t.Work.Commit))
}

// VersionOf is the id that a workspace's files have as the task's work, before they are saved and after.
func (t *Task) VersionOf(base, tree string) string { return t.idOf(base, tree) }

// QuestionID is the id of the question that the task waits with.
func (t *Task) QuestionID() string {
	if !t.Asks() {
		return None
	}
	return t.idOf(t.Hold().Reason)
}

// Asks reports whether the task waits for the answer to its agent's question.
func (t *Task) Asks() bool { return t.Hold() != nil && t.Hold().Cause == Question }

// idOf takes in the latest turn, which no other task or plan has.
func (t *Task) idOf(parts ...string) string {
	turn := ""
	if t.Turn != nil {
		turn = t.Turn.ID
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", t.ID, t.Title, turn, parts)))
}
