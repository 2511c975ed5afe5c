package work

import "slices"

// Evidence is what the project's own checks show of some work, beyond passing.
type Evidence string

// The kinds of evidence, under the names that JSON and the Ralph-Evidence trailer have.
const (
	Proven              Evidence = "proven"               // its tests fail without its code
	Unproven            Evidence = "unproven"             // they pass without it, or there are none
	ChangedExpectations Evidence = "changed-expectations" // the tests from before it fail on its code
	NotCode             Evidence = "not-code"             // it changes only docs, comments and the like
)

// Proof is the evidence for a task's work, with the doubts about it. It holds for that work on any base.
type Proof struct {
	On       string   `json:"on,omitempty"` // a Task.Judged
	Evidence Evidence `json:"evidence"`
	Checks   []string `json:"checks,omitempty"`
	// Pending means that runs are owed, and that the rest is what they most likely show.
	Pending bool `json:"pending,omitempty"`
	// OwesOldTests means that one of those runs could raise a grave doubt, as the work edits what tests expect.
	OwesOldTests bool `json:"owes_old_tests,omitempty"`

	Grave    []string `json:"grave,omitempty"`    // doubts with which work lands only once it has been read
	Lesser   []string `json:"lesser,omitempty"`   // those with which it may land unread
	Untested string   `json:"untested,omitempty"` // the least of them: why its code is unproven
}

// Doubts returns them all, the gravest first. There may be no proof.
func (p *Proof) Doubts() []string {
	if p == nil {
		return []string{}
	}
	all := append(append([]string{}, p.Grave...), p.Lesser...)
	if p.Untested != "" {
		all = append(all, p.Untested)
	}
	return all
}

// Agrees reports whether a commit's message would say the same of both.
func (p *Proof) Agrees(q *Proof) bool {
	return p != nil && q != nil && p.Evidence == q.Evidence && slices.Equal(p.Doubts(), q.Doubts())
}

// Owed reports whether there is a proof, and it waits for runs.
func (p *Proof) Owed() bool { return p != nil && p.Pending }

// ClaimsDone reports whether the task has no work, since its agent says that it needs none.
func (t *Task) ClaimsDone() bool { return t.Work == nil && t.Turn != nil && t.Turn.AlreadyDone != "" }

// Judged names what a verdict on any base is about: the work's commit, or the
// turn that claims that none is needed. It is "" if there is nothing to read.
func (t *Task) Judged() string {
	switch {
	case t.Work != nil:
		return t.Work.Commit
	case t.ClaimsDone():
		return "turn " + t.Turn.ID
	}
	return ""
}

// Proof returns that of the task's newest work, landed or not. It is nil until that has been judged.
func (t *Task) Proof() *Proof {
	if p := t.Verdicts.Proof; p != nil && (p.On == t.Judged() || t.Commit() != "") {
		return p
	}
	return nil
}

// Reviewed reports whether a reviewer has passed the work that a proof is for.
func (t *Task) Reviewed(p *Proof) bool {
	return p != nil && p.On != "" && t.Verdicts.Read.On == p.On && !t.Verdicts.Read.Unread
}

// HeldForDoubts reports whether the task waits with grave doubts, and no other finding.
func (t *Task) HeldForDoubts() bool {
	p, shown := t.Proof(), t.Verdicts.Shown
	return p != nil && len(shown) > 0 && slices.Equal(shown, p.Grave)
}
