package phase

import (
	"slices"
	"strings"

	"ralph/internal/work"
)

// remarksKept bounds how many of a person's messages later turns are told of.
const remarksKept = 100

// SetOwed changes what is owed to the task's next turn, if it is due one.
func SetOwed(t *work.Task, message string, sent bool) {
	if !t.Judging() {
		t.Enter(work.Writing{Message: message, Sent: sent})
	}
}

// SendBack makes the task due a turn, with a message for the agent.
func SendBack(t *work.Task, message string) {
	if waiting := t.Writing().Message; waiting != "" && waiting != message { // no turn has had that one yet
		FileMessage(t)
	}
	t.Enter(work.Writing{Message: message, Sent: t.Writing().Sent})
	t.Asked.Check, t.Asked.Approval = false, false
}

// FileMessage keeps a message that an agent has had. Later turns may be other
// conversations, and must not ask again.
func FileMessage(t *work.Task) {
	if remark := t.Remark(); remark != "" {
		KeepRemark(t, remark)
	}
	SetOwed(t, "", t.Writing().Sent)
	t.Question = ""
}

// KeepRemark adds to what later turns are told.
func KeepRemark(t *work.Task, remark string) {
	t.Remarks = append(slices.Clone(t.Remarks[max(0, len(t.Remarks)-remarksKept+1):]), remark)
}

// PassOnUnheard gives the next turn what was said during the last, and reports whether there was anything.
func PassOnUnheard(t *work.Task) bool {
	words, waiting := t.Unheard, t.Writing()
	switch t.Unheard = ""; {
	case words == "":
		return false
	case t.Question != "" && waiting.Message == "": // they came before the question, so they do not answer it
		KeepRemark(t, words)
	default:
		SetOwed(t, strings.TrimSpace(waiting.Message+"\n\n"+words), waiting.Sent)
	}
	t.Forgiven = t.Attempts // that turn is owed, even after the last attempt
	return true
}

// Reopen starts a landed task again. What people have told it still holds.
func Reopen(t *work.Task, spec work.Spec) {
	remarks := t.Remarks
	t.Progress = Untouched(spec)
	t.Remarks = remarks
}
