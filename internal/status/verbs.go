package status

import (
	"ralph/internal/core"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Verb is a kind of action that a face can offer.
type Verb string

// The verbs. The first three are for the run, the last for a job, and the others for any task.
const (
	SetMode  Verb = "mode"
	Start    Verb = "start"
	Stop     Verb = "stop"
	Approve  Verb = "approve"
	Reject   Verb = "reject"
	SendTurn Verb = "turn"
	Retry    Verb = "retry"
	Cancel   Verb = "cancel"
)

// actionsOn returns what is worth offering for a task: the state would accept
// it, and it would change something. Waits says that the task needs a person.
func actionsOn(state *core.State, t *work.Task, waits bool) []Verb {
	verbs, on := []Verb{}, core.On{Task: t.ID}
	switch {
	case t.Mark == work.Skipped:
		return append(verbs, Retry)
	case t.Mark != work.Open || state.Unmet(t) != nil || t.Waits != "":
		return verbs
	}
	for _, offer := range []struct {
		verb   Verb
		intent core.Intent
		useful bool
	}{
		// Beside a question it would read as "yes". In a workspace, a person may have resolved a conflict.
		{Approve, core.Approve{On: on}, waits && !t.Asks() && (!t.Conflicts() || t.Workspace != nil)},
		{Reject, core.Reject{On: on}, true},
		{SendTurn, core.Send{On: on}, true},
		{Retry, core.Retry{On: on}, t.Failed() || t.Hold() != nil},
	} {
		if offer.useful && state.Refusal(offer.intent) == nil {
			verbs = append(verbs, offer.verb)
		}
	}
	return verbs
}

// DescribeRelease says how much a switch to auto lands.
func DescribeRelease(ids []string) string {
	return "Auto mode lands the work of " + text.Count(len(ids), "task") + ", if it passes the checks: " +
		text.List(ids) + "."
}
