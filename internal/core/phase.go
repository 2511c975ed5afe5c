package core

import (
	"slices"

	"ralph/internal/work"
)

// These are the ways from one of a task's phases to another.

// setJudging makes the work due a verdict, or a turn. A task that is so already stays as it is.
func setJudging(t task, judging bool) {
	switch {
	case judging == t.Judging():
	case judging:
		t.Enter(work.Judging{})
	default:
		t.Enter(work.Writing{})
	}
}

func setApproval(t task, approval work.Approval) {
	if t.Judging() {
		t.Enter(work.Judging{Approval: approval})
	}
}

func withdrawApproval(t task) {
	setApproval(t, "")
	t.Asked.Approval = false
}

// setOwed changes what is owed to the task's next turn, if it is due one.
func setOwed(t task, message string, sent bool) {
	if !t.Judging() {
		t.Enter(work.Writing{Message: message, Sent: sent})
	}
}

// sendBack makes the task due a turn, with a message for the agent.
func sendBack(t task, message string) {
	if waiting := t.Writing().Message; waiting != "" && waiting != message { // no turn has had that one yet
		fileMessage(t)
	}
	t.Enter(work.Writing{Message: message, Sent: t.Writing().Sent})
	t.Asked.Check, t.Asked.Approval = false, false
}

// remarksKept bounds how many of a person's messages later turns are told of.
const remarksKept = 100

// fileMessage keeps a message that an agent has had. Later turns may be other
// conversations, and must not ask again.
func fileMessage(t task) {
	if remark := t.Remark(); remark != "" {
		keepRemark(t, remark)
	}
	setOwed(t, "", t.Writing().Sent)
	t.Question = ""
}

func keepRemark(t task, remark string) {
	t.Remarks = append(slices.Clone(t.Remarks[max(0, len(t.Remarks)-remarksKept+1):]), remark)
}

// setStill says what keeps a task from its active phase, if anything does.
func setStill(t task, failed bool, h *work.Hold) {
	switch {
	case t.Commit() != "" || t.Undoing():
	case failed:
		t.Phase = work.Failed{Hold: h, Then: t.Active()}
	case h != nil:
		t.Phase = work.Held{Hold: *h, Then: t.Active()}
	default:
		t.Phase = t.Active()
	}
}

func hold(t task, h work.Hold) { setStill(t, t.Failed(), &h) }

// free lifts a hold of any of the causes or, with none, of any cause.
func free(t task, causes ...work.Cause) {
	if h := t.Hold(); h != nil && (causes == nil || slices.Contains(causes, h.Cause)) {
		setStill(t, t.Failed(), nil)
	}
}

func giveUp(t task, why work.Failure) {
	t.Failure = &why
	setStill(t, true, t.Hold())
}

// revive takes up again a task that was given up on.
func revive(t task) { setStill(t, false, t.Hold()) }

// fail records a failed attempt.
func fail(t task, f work.Failure) {
	t.Failure, t.Candidate = &f, nil
	// Another turn cannot mend what a read-only task does not change.
	final := t.ReadOnly && t.Judging()
	setApproval(t, "")
	setJudging(t, final)
	noteRepeat(t, f)
	if revive(t); !final && (t.Gate == work.ManualGate || !t.outOfAttempts()) {
		return
	}
	if giveUp(t, f); f.Preexisting {
		t.s.Run.stop(Stopping{BrokenBase, "the checks already failed before " + t.ID + ", so no more tasks were started"})
	} else {
		t.s.Run.noteFailed(t.ID, f)
	}
}

// stepIn is what every word from a person does: it lifts what was waiting for
// one, and the attempts so far no longer count against the task.
func stepIn(t task) {
	revive(t)
	free(t)
	t.Forgiven, t.Asked.ByName, t.Repeats.LastTry, t.Repeats.Afresh = t.Attempts, true, "", false
}

// lookAgain notes that the task's workspace may have changed.
func lookAgain(t task) {
	if t.Workspace != nil {
		t.Workspace.State = work.Unsaved
	}
}

// closeOut drops what was owed to a task that is no longer open.
func closeOut(t task) {
	free(t)
	setOwed(t, "", false)
	setApproval(t, "")
	t.Asked = work.Asked{}
	lookAgain(t)
}

// untouched is the progress that a task starts with. A checkpoint's work is to change nothing.
func untouched(spec work.Spec) work.Progress {
	if spec.Checkpoint && spec.Mark == work.Open {
		return work.Progress{Phase: work.Judging{}}
	}
	return work.Progress{Phase: work.Writing{}}
}
