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
	if t.Failure, t.Candidate = &f, nil; excuse(t, &f) {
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
	if phase.Revive(t.Task); !final && (t.Gate == work.ManualGate || !t.outOfAttempts()) {
		return
	}
	if phase.GiveUp(t.Task, f); f.Preexisting && !t.IsTry() && !t.Ahead {
		t.State.Run.stop(Stopping{BrokenBase, "the checks already failed before " + t.ID + ", so no more tasks were started"})
	} else {
		t.State.Run.noteFailed(t, f)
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
