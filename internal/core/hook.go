package core

// The user's commit hooks see each piece of work once, before it joins the
// landing queue: what a formatter rewrites must be in the tree that is checked.

// Hooked ends StepHook.
type Hooked struct {
	On
	Work    *Work    `json:"work,omitempty"` // if a hook rewrote it
	Ref     string   `json:"ref,omitempty"`
	Message string   `json:"message,omitempty"` // as commit-msg left it
	Refusal *Failure `json:"refusal,omitempty"`
}

func (e Hooked) apply(s *State) {
	it := s.Items[e.Task]
	if e.Work != nil && it.Work != nil {
		it.Work, it.Ref = e.Work, e.Ref
	}
	it.Step, it.Hooked = "", &e
}

// prepare returns the step that takes an item towards its next candidate.
func (s *State) prepare(it *Item, onto string, busy load) Event {
	switch {
	case !s.Run.Rules.Hooks || it.Hooked != nil || it.Undo:
		return Began{On: On{it.ID}, Step: StepMerge, Onto: onto}
	case busy.checkout:
		return nil
	}
	return Began{On: On{it.ID}, Step: StepHook, ID: s.nextID(it), Onto: s.Tip, Shared: s.Run.Rules.Shared}
}
