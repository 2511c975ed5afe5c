package phase

import (
	"slices"
	"strings"

	"ralph/internal/work"
)

// setStill says what keeps a task from its active phase, if anything does.
func setStill(t *work.Task, failed bool, h *work.Hold) {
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

// Hold keeps the task still until it is freed.
func Hold(t *work.Task, h work.Hold) { setStill(t, t.Failed(), &h) }

// Free lifts a hold of any of the causes or, with none, of any cause.
func Free(t *work.Task, causes ...work.Cause) {
	if h := t.Hold(); h != nil && (causes == nil || slices.Contains(causes, h.Cause)) {
		setStill(t, t.Failed(), nil)
	}
}

// GiveUp fails the task, which keeps any hold.
func GiveUp(t *work.Task, why work.Failure) {
	t.Failure = &why
	setStill(t, true, t.Hold())
}

// Revive takes up again a task that was given up on.
func Revive(t *work.Task) { setStill(t, false, t.Hold()) }

// HoldIfGivenUp keeps the work, and starts no turn until a person has had their say.
func HoldIfGivenUp(t *work.Task, why string) {
	if why != "" && t.Mark == work.Open {
		t.GaveUp = why
		Hold(t, work.Hold{Cause: work.Incomplete, Reason: why})
	}
}

// HoldIfUnanswered holds a task whose agent's question is open.
func HoldIfUnanswered(t *work.Task) {
	if t.Question != "" && t.Writing().Message == "" && t.Mark == work.Open {
		Hold(t, work.Hold{Cause: work.Question, Reason: t.Question})
	}
}

// HoldForSubmodule keeps a task from being ticked while part of its work belongs to another repository.
func HoldForSubmodule(t *work.Task) {
	var paths []string
	for _, o := range t.OmittedAs(work.OmittedSubmodule) {
		paths = append(paths, o.Paths...)
	}
	WithdrawApproval(t)
	SetJudging(t, false)
	Hold(t, work.Hold{Cause: work.InSubmodule, Reason: strings.Join(paths, ", ")})
}
