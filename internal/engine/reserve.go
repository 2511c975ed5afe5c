package engine

import (
	"maps"
	"slices"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/schedule"
	"ralph/internal/work"
)

// keepReserve pauses an agent that has reached the reserve.
func (e *Engine) keepReserve(heard core.Measured) {
	if pause, due := schedule.Reserve(e.state, heard, time.Now()); due {
		e.Record(pause)
	}
}

// RecallWindows keeps the reserve of the agents that the run may call, by what any earlier run has heard of them.
func (e *Engine) RecallWindows(j *journal.Journal, mayCall func(agent string) bool) error {
	if e.state.Run.Rules.Reserve == 0 {
		return nil
	}
	known := map[string]work.Windows{}
	err := j.WindowsSince(time.Now().Add(-work.LongestWindow), func(r journal.Record) {
		heard := schedule.Heard(r.Event)
		known[heard.Agent] = known[heard.Agent].Then(heard.Windows, r.Time)
	})
	for _, agent := range slices.Sorted(maps.Keys(known)) {
		if mayCall(agent) {
			e.keepReserve(core.Measured{Agent: agent, Windows: known[agent]})
		}
	}
	return err
}
