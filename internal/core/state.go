// Package core says what a run's events mean. It has no I/O, clock or
// randomness: State is a fold of events, and package schedule returns those
// that the state calls for. The engine records each one before it acts on it.
//
// Every task moves through one cycle of steps, which package work describes:
//
//	open → turn → collect → release → amend → merge → test → read → land
//
// A task has at most one step in flight, and every step reports back once.
package core

import (
	"maps"
	"slices"
	"time"

	"ralph/internal/work"
)

// Mode says whether the scheduler may move work on its own.
type Mode string

// The modes.
const (
	Auto        Mode = "auto"
	Interactive Mode = "interactive"
)

// State is all that is known of one plan or job, over all its runs.
type State struct {
	Run    Run                   `json:"run"`
	Mode   Mode                  `json:"mode"`
	Tip    string                `json:"tip"` // the commit that work lands on
	Tasks  map[string]*work.Task `json:"tasks"`
	Order  []string              `json:"order"` // the tasks that the source has, in its order
	Queue  []string              `json:"queue"` // the landing queue, head first
	Usage  work.Usage            `json:"usage"`
	Pauses Pauses                `json:"pauses,omitempty"`
	Tips   map[string]string     `json:"tips,omitempty"` // of the branches that tasks name

	Early  []string `json:"early,omitempty"`  // the tasks whose Early has Began
	Leader string   `json:"leader,omitempty"` // a task that has lost a race, and lands next

	Reviews work.Usage `json:"reviews,omitzero"` // the part of Usage that reviewers took

	ranked *Ranking // nil when it must be worked out again
}

// Rules are the limits and choices that a run is pinned to.
type Rules struct {
	MaxParallelTurns  int           `json:"max_parallel_turns"`
	MaxParallelChecks int           `json:"max_parallel_checks"`
	MaxAttempts       int           `json:"max_attempts"`
	MaxTurns          int           `json:"max_turns,omitempty"`      // 0: no limit
	MaxCost           float64       `json:"max_cost,omitempty"`       // likewise
	MaxTokens         int64         `json:"max_tokens,omitempty"`     // likewise
	MaxLimitWait      time.Duration `json:"max_limit_wait,omitempty"` // for a paused agent

	Only      string `json:"only,omitempty"`      // schedule this task alone
	Passive   bool   `json:"passive,omitempty"`   // schedule nothing; do what people ask
	Panes     bool   `json:"panes,omitempty"`     // people can enter any workspace, so each stays with its task
	Shared    bool   `json:"shared,omitempty"`    // writers and judges take turns at the user's checkout
	Unchecked bool   `json:"unchecked,omitempty"` // no step after a turn is expected to need a workspace

	StartEarly bool `json:"start_early,omitempty"` // a task may start on the candidates of those that it needs

	Agent    string   `json:"agent,omitempty"`    // of tasks that name none
	Fallback []string `json:"fallback,omitempty"` // stand in for an agent that is paused or stuck

	Model    string        `json:"model,omitempty"`    // of Agent
	Escalate []work.Author `json:"escalate,omitempty"` // take the attempts after the first
	BestOf   int           `json:"best_of,omitempty"`  // tries at a task that names no number
	Reserve  int           `json:"reserve,omitempty"`  // the percentage of an agent's window to leave

	Amends         bool     `json:"hooks,omitempty"`           // there is a judge at StepAmend
	MergeVersion   string   `json:"guard,omitempty"`           // changes when the judges at StepMerge do
	TestVersion    string   `json:"checks,omitempty"`          // likewise, at StepTest
	Reader         string   `json:"reviewer,omitempty"`        // the agent that reads all work, if there is one
	ReaderFallback []string `json:"review_fallback,omitempty"` // stand in for it; with none, they read work with doubts
	SelfReaders    []string `json:"self_readers,omitempty"`    // with no Reader, may read their own work, as a last resort

	format1Rules
}

// New returns the state before any event.
func New() *State {
	return &State{Mode: Auto, Tasks: map[string]*work.Task{}, Tips: map[string]string{}}
}

// Clone returns a copy that can take events of its own.
func (s *State) Clone() *State {
	c := *s
	c.Order, c.Queue, c.Pauses, c.ranked = slices.Clone(s.Order), slices.Clone(s.Queue), maps.Clone(s.Pauses), nil
	c.Early, c.Tips = slices.Clone(s.Early), maps.Clone(s.Tips)
	c.Tasks = make(map[string]*work.Task, len(s.Tasks))
	for id, t := range s.Tasks {
		c.Tasks[id] = new(t.Clone())
	}
	return &c
}

// Apply folds one event into the state.
func (s *State) Apply(e Event) {
	t := s.Task(TaskOf(e))
	wasMet := t.Task != nil && t.met()
	if !touchesOneTask(e, t.Task) {
		s.ranked = nil
		defer func() { s.ranked = nil }()
	}
	e.apply(s)
	if t.Task != nil {
		settleTries(t)
		settleApproval(t)
		succeed(t)
		s.ranked.update(t, wasMet)
	}
	s.Run.keepBudget()
	settleLead(s)
	queue{s}.prune()
	settleEarly(s)
	queue{s}.prune()
}

// touchesOneTask reports whether an event leaves all tasks but its own alone.
func touchesOneTask(e Event, t *work.Task) bool {
	switch e.(type) {
	case Moved, Paused, Resumed, Measured:
		return true
	case Undo:
		return false
	}
	return t != nil && !t.Undoing()
}

// Live reports whether a run has started and not ended.
func (s *State) Live() bool { return s.Run.ID != "" && !s.Run.Ended }

// Busy reports whether any step is in flight.
func (s *State) Busy() bool {
	for t := range s.Active() {
		if t.Step != nil {
			return true
		}
	}
	return false
}

// History is the state as a source sees it.
func (s *State) History() work.History {
	return work.History{Tip: s.Tip, Order: s.Order, Tasks: s.Tasks, Stopping: s.Run.Stop != nil}
}
