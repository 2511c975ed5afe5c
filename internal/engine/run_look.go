package engine

import (
	"fmt"

	"ralph/internal/core"
)

// look notices what the user has done to the target, the plan and the checkout.
func (r *Run) look(stirred bool) {
	tip, err := r.target.tip()
	if err != nil {
		if stop := r.state.Run.Stop; stop == nil || stop.Cause != core.Aborted {
			r.record(core.Stopping{Cause: core.Aborted, Reason: err.Error()})
		}
		return
	}
	if tip != r.state.Tip {
		r.record(core.Moved{Tip: tip})
	}
	items, err := r.source.items(r.state)
	if err != nil && err.Error() != r.lastFault {
		r.lastFault = err.Error()
		r.observer.Notice(fmt.Sprintf("%v\nCarrying on with the plan as it was.", err))
	}
	if items != nil {
		r.adopt(items)
		if change, ok := r.state.Replan(specsOf(items)); ok {
			r.record(change)
		}
	}

	for id, candidate := range r.held {
		hold := r.state.Items[id].Hold
		if hold == nil || hold.Cause != core.Checkout {
			delete(r.held, id)
			continue
		}
		// Watch, then look, so that no change falls between the two.
		if fresh := r.watcher.Watch(hold.Paths...); (fresh || stirred) && !r.target.obstructed(candidate) {
			r.record(core.Freed{On: core.On{Task: id}})
			delete(r.held, id)
		}
	}
}

func (r *Run) lookForPeople() {
	for _, e := range r.presence(r.scope, r.state) {
		r.record(e)
	}
	r.occupied = false
	for it := range r.state.Active() {
		r.occupied = r.occupied || it.Occupied
		if r.rules.Panes && it.Desk != nil {
			r.watcher.Watch(r.panesDir(r.scope), r.paneOf(r.scope, it.ID).Dir)
		}
	}
}

// adopt takes new definitions. Those of removed items stay, for steps in flight.
func (r *Run) adopt(items []item) {
	if r.items == nil {
		r.items = make(map[string]item, len(items))
	}
	for _, it := range items {
		r.items[it.ID] = it
	}
}

func specsOf(items []item) []core.Spec {
	specs := make([]core.Spec, len(items))
	for i, it := range items {
		specs[i] = it.Spec
		specs[i].Agent = it.agent
	}
	return specs
}
