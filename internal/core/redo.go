package core

// Redo puts work up for landing with no turn: the revert of an item's undoing.
type Redo struct {
	On
	Work    Work   `json:"work"`
	Subject string `json:"subject,omitempty"`
}

func (e Redo) refusal(s *State) error { return s.workable(e.Task) }

func (e Redo) apply(s *State) {
	it := s.Items[e.Task]
	it.Work, it.Subject, it.Redone = &e.Work, e.Subject, e.Work.Commit
	Approve{e.On}.apply(s)
}
