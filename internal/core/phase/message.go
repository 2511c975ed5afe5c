package phase

import (
	"slices"
	"strings"

	"ralph/internal/work"
)

// A person's words join the task's Remarks as they are said, so no change of phase can lose them.
// The message in its phase only says which of them the next turn is to put first.

// SetOwed changes what is owed to the task's next turn, if it is due one.
func SetOwed(t *work.Task, message string, sent bool) {
	if !t.Judging() {
		t.Enter(work.Writing{Message: message, Sent: sent})
	}
}

// Tell is SendBack with words that a person has just said.
func Tell(t *work.Task, words string) {
	SendBack(t, words)
	KeepRemark(t, t.Remark())
}

// SendBack makes the task due a turn, with a message for the agent.
func SendBack(t *work.Task, message string) {
	if waiting := t.Writing().Message; waiting != "" && waiting != message { // that one was the answer
		t.Question = ""
	}
	t.Enter(work.Writing{Message: message, Sent: t.Writing().Sent})
	t.Asked.Check, t.Asked.Approval = false, false
}

// ClearMessage follows a turn that has had the message.
func ClearMessage(t *work.Task) {
	SetOwed(t, "", t.Writing().Sent)
	t.Question = ""
}

// KeepRemark adds to what every later turn is told, unless it only repeats the last.
func KeepRemark(t *work.Task, remark string) {
	if n := len(t.Remarks); remark != "" && (n == 0 || t.Remarks[n-1] != remark) {
		t.Remarks = append(slices.Clip(t.Remarks), remark)
	}
}

// PassOnUnheard gives the next turn what was said during the last, and reports whether there was anything.
func PassOnUnheard(t *work.Task) bool {
	words, waiting := t.Unheard, t.Writing()
	t.Unheard = ""
	if words == "" {
		return false
	}
	if t.Question == "" || waiting.Message != "" { // words that came before a question do not answer it
		SetOwed(t, strings.TrimSpace(waiting.Message+"\n\n"+words), waiting.Sent)
	}
	t.Forgiven = t.Attempts // that turn is owed, even after the last attempt
	return true
}

// rewordedSince lets an agent weigh words that were said of an earlier text.
const rewordedSince = "(The task has been reworded since the words above. They hold, unless it now says otherwise.)"

// RemarksFor returns what a task has been told, as the task that the source has made of it is to hear that.
func RemarksFor(was *work.Task, now work.Spec) []string {
	heir := work.Task{Remarks: was.Remarks}
	if !was.Listed().Says(now) {
		KeepRemark(&heir, rewordedSince)
	}
	return heir.Remarks
}

// Receive puts another clone's progress in the place of the task's. What either was told holds.
func Receive(t *work.Task, h work.Handover, ref string) {
	t.Workspace = nil // it shows the old work; the next run frees it as a stray
	t.Progress = work.Progress{
		Phase: work.Writing{Message: h.Message}, Attempts: h.Attempts, Forgiven: h.Attempts, Failure: h.Failure,
		Turn:     &work.Turn{Agent: h.Agent, Outcome: work.Outcome{Ending: work.Finished, Text: h.Words}},
		Question: h.Question, Work: h.Work, Ref: ref, Subject: h.Subject, LeftOut: work.LeftOut{Withheld: h.Withheld},
	}
	onlyHere := slices.DeleteFunc(slices.Clone(t.Remarks), func(r string) bool { return slices.Contains(h.Remarks, r) })
	t.Remarks = slices.Concat(h.Remarks, onlyHere)
	if !slices.Contains(t.Remarks, t.Remark()) {
		KeepRemark(t, t.Remark())
	}
}
