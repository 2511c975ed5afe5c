package status

import (
	"maps"
	"slices"
	"time"

	"ralph/internal/core"
)

// PauseStatus says that an agent takes no turn until a time.
type PauseStatus struct {
	Agent  string    `json:"agent"`
	Until  time.Time `json:"until"`
	Reason string    `json:"reason"`
}

func (p PauseStatus) String() string { return p.Agent + " is paused until " + Clock(p.Until) }

// PauseOf describes the pause of an agent that is not available.
func PauseOf(state *core.State, agent string) PauseStatus {
	return PauseStatus{Agent: agent, Until: state.Pauses[agent].Until, Reason: state.Pauses[agent].Reason}
}

// Pauses lists the agents that are paused now.
func Pauses(state *core.State) (pauses []PauseStatus) {
	for _, agent := range slices.Sorted(maps.Keys(state.Pauses)) {
		if pause := PauseOf(state, agent); time.Now().Before(pause.Until) {
			pauses = append(pauses, pause)
		}
	}
	return pauses
}

// Clock is a local time, with its date unless that is today.
func Clock(t time.Time) string {
	t = t.Local()
	if t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format(time.TimeOnly)
	}
	return t.Format("Jan 2 " + time.TimeOnly)
}
