package work

// Phase is how far a task has come. It is one of six:
//
//	Writing ⇄ Judging → Landed ⇄ Undoing
//	   ⇅         ⇅
//	  Held, Failed
type Phase interface{ phase() }

// Active is a phase in which a task moves by itself. Held, Failed and Undoing remember theirs.
type Active interface {
	Phase
	active()
}

// Writing is a task that is due a turn, or has one.
type Writing struct {
	Message string `json:"message,omitempty"` // from a person, for the next turn
	Sent    bool   `json:"sent,omitempty"`    // that turn is owed, whatever the mode or the gate
}

// Judging is a task whose work is up for judgement.
type Judging struct {
	Approval Approval `json:"approval,omitempty"`
}

// Held is a task that keeps still until a person acts.
type Held struct {
	Hold
	Then Active
}

// Failed is a task that has been given up on.
type Failed struct {
	Hold *Hold // what it was held for, and is again if a new run takes it up
	Then Active
}

// Landed is a task whose work is on the target.
type Landed struct {
	Commit string `json:"commit"`
}

// Undoing is a done task whose revert is owed. One that was ticked by hand has no commit.
type Undoing struct {
	Commit string `json:"commit"`
	Then   Active // what it goes back to if it has no commit, and is not reverted after all
}

func (Writing) phase()  {}
func (Judging) phase()  {}
func (Held) phase()     {}
func (Failed) phase()   {}
func (Landed) phase()   {}
func (Undoing) phase()  {}
func (Writing) active() {}
func (Judging) active() {}

// Approval is how far work is through a person's gate.
type Approval string

// The stages of approval.
const (
	Due   Approval = "due" // it has passed, and waits for a person
	Given Approval = "given"
)

// Hold says why a task keeps still. As an error, it is a Target's refusal.
type Hold struct {
	Cause  Cause    `json:"cause"`
	Reason string   `json:"reason"`
	Paths  []string `json:"paths,omitempty"` // where a change could lift it
}

func (h *Hold) Error() string { return h.Reason }

// Cause is a kind of reason for which a task is blocked.
type Cause string

// The causes of a Hold.
const (
	Question    Cause = "question"   // its agent asked something; answer with `tell`
	InCheckout  Cause = "checkout"   // an uncommitted file, or a lock of git's, is in its landing's way
	InSubmodule Cause = "submodule"  // it edited one; commit there and `task retry`, or `approve` the rest
	Operator    Cause = "operator"   // no answer came in time; the next build or `task retry` asks again
	Incomplete  Cause = "incomplete" // its agent gave up; `tell` it how to go on
)

// Active returns the phase that the task is in, or would go back to if it were open and free.
func (p *Progress) Active() Active {
	switch phase := p.Phase.(type) {
	case Active:
		return phase
	case Held:
		return phase.Then
	case Failed:
		return phase.Then
	case Undoing:
		return phase.Then
	}
	return Writing{}
}

// Enter changes the active phase. A task that is held or has failed stays so.
func (p *Progress) Enter(next Active) {
	switch phase := p.Phase.(type) {
	case Held:
		p.Phase = Held{phase.Hold, next}
	case Failed:
		p.Phase = Failed{phase.Hold, next}
	case Landed, Undoing:
	default:
		p.Phase = next
	}
}

// Hold returns why the task is held, or nil.
func (p *Progress) Hold() *Hold {
	switch phase := p.Phase.(type) {
	case Held:
		return &phase.Hold
	case Failed:
		return phase.Hold
	}
	return nil
}

// Failed reports whether the task has been given up on.
func (p *Progress) Failed() bool { _, ok := p.Phase.(Failed); return ok }

// Undoing reports whether the task's revert is owed.
func (p *Progress) Undoing() bool { _, ok := p.Phase.(Undoing); return ok }

// Judging reports whether the task's work is up for judgement, so that no turn is due.
func (p *Progress) Judging() bool { _, ok := p.Active().(Judging); return ok }

// Writing returns what is owed to the task's next turn.
func (p *Progress) Writing() Writing { w, _ := p.Active().(Writing); return w }

// Approval returns how far the task's work is through a person's gate.
func (p *Progress) Approval() Approval { j, _ := p.Active().(Judging); return j.Approval }

// Commit returns the commit that the task landed as, or "".
func (p *Progress) Commit() string {
	switch phase := p.Phase.(type) {
	case Landed:
		return phase.Commit
	case Undoing:
		return phase.Commit
	}
	return ""
}

// FlatPhase is a Phase for JSON, which has no way to say which type an interface holds.
type FlatPhase struct {
	Writing
	Judging *Judging `json:"judging,omitempty"`
	Hold    *Hold    `json:"hold,omitempty"`
	Failed  bool     `json:"failed,omitempty"`
	Commit  string   `json:"commit,omitempty"`
	Undoing bool     `json:"undoing,omitempty"`
}

// FlatPhase returns the task's phase in that form.
func (p *Progress) FlatPhase() FlatPhase {
	flat := FlatPhase{Writing: p.Writing(), Hold: p.Hold(), Failed: p.Failed(), Commit: p.Commit(), Undoing: p.Undoing()}
	if p.Judging() {
		flat.Judging = &Judging{Approval: p.Approval()}
	}
	return flat
}

// Phase returns the one that it stands for.
func (p FlatPhase) Phase() Phase {
	var active Active = p.Writing
	if p.Judging != nil {
		active = *p.Judging
	}
	switch {
	case p.Undoing:
		return Undoing{Commit: p.Commit, Then: active}
	case p.Commit != "":
		return Landed{Commit: p.Commit}
	case p.Failed:
		return Failed{Hold: p.Hold, Then: active}
	case p.Hold != nil:
		return Held{Hold: *p.Hold, Then: active}
	}
	return active
}
