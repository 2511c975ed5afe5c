package core

import (
	"slices"
	"strings"

	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// split follows a turn that has named parts. The engine writes them into the source once the journal has this, and
// there they are tasks like any other. The task starts anew behind them, so its checks and criteria come last.
func split(by Task) {
	t := by.State.Task(by.OwnID())
	endTries(t)
	phase.Split(t.Task, *by.Turn)
}

// SplitRefused says that the source would not take a task's parts after all, which leaves a question for a person.
type SplitRefused struct {
	On
	Question string `json:"question"`
}

func (e SplitRefused) apply(s *State) {
	t := s.Tasks[e.Task]
	t.Split, t.Turn.Parts, t.Question = work.Split{}, nil, e.Question
	phase.HoldIfUnanswered(t)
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

// remarksOn returns what people have told a task, after what they have told those that it is a part of.
// As in the plan, T4.1 is a part of a T4 that comes after it.
func remarksOn(s *State, id string) []string {
	whole := id[:max(0, strings.LastIndexByte(id, '.'))]
	if s.Tasks[whole] == nil || slices.Index(s.Order, whole) < slices.Index(s.Order, id) {
		return s.Tasks[id].Remarks
	}
	return slices.Concat(remarksOn(s, whole), s.Tasks[id].Remarks)
}
