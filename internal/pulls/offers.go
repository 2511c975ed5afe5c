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

	mu          sync.Mutex
	state       *core.State
	gist        string
	owed, woken bool // a look is due or going on; one has ended since Stays was asked
}

func newOffers() offers { return offers{offered: make(chan struct{}, 1)} }

// gistOf is all that the forge is told of some tasks.
func gistOf(state *core.State, ids []string) string {
	var gist strings.Builder
	gist.WriteString(state.Tip + "\n")
	for _, id := range ids {
		t := state.Tasks[id]
		if gist.WriteString(id + string(t.Mark) + t.Commit()); rests(state, t) {
			fmt.Fprint(&gist, state.Standing(t), t.Attempts, t.QuestionID())
		} else if moving(state, t) {
			gist.WriteString(" moves")
		}
	}
	return gist.String()
}

// Offer is that of Follower.
func (o *offers) Offer(state *core.State) {
	gist := gistOf(state, state.Order)
	o.mu.Lock()
	defer o.mu.Unlock()
	if gist == o.gist {
		return
	}
	o.state, o.gist, o.owed = state.Clone(), gist, true
	select {
	case o.offered <- struct{}{}:
	default:
	}
}

// begin returns the latest state for a look, and keeps the run from ending before that has.
func (o *offers) begin() (state *core.State, gist string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.owed = true
	return o.state, o.gist
}

// end follows a look at the state with that gist, which may have changed the run's tasks or branches.
func (o *offers) end(gist string, changed bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.owed, o.woken = o.gist != gist, o.woken || changed
	o.wake()
}

func (o *offers) stays(state *core.State, polls bool) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.woken { // the run may have read its source just before that look ended
		o.woken = false
		o.wake()
		return true
	}
	return state.Run.Stop == nil && state.Result() != core.OverLimit && (o.owed || polls)
}
