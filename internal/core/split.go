package core

import (
	"slices"
	"strings"

	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// split follows a turn that has put parts in the source, ahead of its task. They are tasks like any other.
// The task starts anew behind them, so its checks and criteria come last. What it had written stays under its ref.
func split(by Task) {
	t, turn := by.State.Task(by.OwnID()), *by.Turn
	endTries(t)
	if t.Work != nil && t.Ref != "" {
		t.Abandoned = append(slices.Clone(t.Abandoned), t.Ref)
	}
	phase.WithdrawApproval(t.Task)
	phase.SetJudging(t.Task, false)
	turn.AlreadyDone = ""
	t.Progress = work.Progress{
		Phase: t.Phase, Asked: t.Asked, Turn: &turn, Question: t.Question, Remarks: t.Remarks, Ref: t.Ref, Tries: t.Tries,
		Split: work.Split{Parts: turn.Parts, Due: true},
	}
	t.Split.Unseen = !t.NeedsItsParts()
}

// MayJoin reports whether all of a task's parts are done, so that it needs a verdict and no turn.
// If a person has dropped one, the task's agent does what is left.
func (t Task) MayJoin() bool {
	undone := func(id string) bool { return t.State.Tasks[id] == nil || t.State.Tasks[id].Mark != work.Done }
	return t.Split.Due && t.Step == nil && t.saved() && t.WantsTurn() && t.Writing() == work.Writing{} &&
		!slices.ContainsFunc(t.Split.Parts, undone)
}

// Joined puts a task that was split up for judgement, as one that is said to need no change.
type Joined struct{ On }

func (e Joined) apply(s *State) {
	t := s.Task(e.Task)
	t.Split.Due, t.Turn.Text = false, ""
	t.Turn.AlreadyDone = "its parts have landed: " + strings.Join(t.Split.Parts, ", ")
	phase.SetJudging(t.Task, true)
}

// remarksOnWholes returns what people have told the tasks that this one is a part of, since it does their work.
func remarksOnWholes(s *State, id string) []string {
	whole := s.Tasks[id[:max(0, strings.LastIndexByte(id, '.'))]]
	if whole == nil {
		return nil
	}
	// Parts are in the source, and can start, before the turn that made them has ended and been collected.
	splitting := whole.Step != nil && whole.Step.Kind == work.StepTurn ||
		whole.Turn != nil && slices.Contains(whole.Turn.Parts, id)
	if !splitting && !slices.Contains(whole.Split.Parts, id) {
		return nil
	}
	remarks := append(remarksOnWholes(s, whole.ID), whole.Remarks...)
	if waiting := whole.Remark(); waiting != "" {
		remarks = append(remarks, waiting)
	}
	return remarks
}
