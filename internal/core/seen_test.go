package core

import (
	"errors"
	"testing"

	"ralph/internal/work"
)

// writtenByHand is a world in which a manual task has had a turn, and waits.
func writtenByHand(t *testing.T, on On) *world {
	w := uncheckedWorld(t, 1, on.Task)
	w.plan[0].Gate, w.rules.Amends = work.ManualGate, true
	w.start()
	w.ask(Send{on, "go"})
	w.runOut()
	return w
}

func TestAnApprovalLapsesWhenItsWorkChangesOnTheWayToLanding(t *testing.T) {
	on := On{"T1"}
	for step, change := range map[work.StepKind]func(*world) Event{
		work.StepCollect: func(w *world) Event { return w.snapshot(w.state.Tasks[on.Task], true) },
		work.StepAmend: func(*world) Event {
			rewrite := work.Verdict{Decision: work.Pass, Amendment: work.Amendment{Work: &work.Work{Commit: "formatted"}}}
			return VerdictGiven{On: on, Step: work.StepAmend, Verdict: rewrite}
		},
	} {
		w := writtenByHand(t, on)
		w.ask(w.approval(on))
		w.bring(on.Task, step)
		w.finish(on.Task, change(w))
		w.runOut()
		w.require(!w.onBranch[on.Task], "work that changed at %s has landed", step)

		w.ask(w.approval(on))
		w.runOut()
		w.require(w.onBranch[on.Task], "work that changed at %s cannot be approved anew", step)
	}
}

func TestAnApprovalCoversEditsThatWereSeenBeforeTheyWereSaved(t *testing.T) {
	on := On{"T1"}
	w := writtenByHand(t, on)
	task := w.state.Tasks[on.Task]
	edits := w.snapshot(task, true)

	w.ask(Approve{on, Seen{Work: task.VersionOf(edits.Work.Base, edits.Tree), Over: task.Version()}})
	w.finish(on.Task, edits)
	w.runOut()

	w.require(w.onBranch[on.Task], "it has not landed")
}

func TestADecisionOnAnEarlierTurnIsRefused(t *testing.T) {
	on := On{"T1"}
	w := writtenByHand(t, on)
	asks := func() Seen {
		w.ask(Send{on, "go"})
		w.bring(on.Task, work.StepTurn)
		asked := w.perform(w.steps[on.Task], false).(TurnEnded)
		asked.Question = "which one?"
		w.finish(on.Task, asked)
		w.runOut()
		return Seen{Work: w.state.Tasks[on.Task].Version(), Question: w.state.Tasks[on.Task].QuestionID()}
	}
	old, current := asks(), asks()

	for _, seen := range []Seen{{Work: old.Work}, {Question: old.Question}, {Question: work.None}, current} {
		for _, in := range []Intent{Approve{on, seen}, Reject{On: on, Seen: seen}, Retry{On: on, Seen: seen}} {
			err := w.state.Refusal(in)
			w.require(errors.Is(err, ErrStale) == (seen != current), "%s of %+v: %v", Name(in), seen, err)
		}
	}
}
