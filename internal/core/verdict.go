package core

import (
	"slices"

	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// VerdictGiven ends StepAmend, StepTest or StepRead, with what its judges say together.
type VerdictGiven struct {
	On
	Step    work.StepKind `json:"step"`
	Agent   string        `json:"agent,omitempty"`
	Judged  string        `json:"judged,omitempty"` // a Task.Judged
	Verdict work.Verdict  `json:"verdict"`
	// Early is a failure that the step goes on to look into. Those behind it are rebuilt meanwhile.
	Early bool `json:"early,omitempty"`
}

func (e VerdictGiven) apply(s *State) {
	t, v := s.Task(e.Task), e.Verdict
	under := t.Step.StandsOn()
	if !e.Early {
		t.Step = nil
	}
	if v.Turn != nil {
		countReview(t, e.Agent, *v.Turn)
	}
	stillWanted := t.Mark == work.Open && t.Judging() && t.Judged() != "" && t.Judged() == e.Judged
	switch {
	case e.Step == work.StepRead && !stillWanted: // a person has had their say since
		return
	case v.Decision == work.CouldNotRun && v.Failure != nil && v.Turn == nil && under != "": // as in StepAbandoned
		t.BrokeOn, t.Candidate = under, nil
		return
	case v.Decision == work.CouldNotRun:
		countBreakdown(t, e.Step, v.Failure)
		return
	case e.Step == t.Verdicts.BrokeAt:
		t.Verdicts.Breakdowns, t.Verdicts.BrokeAt = 0, ""
	}
	switch c := t.Candidate; {
	case e.Step == work.StepAmend: // a failure counts once it is a candidate's
		t.Verdicts.Amended, t.Verdicts.AmendedOn, t.Candidate = &v, under, nil
		if v.Work != nil && t.Work != nil {
			t.Work, t.WorkTree, t.Ref = v.Work, "", v.Ref
		}
	case e.Step == work.StepRead && v.Failure != nil && under == "": // it can only be about the work, so it counts at once
		t.Asked.Check = false
		fail(t, *v.Failure)
	case e.Step == work.StepRead && v.Failure == nil:
		t.Verdicts.Read = work.Passed{On: e.Judged, Findings: v.Findings, Unread: v.Unread}
	case c != nil: // it is provisional, until VerdictCounted or Landed
		c.Passed, c.Failure = v.Failure == nil, v.Failure
		if c.Passed {
			t.Verdicts.Tested = work.Passed{On: c.Tree, Findings: v.Findings}
			phase.NoteProof(t.Task, v.Proof)
			if t.Candidate == nil {
				phase.NoteReworded(s.Tasks, s.Queue, c.Commit)
			}
		}
	}
}

// countReview is countTurn for a reviewer. One that ralph chose, and that is not the
// author, is passed over if it cannot start: a fallback's stale login must not end the run.
func countReview(t Task, agent string, o work.Outcome) {
	s := t.State
	if s.Run.Rules.Reader == "" && agent != t.author() && o.Ending.NeedsSetup() {
		s.Run.Unable = append(slices.Clone(s.Run.Unable), agent)
		o = work.Outcome{Usage: o.Usage}
	}
	countTurn(t, agent, o)
	addUsage(o.Usage, &t.Reviews, &s.Reviews, &s.Run.Reviews)
	if own := s.Tasks[t.OwnID()]; t.IsTry() {
		own.Reviews = own.Reviews.Plus(o.Usage)
	}
}

// countBreakdown gives up on a task whose judge keeps failing to run, which no turn could mend.
func countBreakdown(t Task, step work.StepKind, why *work.Failure) {
	if why == nil {
		return
	}
	v := &t.Verdicts
	v.Breakdowns, v.BrokeAt = v.Breakdowns+1, step
	if v.Breakdowns < t.State.Run.Rules.MaxAttempts {
		return
	}
	v.Breakdowns = 0
	if t.Undoing() {
		dropUndo(t, *why)
		return
	}
	phase.GiveUp(t.Task, *why)
	phase.WithdrawApproval(t.Task)
	t.Asked.Check = t.Asked.Check && step == work.StepRead // or the judge would be asked for ever
	noteFailed(t, *why)
}

// VerdictCounted makes the verdict count on a candidate that is at the head of
// the queue and does not land: it failed, or it passed and needs a person.
type VerdictCounted struct {
	On
	Failure *work.Failure `json:"failure,omitempty"`
}

func (e VerdictCounted) apply(s *State) {
	t := s.Task(e.Task)
	if t.Undoing() {
		dropUndo(t, *e.Failure)
		return
	}
	counts := t.upForJudgement() // or a person only asked for a check
	t.Asked.Check, t.Failure = false, e.Failure
	if amended := t.Verdicts.Amended; amended != nil && amended.Failure != nil {
		t.Verdicts.Amended = nil // asked again, the judge may think again
	}
	switch {
	case e.Failure != nil && counts:
		if t.Candidate != nil && t.Candidate.Commit != "" && !t.IsTry() { // a conflict or a try wastes no test
			s.Run.narrowWindow()
		}
		fail(t, *e.Failure)
	case e.Failure == nil:
		t.Verdicts.Shown = t.Findings()
		if t.Judging() && t.needsApproval() && (!t.approved() || !t.FindingsCleared()) {
			t.Asked.Approval = false
			phase.SetApproval(t.Task, work.Due)
		}
	}
}
