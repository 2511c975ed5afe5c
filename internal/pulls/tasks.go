package pulls

import (
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/forge/markdown"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// These say how a pull request's tasks stand in a run.

// causeOf is empty for a task that is not the pull request's, such as a plan's.
func causeOf(pull project.Pull, id string) project.PullCause {
	for _, t := range pull.Tasks {
		if t.ID == id {
			return t.Cause
		}
	}
	return ""
}

// followsUp reports whether a task came from the pull request itself, and so is not what it is for.
func followsUp(pull project.Pull, id string) bool {
	cause := causeOf(pull, id)
	return cause != "" && !cause.IsAsked()
}

// isOpen reports whether a task is yet to land, and still wanted.
func isOpen(state *core.State, t project.PullTask) bool {
	known := state.Tasks[t.ID]
	return t.Mark == "" && (known == nil || known.Commit() == "")
}

// moving reports whether a task goes on with no word from a person.
func moving(state *core.State, t *work.Task) bool {
	standing := state.Standing(t).Status
	return t.Step != nil || standing == core.Running || standing == core.Verifying ||
		standing == core.Ready && state.Selected(t)
}

// rests reports whether a task is open, and nothing but a person will move it.
func rests(state *core.State, t *work.Task) bool {
	return t != nil && t.Step == nil && state.Standing(t).Rests()
}

// settled reports whether the run has seen all the pull request's tasks, and has nothing left to do by itself.
func settled(state *core.State, pull project.Pull) bool {
	unseen := func(t project.PullTask) bool { return state.Tasks[t.ID] == nil }
	moves := func(id string) bool { return moving(state, state.Tasks[id]) }
	return !slices.ContainsFunc(pull.Tasks, unseen) && !slices.ContainsFunc(state.Order, moves)
}

// gaveUp is false of a task that a fault of this machine has stopped, since the next run takes that up.
func gaveUp(state *core.State, t *work.Task) bool {
	if stop := state.Run.Stop; !rests(state, t) || stop != nil && stop.Cause == core.Fault {
		return false
	}
	return t.Failed() || t.Hold() != nil && t.Hold().Cause == work.Incomplete
}

// explained is why a task is stuck, and what to type where ralph runs.
func explained(t status.TaskStatus) string {
	reason, _, _ := strings.Cut(t.Reason, "\n"+status.EditHint)
	if t.Next != "" {
		reason = text.Head(reason, replySize) + "\nNext, where ralph runs: " + t.Next
	}
	return markdown.InertCode(reason, 2*replySize)
}
