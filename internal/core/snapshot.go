package core

import (
	"encoding/json"

	"ralph/internal/work"
)

// snapshot is a state as JSON, which has no way to say which type an interface holds.
type snapshot struct {
	*State
	Phases map[string]storedPhase `json:"phases"`
}

type storedPhase struct {
	work.Writing
	Judging *work.Judging `json:"judging,omitempty"`
	Hold    *work.Hold    `json:"hold,omitempty"`
	Failed  bool          `json:"failed,omitempty"`
	Commit  string        `json:"commit,omitempty"`
	Undoing bool          `json:"undoing,omitempty"`
}

// Snapshot returns the state in a form that FromSnapshot reads.
func (s *State) Snapshot() ([]byte, error) {
	phases := map[string]storedPhase{}
	for id, t := range s.Tasks {
		p := storedPhase{Writing: t.Writing(), Hold: t.Hold(), Failed: t.Failed(), Commit: t.Commit(), Undoing: t.Undoing()}
		if t.Judging() {
			p.Judging = &work.Judging{Approval: t.Approval()}
		}
		if p != (storedPhase{}) {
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
		t.Phase = stored.Phases[id].phase()
	}
	return stored.State, nil
}

func (p storedPhase) phase() work.Phase {
	var active work.Active = p.Writing
	if p.Judging != nil {
		active = *p.Judging
	}
	switch {
	case p.Undoing:
		return work.Undoing{Commit: p.Commit, Then: active}
	case p.Commit != "":
		return work.Landed{Commit: p.Commit}
	case p.Failed:
		return work.Failed{Hold: p.Hold, Then: active}
	case p.Hold != nil:
		return work.Held{Hold: *p.Hold, Then: active}
	}
	return active
}
