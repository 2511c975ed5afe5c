package core

import (
	"encoding/json"

	"ralph/internal/work"
)

// snapshot is a state as JSON.
type snapshot struct {
	*State
	Phases map[string]work.FlatPhase `json:"phases"`
}

// Snapshot returns the state in a form that FromSnapshot reads.
func (s *State) Snapshot() ([]byte, error) {
	phases := map[string]work.FlatPhase{}
	for id, t := range s.Tasks {
		if p := t.FlatPhase(); p != (work.FlatPhase{}) {
			phases[id] = p
		}
	}
	return json.Marshal(snapshot{s, phases})
}

// FromSnapshot rebuilds a state.
func FromSnapshot(data []byte) (*State, error) {
	stored := snapshot{State: New()}
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, err
	}
	for id, t := range stored.Tasks {
		t.Phase = stored.Phases[id].Phase()
	}
	return stored.State, nil
}
