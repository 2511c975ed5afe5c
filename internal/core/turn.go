package core

import (
	"cmp"
	"slices"
	"strings"
)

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
	StepLand    Step = "land"    // deliver the candidate
)

// Began is the decision to take a step.
type Began struct {
	On
	Step Step   `json:"step"`
	ID   string `json:"id,omitempty"`   // of a step that runs processes
	Onto string `json:"onto,omitempty"` // the commit to open or merge on
	// Shared says that the step takes place in the user's checkout.
	Shared bool `json:"shared,omitempty"`
	// Delegated says that the turn is a request in a file. The engine, which knows
	// the agents, sets it.
	Delegated bool `json:"delegated,omitempty"`
}

func (e Began) apply(s *State) {
	it := s.Items[e.Task]
	it.Step, it.InCheckout = e.Step, e.Shared
	if e.ID != "" {
		it.StepID = e.ID
		s.Run.Logs++
	}
	switch e.Step {
	case StepTurn:
		s.Run.Turns++
		it.Attempts++
		next := &Turn{ID: e.ID, Workspace: it.Desk.Path, InPane: s.Run.Rules.Panes && !e.Delegated, Delegated: e.Delegated}
		// A conversation is full of absolute paths, so it can only go on in
		// the workspace where it began.
		if last := it.Turn; last != nil && last.Workspace == next.Workspace {
			next.Agent, next.Session, next.Spent = last.Agent, last.Session, last.Spent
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
	case Opened, TurnEnded, Hooked, Stumbled, Began:
		return true
	}
	return false
}

// Opened ends StepOpen.
type Opened struct {
	On
	Desk Desk `json:"desk"`
}

func (e Opened) apply(s *State) {
	it := s.Items[e.Task]
	desk := e.Desk
	desk.Shown = it.Desk != nil && it.Desk.Shown
	desk.Primed = s.wantsTurn(it) && desk.Shared == s.writesInCheckout(it)
	it.Step, it.Desk = "", &desk
	s.showDesk(it)
}

// TurnEnded ends StepTurn. The work is judged once it has been collected.
type TurnEnded struct {
	On
	Agent string `json:"agent,omitempty"`
	Outcome
	Question string `json:"question,omitempty"`
	Subject  string `json:"subject,omitempty"`
	Kept     bool   `json:"kept,omitempty"`
	Final    bool   `json:"final,omitempty"`
}

func (e TurnEnded) apply(s *State) {
	it := s.Items[e.Task]
	it.Step, it.Subject, it.Final = "", cmp.Or(e.Subject, it.Subject), e.Final
	it.unsettle()
	it.Usage, s.Usage, s.Run.Usage = it.Usage.Plus(e.Usage), s.Usage.Plus(e.Usage), s.Run.Usage.Plus(e.Usage)

	turn := *it.Turn
	if e.Session != turn.Session {
		turn.Spent = Usage{}
	}
	turn.Agent, turn.Outcome, turn.Spent = e.Agent, e.Outcome, turn.Spent.Plus(e.Usage)
	turn.Kept, turn.Unjudged = e.Kept, true
	it.Turn = &turn

	if e.Question != "" || e.Ending != Finished && e.Ending != Errored {
		it.Attempts--
	}
	if e.Ending == Finished || e.Question != "" {
		it.heard()
	}
	if e.Ending == Unanswered && it.Mark == Open {
		it.Hold = &Hold{Cause: Operator, Reason: e.Error}
	}
	if e.Question != "" && it.Mark == Open {
		it.Question, it.Hold = e.Question, &Hold{Cause: Question, Reason: e.Question}
	}
	it.Send = false
	switch e.Ending {
	case Limited:
		s.stop(Stopping{AtLimit, e.Error})
	case LoggedOut, Unstartable:
		s.stop(Stopping{Fault, e.Error})
	}
}

// remarksKept bounds how many of a person's messages later turns are told of.
const remarksKept = 10

// heard files a message that an agent has had. Later turns may be other
// conversations, and must not ask again.
func (it *Item) heard() {
	if remark := it.Remark(); remark != "" {
		it.Remarks = append(slices.Clone(it.Remarks[max(0, len(it.Remarks)-remarksKept+1):]), remark)
	}
	it.Message, it.Question = "", ""
}

// Remark is the message that is waiting, with the question that it answers.
func (it *Item) Remark() string {
	if it.Message == "" || it.Question == "" {
		return it.Message
	}
	return "You asked: " + it.Question + "\nThe answer: " + it.Message
}

// KeepsConflicts reports whether the workspace is work even as it was laid out.
func (it *Item) KeepsConflicts() bool {
	return it.Turn != nil && it.Turn.Unjudged && it.Turn.Kept && len(it.Desk.Conflicts) > 0
}

// Snapshot is what a look at a workspace found.
type Snapshot struct {
	Tree     string `json:"tree"`
	Ref      string `json:"ref,omitempty"`
	Work     *Work  `json:"work,omitempty"`      // nil when the workspace holds just its base
	PlanEdit bool   `json:"plan_edit,omitempty"` // edits to the plan were left out
}

// Collected ends StepCollect. It also comes in the course of StepOpen, before
// a workspace that was already the item's is laid out again.
type Collected struct {
	On
	Snapshot
	Lost bool `json:"lost,omitempty"` // the workspace is gone
}

func (e Collected) apply(s *State) {
	it := s.Items[e.Task]
	changed := e.Tree != it.Desk.Tree || it.KeepsConflicts() && !e.Lost
	it.Desk.Tree, it.Ref, it.PlanEdit = e.Tree, cmp.Or(e.Ref, it.Ref), e.PlanEdit
	if changed && !it.ReadOnly {
		it.Work, it.Candidate, it.Hooked = e.Work, nil, nil
		it.Worked = it.Worked && it.hasWork()
		if it.Approval != Pending {
			it.Approval = ""
		}
	}
	if it.Step != StepCollect {
		return
	}
	it.Step = ""
	switch {
	case it.Turn != nil && it.Turn.Unjudged:
		it.Turn.Unjudged = false
		s.judgeTurn(it, changed)
	case changed && it.Work != nil && it.Message == "" && it.Mark == Open:
		// A person's edits stand in for a turn.
		it.Worked, it.Failed, it.Failure = true, false, nil
	}
	s.showDesk(it)
	if e.Lost {
		it.Desk = nil
	}
}

func (s *State) judgeTurn(it *Item, changed bool) {
	switch turn := it.Turn; {
	case it.Mark != Open, it.Hold != nil, it.Send, it.Approval == Pending: // a person has had their say since
	case turn.Ending == Errored:
		s.fail(it, Failure{Summary: "the agent failed: " + turn.Error, Output: turn.Text})
	case turn.Ending != Finished:
	case len(it.Desk.Conflicts) > 0 && !changed:
		s.fail(it, Failure{Summary: "the agent left the conflict in " + strings.Join(it.Desk.Conflicts, ", ") + " as it was", Output: turn.Text})
	case !it.hasWork():
		s.fail(it, Failure{Summary: "the agent changed nothing", Output: turn.Text})
	default:
		it.Worked, it.Failure = it.Message == "", nil
	}
}

// showDesk keeps a workspace for as long as a person may be in it. The user's
// checkout is never kept, since all other writers need it.
func (s *State) showDesk(it *Item) {
	it.Desk.Shown = !it.Desk.Shared && (it.Desk.Shown || s.Run.Rules.Panes || s.wantsDesk(it))
}

// hasWork reports whether the item has all the work that it needs to be judged.
func (it *Item) hasWork() bool { return it.Work != nil || it.ReadOnly || it.MayNotChange || it.Final }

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
