package core

// What format 1 stored is read by the rules that it was written under. Nothing here may change.

// Format 1 names no executor. It follows from these.
type (
	format1Rules struct {
		Fleet bool `json:"fleet,omitempty"`
	}
	format1Began struct {
		Delegated bool `json:"delegated,omitempty"`
	}
)

func (e format1Began) executor(r Rules) (name string, outlives bool) {
	switch {
	case e.Delegated:
		return "operator", true
	case r.Panes:
		return "tmux", true
	case r.Fleet:
		return "temporal", true
	}
	return "process", false
}
