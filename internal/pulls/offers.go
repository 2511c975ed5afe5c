package pulls

import (
	"fmt"
	"strings"
	"sync"

	"ralph/internal/core"
)

// offers passes a run's state from its loop to a Follower's goroutine, and knows whether that has caught up.
type offers struct {
	wake    func()
	offered chan struct{}

	mu      sync.Mutex
	state   *core.State
	summary string
	owed    bool // a look is due, or going on
	changed bool // one has changed the run's tasks or branches, since Stays was last asked
}

func newOffers() offers { return offers{offered: make(chan struct{}, 1)} }

// summarize returns text that changes whenever the forge is to be told something new of some tasks.
func summarize(state *core.State, ids []string) string {
	var summary strings.Builder
	summary.WriteString(state.Tip + "\n")
	for _, id := range ids {
		t := state.Tasks[id]
		summary.WriteString(id + string(t.Mark) + t.Commit())
		if rests(state, t) {
			fmt.Fprint(&summary, state.Standing(t), t.Attempts, t.QuestionID())
		} else if moving(state, t) {
			summary.WriteString(" moves")
		}
	}
	return summary.String()
}

// Offer is that of Follower.
func (o *offers) Offer(state *core.State) {
	summary := summarize(state, state.Order)
	o.mu.Lock()
	defer o.mu.Unlock()
	if summary == o.summary {
		return
	}
	o.state, o.summary = state.Clone(), summary
	o.owed = true
	select {
	case o.offered <- struct{}{}:
	default:
	}
}

// begin returns the latest state for a look, and keeps the run from ending before that has.
func (o *offers) begin() (state *core.State, summary string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.owed = true
	return o.state, o.summary
}

// end follows a look at the state with that summary, which may have changed the run's tasks or branches.
func (o *offers) end(summary string, changed bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.owed = o.summary != summary
	o.changed = o.changed || changed
	o.wake()
}

func (o *offers) stays(state *core.State, polls bool) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.changed { // the run may have read its source just before that look ended
		o.changed = false
		o.wake()
		return true
	}
	return state.Run.Stop == nil && state.Result() != core.OverLimit && (o.owed || polls)
}
