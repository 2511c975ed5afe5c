// Package core decides what a run does next. It has no I/O, clock or
// randomness: State is a fold of events, and Next returns the events that the
// state calls for. The engine records each one before it acts on it.
//
// There is one kind of work item, and it moves through one cycle of steps:
//
//	open → turn → collect → release → hook → merge → check → review → land
//
// An item has at most one step in flight, and every step reports back once.
// What is checked and where it lands are the engine's business.
package core

import "time"

// Mode says whether the scheduler may move work on its own.
type Mode string

// The modes. The zero State is in Auto.
const (
	Auto        Mode = "auto"
	Interactive Mode = "interactive"
)

// State is all that is known of one plan or job, over all its runs.
type State struct {
	Run   Run              `json:"run"`
	Mode  Mode             `json:"mode"`
	Tip   string           `json:"tip"` // the commit that work lands on
	Items map[string]*Item `json:"items"`
	Order []string         `json:"order"` // the items in the plan, in its order
	Queue []string         `json:"queue"` // the landing queue, head first
	Usage Usage            `json:"usage"`

	Pauses map[string]Pause `json:"pauses,omitempty"` // by agent

	sorted *agenda // nil when it must be worked out again
}

// Run is the current or last run.
type Run struct {
	RunStarted
	Turns int       `json:"turns"`
	Logs  int       `json:"logs"` // steps with an id so far
	Usage Usage     `json:"usage"`
	Stop  *Stopping `json:"stop,omitempty"`
	Ended bool      `json:"ended,omitempty"`

	TurnedAway int    `json:"turned_away,omitempty"` // of Turns; MaxTurns does not count them
	Streak     Streak `json:"streak,omitzero"`
	Window     int    `json:"window,omitempty"` // how far the queue speculates; 0: as far as it can
}

// Rules are the limits and choices that a run is pinned to.
type Rules struct {
	MaxParallelTurns  int    `json:"max_parallel_turns"`
	MaxParallelChecks int    `json:"max_parallel_checks"`
	MaxAttempts       int    `json:"max_attempts"`
	MaxTurns          int    `json:"max_turns,omitempty"` // 0: no limit
	Checks            string `json:"checks,omitempty"`    // changes when the project's checks do
	Unchecked         bool   `json:"unchecked,omitempty"` // no step after a turn is expected to need a workspace
	Only              string `json:"only,omitempty"`      // schedule this item alone
	Hooks             bool   `json:"hooks,omitempty"`     // the repository has commit hooks
	Panes             bool   `json:"panes,omitempty"`     // turns run where people can follow, and outlive the run
	Fleet             bool   `json:"fleet,omitempty"`     // turns, checks and reviews run on workers
	Shared            bool   `json:"shared,omitempty"`    // writers and checks take turns at the user's checkout
	Passive           bool   `json:"passive,omitempty"`   // schedule nothing; do what people ask
	Guard             string `json:"guard,omitempty"`     // empty if it is off; changes when its rules do
	Reviewer          string `json:"reviewer,omitempty"`  // the agent that must pass all work

	Agent          string        `json:"agent,omitempty"`           // of items that name none
	Fallback       []string      `json:"fallback,omitempty"`        // stand in for an agent that is paused or stuck
	ReviewFallback []string      `json:"review_fallback,omitempty"` // those of them that can review
	MaxLimitWait   time.Duration `json:"max_limit_wait,omitempty"`  // for a paused agent
	MaxCost        float64       `json:"max_cost,omitempty"`        // 0: no limit
	MaxTokens      int64         `json:"max_tokens,omitempty"`      // likewise
}

// New returns the state before any event.
func New() *State {
	return &State{Mode: Auto, Items: map[string]*Item{}}
}

// Apply folds one event into the state.
func (s *State) Apply(e Event) {
	it := s.Items[TaskOf(e)]
	wasMet := it != nil && it.met()
	if !touchesOneItem(e, it) {
		s.sorted = nil
		defer func() { s.sorted = nil }()
	}
	e.apply(s)
	if it != nil {
		it.settleApproval()
		s.succeed(it)
		s.resort(it, wasMet)
	}
	s.keepBudget()
	s.pruneQueue()
}

// touchesOneItem reports whether an event leaves all items but its own alone.
func touchesOneItem(e Event, it *Item) bool {
	switch e.(type) {
	case Moved, Paused, Resumed:
		return true
	case Undo:
		return false
	}
	return it != nil && !it.Undo
}

// Live reports whether a run has started and not ended.
func (s *State) Live() bool { return s.Run.ID != "" && !s.Run.Ended }

// Busy reports whether any step is in flight.
func (s *State) Busy() bool {
	for it := range s.Active() {
		if it.Step != "" {
			return true
		}
	}
	return false
}
