package work

import (
	"cmp"
	"crypto/sha256"
	"fmt"
)

// None is the id of a task's work, or of its question, while it has none.
const None = "none"

// Version is the id of the task's saved work.
func (t *Task) Version() string {
	if t.Work == nil {
		return None
	}
	return t.VersionOf(t.Work.Base, cmp.Or(t.WorkTree, t.Work.Commit))
}

// VersionOf is the id that a workspace's files have as the task's work, before they are saved and after.
func (t *Task) VersionOf(base, tree string) string { return t.idOf(base, tree) }

// QuestionID is the id of the question that the task waits with.
func (t *Task) QuestionID() string {
	if !t.Asks() {
		return None
	}
	return t.idOf(t.Hold().Reason)
}

// Asks reports whether the task waits for the answer to its agent's question.
func (t *Task) Asks() bool { return t.Hold() != nil && t.Hold().Cause == Question }

// idOf takes in the latest turn, which no other task or plan has.
func (t *Task) idOf(parts ...string) string {
	turn := ""
	if t.Turn != nil {
		turn = t.Turn.ID
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", t.ID, t.Title, turn, parts)))
}
