package work

// StepKind is one piece of I/O that the engine does for a task. They come in this order.
type StepKind string

// The kinds of step, with the names under which they are stored and shown.
const (
	StepBranch  StepKind = "branch"  // have the target make the task's own branch, if it has one
	StepOpen    StepKind = "open"    // lay out the tip and the task's work in a workspace
	StepTurn    StepKind = "turn"    // run the agent there
	StepCollect StepKind = "collect" // save the workspace
	StepRelease StepKind = "release" // give it back

	// StepAmend is for judges that may rewrite the work. They see each piece of work once.
	StepAmend StepKind = "hook"
	// StepMerge builds the candidate. Its judges must be quick, since merges go one at a time.
	StepMerge StepKind = "merge"
	// StepTest is for judges of the candidate's tree. A pass holds for that tree.
	StepTest StepKind = "check"
	// StepRead is for judges that are agents, after StepTest. A verdict holds for the work, on any base.
	StepRead StepKind = "review"

	StepLand StepKind = "land" // deliver the candidate
)

// Step is a step as it is decided on.
type Step struct {
	Kind   StepKind `json:"step"`
	ID     string   `json:"id,omitempty"`     // marks its processes and its log, if it has any
	Onto   string   `json:"onto,omitempty"`   // the commit to open or merge on
	Agent  string   `json:"agent,omitempty"`  // who takes a turn, or reads the work
	Model  string   `json:"model,omitempty"`  // empty: that agent's default
	Shared bool     `json:"shared,omitempty"` // it takes place in the user's checkout
	// Under is the last of the candidates that it stands on, if any of them is yet to land.
	Under string `json:"under,omitempty"`

	Executor string `json:"executor,omitempty"` // of a turn
	Outlives bool   `json:"outlives,omitempty"` // it goes on when its run dies

	Budget float64 `json:"budget,omitempty"` // the dollars that its agent may spend; 0 is no limit
	Placed *Placed `json:"placed,omitempty"` // nil unless it needs another machine
}

// StandsOn returns the Under of a step, which may be nil.
func (s *Step) StandsOn() string {
	if s == nil {
		return ""
	}
	return s.Under
}

// LosesAgent reports whether the death of its run would end an agent's work in the step, which may be nil.
func (s *Step) LosesAgent() bool {
	return s != nil && (s.Kind == StepTurn && !s.Outlives || s.Kind == StepRead && s.Agent != "")
}

// Action is a step to be done, with copies of all that it needs, so that it can run beside the loop.
type Action struct {
	Step
	Task    Task
	Def     Definition
	Needs   []Task
	Tip     string
	Spare   []string // the workspaces that other tasks would like back
	Prompt  string   // of a turn
	Resumed bool     // an earlier run began it

	Updates func(Update) // may be nil
}

// Report tells the engine of something in the course of the step.
func (a Action) Report(u Update) {
	if a.Updates != nil {
		a.Updates(u)
	}
}

// Update is a Started, a Placed, an agent's Windows, a Failure that is yet to be confirmed,
// or the Snapshot of a workspace that is about to be laid out again.
type Update interface{ update() }

// Started says that a turn is under way, or never will be.
type Started struct{}

// Placed says which worker has a step. With no name, the step waits for one.
type Placed struct {
	Worker string `json:"worker,omitempty"`
}

func (Started) update()  {}
func (Placed) update()   {}
func (Windows) update()  {}
func (Failure) update()  {}
func (Snapshot) update() {}

// Unplaced reports whether there is a step, and it waits for a worker.
func (s *Step) Unplaced() bool { return s != nil && s.Placed != nil && s.Placed.Worker == "" }
