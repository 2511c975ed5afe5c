package core

// Step is one piece of I/O that the engine does for an item.
type Step string

// The steps.
const (
	StepOpen    Step = "open"    // lay out the tip and the item's work in a workspace
	StepTurn    Step = "turn"    // run the agent there
	StepCollect Step = "collect" // snapshot the workspace
	StepRelease Step = "release" // give the workspace back to the pool
	StepHook    Step = "hook"    // run the commit hooks on the work
	StepMerge   Step = "merge"   // build the candidate
	StepCheck   Step = "check"   // judge the candidate
	StepReview  Step = "review"  // have a second agent read the work
	StepLand    Step = "land"    // deliver the candidate
)

// Began is the decision to take a step.
type Began struct {
	On
	Step  Step   `json:"step"`
	ID    string `json:"id,omitempty"`    // of a step that runs processes
	Onto  string `json:"onto,omitempty"`  // the commit to open or merge on
	Agent string `json:"agent,omitempty"` // who takes a turn
	// Shared says that the step takes place in the user's checkout.
	Shared bool `json:"shared,omitempty"`
	// Delegated says that the turn is a request in a file. The engine, which knows
	// the agents, sets it.
	Delegated bool `json:"delegated,omitempty"`
}

func (e Began) apply(s *State) {
	it := s.Items[e.Task]
	if it.Share = 0; e.Step == StepTurn || e.Step == StepReview {
		it.Share = s.shareFor(it)
	}
	it.Step, it.InCheckout, it.Worker, it.Unplaced = e.Step, e.Shared, "", false
	if e.ID != "" {
		it.StepID = e.ID
		s.Run.Logs++
	}
	switch e.Step {
	case StepTurn:
		s.Run.Turns++
		it.Attempts++
		next := &Turn{ID: e.ID, Agent: e.Agent, Workspace: it.Desk.Path, InPane: s.Run.Rules.Panes && !e.Delegated, Delegated: e.Delegated}
		next.Remote = s.Run.Rules.Fleet && !e.Delegated
		// A conversation is full of absolute paths, so it can only go on in
		// the workspace where it began.
		if last := it.Turn; last != nil && last.Workspace == next.Workspace && last.Agent == next.Agent && !it.Afresh {
			next.Session, next.Spent = last.Session, last.Spent
		}
		it.Turn, it.Desk.Primed, it.Hooked = next, false, nil
	case StepCollect:
		it.Desk.Stale = false
	case StepMerge:
		s.enqueue(it)
	}
}

// EndsStep reports whether an event shows that its item's open, turn or check is over.
func EndsStep(e Event) bool {
	switch e := e.(type) {
	case Checked:
		return !e.Early
	case Opened, TurnEnded, Hooked, Reviewed, Stumbled, Began:
		return true
	}
	return false
}

// Faulted changes nothing. It puts in the item's history the failure that the
// event before it amounted to.
type Faulted struct {
	On
	Failure Failure `json:"failure"`
}

func (Faulted) apply(*State) {}

// Released ends StepRelease.
type Released struct{ On }

func (e Released) apply(s *State) {
	it := s.Items[e.Task]
	it.Step, it.Desk = "", nil
}

// Stumbled ends a step that came to no result: it was cancelled or, with an
// Error, could not be done. Neither is the agent's doing, so neither costs an
// attempt.
type Stumbled struct {
	On
	Error string `json:"error,omitempty"`
}

func (e Stumbled) apply(s *State) {
	it := s.Items[e.Task]
	step := it.Step
	it.Step, it.Candidate = "", nil
	if step == StepOpen || step == StepCollect || step == StepRelease {
		it.Desk = nil // the pool keeps whatever could not be saved
		if it.Turn != nil {
			it.Turn.Unjudged = false
		}
	}
	switch {
	case e.Error == "":
		return
	case it.Undo:
		s.dropUndo(it, Failure{Summary: e.Error})
		return
	}
	it.Failed, it.Failure = true, &Failure{Summary: e.Error}
	it.Send, it.Check, it.Visited, it.Approval = false, false, false, ""
	if step != StepCollect { // that is one workspace's trouble; the others' would recur
		s.stop(Stopping{Fault, it.ID + ": " + e.Error})
	}
}
