// Package phase has the ways from one of a task's phases to another, and the other
// changes to a task that need nothing of its run. Only core makes them, as it applies an event.
package phase

import (
	"slices"

	"ralph/internal/work"
)

// Untouched is the progress that a task starts with. A checkpoint's work is to change nothing.
func Untouched(spec work.Spec) work.Progress {
	if spec.Checkpoint && spec.Mark == work.Open {
		return work.Progress{Phase: work.Judging{}}
	}
	return work.Progress{Phase: work.Writing{}}
}

// SetJudging makes the work due a verdict, or a turn. A task that is so already stays as it is.
func SetJudging(t *work.Task, judging bool) {
	switch {
	case judging == t.Judging():
	case judging:
		t.Enter(work.Judging{})
	default:
		t.Enter(work.Writing{})
	}
}

// SetApproval applies only to work that is up for judgement.
func SetApproval(t *work.Task, approval work.Approval) {
	if t.Judging() {
		t.Enter(work.Judging{Approval: approval})
	}
}

// WithdrawApproval takes back one that is given or asked for.
func WithdrawApproval(t *work.Task) {
	SetApproval(t, "")
	t.Asked.Approval = false
}

// StepIn is what every word from a person does: it lifts what was waiting for
// one, and the attempts so far no longer count against the task.
func StepIn(t *work.Task) {
	Revive(t)
	Free(t)
	t.Forgiven, t.Asked.ByName, t.Repeats.LastTry, t.Repeats.Afresh = t.Attempts, true, "", false
}

// LookAgain notes that the task's workspace may have changed.
func LookAgain(t *work.Task) {
	if t.Workspace != nil {
		t.Workspace.State = work.Unsaved
	}
}

// KeepDone ends the undoing of a task, if there is one, with nothing reverted.
func KeepDone(t *work.Task) {
	switch commit := t.Commit(); {
	case !t.Undoing():
	case commit != "" && t.Mark != work.Open:
		t.Phase = work.Landed{Commit: commit}
	default:
		t.Phase = t.Active()
	}
}

// Refund takes back the task's latest attempt.
func Refund(t *work.Task) {
	t.Attempts = max(0, t.Attempts-1)
	t.Forgiven = min(t.Forgiven, t.Attempts)
}

// Split has a task start anew behind the parts that a turn has named. What it had written stays under its ref.
func Split(t *work.Task, turn work.Turn) {
	if t.Work != nil && t.Ref != "" {
		t.Abandoned = append(slices.Clone(t.Abandoned), t.Ref)
	}
	WithdrawApproval(t)
	SetJudging(t, false)
	turn.AlreadyDone = ""
	t.Progress = work.Progress{
		Phase: t.Phase, Asked: t.Asked, Turn: &turn, Question: t.Question, Ref: t.Ref, Tries: t.Tries,
		Split: work.Split{Parts: turn.Parts, Unseen: turn.Titles, Due: true},
	}
	if t.NeedsItsParts() {
		t.Split.Unseen = nil
	}
}
