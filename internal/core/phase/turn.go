package phase

import (
	"cmp"
	"slices"

	"ralph/internal/work"
)

// BeginTurn makes the task's step its latest turn. That goes on with the conversation, if its agent had the last
// one, unless the run escalates and this is another model.
func BeginTurn(t *work.Task, runEscalates bool) {
	PassOnUnheard(t)
	t.Attempts++
	t.Split.Due, t.Overdue = false, false
	next := &work.Turn{ID: t.Step.ID, Agent: t.Step.Agent, Executor: t.Step.Executor, Workspace: t.Workspace.Path}
	next.Model, next.Base = t.Step.Model, t.Workspace.Base
	escalates := t.Turn != nil && t.Turn.Model != next.Model && runEscalates
	if last := t.Turn; last != nil && last.Agent == next.Agent && !t.Repeats.Afresh && !escalates {
		next.Session, next.Spent = last.Session, last.Spent
		if from := cmp.Or(last.MovedFrom, last.Workspace); from != next.Workspace && next.Session != "" {
			next.MovedFrom = from // only some agents can follow
		}
	}
	t.Turn, t.Workspace.State, t.Verdicts.Amended = next, work.Saved, nil
}

// EndTurn takes in how the task's turn has ended, and what its agent has said back.
func EndTurn(t *work.Task, agent string, r work.TurnResult, box work.Outbox) {
	t.Step, t.Subject = nil, cmp.Or(box.Subject, t.Subject)
	t.LeftOut.Withheld = slices.Concat(t.LeftOut.Withheld, r.Withheld)
	LookAgain(t)
	if t.Workspace != nil {
		t.Workspace.Conflicts = slices.Concat(t.Workspace.Conflicts, r.Unmerged)
	}

	turn := *t.Turn
	if r.Session != turn.Session {
		turn.Spent = work.Usage{}
	}
	turn.Agent, turn.Outcome, turn.Outbox, turn.Spent = agent, r.Outcome, box, turn.Spent.Plus(r.Usage)
	turn.Omitted, turn.Uncollected, turn.MovedFrom = r.Omitted, true, ""
	t.Turn = &turn

	if box.Question != "" || r.Ending != work.Finished && r.Ending != work.Errored {
		t.Attempts--
	}
	if r.Ending == work.Finished || box.Question != "" {
		ClearMessage(t)
		t.Repeats.Afresh, t.GaveUp = false, ""
	}
	HoldIfGivenUp(t, box.Incomplete)
	if r.Ending == work.Unanswered && t.Mark == work.Open {
		Hold(t, work.Hold{Cause: work.Operator, Reason: r.Error})
	}
	if box.Question != "" && t.Mark == work.Open {
		t.Question = box.Question
		HoldIfUnanswered(t)
	}
	SetOwed(t, t.Writing().Message, false)
}

// NoteTalk counts a person's own conversation with an agent as the task's latest turn.
func NoteTalk(t *work.Task, turn work.Turn) {
	turn.Final = t.EndsLoop()
	if t.Turn != nil && t.Turn.Session == turn.Session {
		turn.Spent = t.Turn.Spent
	}
	if t.ClaimsDone() {
		turn.AlreadyDone, turn.Parts = t.Turn.AlreadyDone, t.Turn.Parts
		if t.Doing() != work.StepLand {
			t.Candidate = nil // its proof is of the last turn's claim
		}
	}
	t.Attempts++
	t.Turn, t.Forgiven = &turn, t.Attempts
	SetOwed(t, "", t.Writing().Sent)
	Free(t, work.Question, work.Incomplete) // it has had the chance to be answered
	if t.Doing() != work.StepLand {
		WithdrawApproval(t)
	}
}
