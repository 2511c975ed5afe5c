package core

import (
	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// These changes of phase concern the run or other tasks too. Package phase has the rest.

// fail records a failed attempt.
func fail(t Task, f work.Failure) {
	if t.Candidate != nil && t.Candidate.Commit != "" && !t.IsTry() {
		t.State.Run.backOff()
	}
	t.Failure, t.Candidate = &f, nil
	if excuse(t, &f) {
		phase.SetJudging(t.Task, false)
		phase.Revive(t.Task)
		return
	}
	// Another turn cannot mend what a read-only task does not change.
	final := t.ReadOnly && t.Judging()
	phase.SetApproval(t.Task, "")
	phase.SetJudging(t.Task, final)
	phase.NoteRepeat(t.Task, f)
	phase.NoteTried(t.Task, f)
	phase.Revive(t.Task)
	if final || t.Gate != work.ManualGate && t.outOfAttempts() {
		phase.GiveUp(t.Task, f)
		noteFailed(t, f)
	}
}

// closeOut drops what was owed to a task that is no longer open.
func closeOut(t Task) {
	endTries(t)
	phase.Free(t.Task)
	phase.SetOwed(t.Task, "", false)
	phase.SetApproval(t.Task, "")
	t.Asked = work.Asked{}
	phase.LookAgain(t.Task)
}
