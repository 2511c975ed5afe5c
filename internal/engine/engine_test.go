package engine_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"ralph/internal/core"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

var (
	pass        = work.Verdict{Decision: work.Pass}
	sendBack    = work.SendBackIf(&work.Failure{Summary: "no good"})
	hold        = work.HoldIf([]string{"a_test.go: test removed"})
	couldNotRun = work.Verdict{Decision: work.CouldNotRun, Failure: &work.Failure{Summary: "broke down"}}

	judgedSteps = []work.StepKind{work.StepAmend, work.StepMerge, work.StepTest, work.StepRead}
	errDiskFull = errors.New("the disk is full")
	t1          = core.On{Task: "T1"}
)

func TestATasksWayToLanding(t *testing.T) {
	w := newWorld(t, "T1")
	for _, step := range judgedSteps {
		w.addJudge(step, pass)
	}

	worktest.Equal(t, "steps", w.finish(), "open turn collect release hook merge check review land")

	worktest.Equal(t, "the prompt", w.turns[0].Prompt, "Do T1")
	worktest.Equal(t, "the tip", w.tip, "base+T1.1")
	worktest.Equal(t, "the task's commit", w.task().Commit(), w.tip)
	worktest.Equal(t, "the result", w.stored().Result(), core.Complete)
	worktest.Equal(t, "the steps of another run", w.finish(), "")
}

func TestATaskStartsOnWhatItNeeds(t *testing.T) {
	w := newWorld(t, "T1", "T2")
	w.finish()
	worktest.Equal(t, "T2's base", w.turns[1].Task.Workspace.Base, "base+T1.1")
	worktest.Equal(t, "what it is told of T1", w.turns[1].Needs[0].Commit(), "base+T1.1")
	worktest.Equal(t, "the tip", w.tip, "base+T1.1+T2.2")
}

// The world checks in each step that the journal has it. This is the other half.
func TestADecisionThatCannotBeStoredIsNotActedOn(t *testing.T) {
	w := newWorld(t, "T1")
	w.once(work.StepOpen, func(context.Context) error { return w.journal.Close() })
	worktest.Equal(t, "the run failed", w.run() != nil, true)
	worktest.Equal(t, "steps", strings.Join(w.steps, " "), "open")
}

func atEachJudgedStep(t *testing.T, test func(*testing.T, *world, work.StepKind)) {
	for _, step := range judgedSteps {
		t.Run(string(step), func(t *testing.T) { test(t, newWorld(t, "T1"), step) })
	}
}

func TestWorkThatIsSentBackGetsAnotherAttemptWithTheEvidence(t *testing.T) {
	atEachJudgedStep(t, func(t *testing.T, w *world, step work.StepKind) {
		w.addJudge(step, sendBack, pass)
		w.finish()
		worktest.Equal(t, "the tip", w.tip, "base+T1.2")
		worktest.Equal(t, "attempts", w.task().Attempts, 2)
		worktest.Equal(t, "what the second turn knows", *w.turns[1].Task.Failure, *sendBack.Failure)
	})
}

func TestWorkThatIsAlwaysSentBackFailsAtTheLastAttempt(t *testing.T) {
	atEachJudgedStep(t, func(t *testing.T, w *world, step work.StepKind) {
		w.addJudge(step, sendBack)
		w.finish()
		worktest.Equal(t, "the tip", w.tip, "base")
		worktest.Equal(t, "it failed", w.task().Failed(), true)
		worktest.Equal(t, "its last work", w.task().Ref, "refs/ralph/T1.3")
	})
}

func TestWorkThatIsHeldLandsOnlyOnceAPersonApproves(t *testing.T) {
	atEachJudgedStep(t, func(t *testing.T, w *world, step work.StepKind) {
		w.addJudge(step, hold)
		worktest.Lacks(t, "the steps", w.finish(), "land")
		worktest.Equal(t, "the result", w.stored().Result(), core.Waiting)
		worktest.Equal(t, "what is on show", strings.Join(w.task().Verdicts.Shown, ";"), hold.Findings[0])

		w.waiting = func() { worktest.Equal(t, "the answer", w.journal.Send(t.Context(), scope, core.Approve{On: t1}), nil) }
		w.finish()
		worktest.Equal(t, "the tip", w.tip, "base+T1.1")
	})
}

func TestAJudgeThatCouldNotRunIsAskedAgainAtNoAttempt(t *testing.T) {
	atEachJudgedStep(t, func(t *testing.T, w *world, step work.StepKind) {
		w.addJudge(step, couldNotRun, pass)
		if w.finish(); step == work.StepMerge { // its judges are quick, so only a later run asks again
			worktest.Equal(t, "the stop", *w.stored().Run.Stop, core.Stopping{Cause: core.Fault, Reason: "T1: broke down"})
			w.finish()
		}
		worktest.Equal(t, "the tip", w.tip, "base+T1.1")
		worktest.Equal(t, "attempts", w.task().Attempts, 1)
	})
}

func TestAJudgeThatCanNeverRunPassesNothingAndCostsNoTurn(t *testing.T) {
	atEachJudgedStep(t, func(t *testing.T, w *world, step work.StepKind) {
		j := w.addJudge(step, couldNotRun)
		w.finish()
		worktest.Equal(t, "the tip", w.tip, "base")
		worktest.Equal(t, "it failed", w.task().Failed(), true)
		worktest.Equal(t, "turns", len(w.turns), 1)
		worktest.Equal(t, "it was asked at most three times", len(j.saw) <= 3, true)
	})
}

func TestJudgesAreAskedInOrderUntilOneSendsTheWorkBack(t *testing.T) {
	w := newWorld(t, "T1")
	w.addJudge(work.StepTest, hold)
	w.addJudge(work.StepTest, sendBack, pass)
	last := w.addJudge(work.StepTest, work.HoldIf([]string{"b: odd"}))
	w.finish()
	worktest.Equal(t, "what the last saw", strings.Join(last.saw, " "), "T1.2")
	worktest.Equal(t, "findings", strings.Join(w.task().Verdicts.Shown, ";"), hold.Findings[0]+";b: odd")
}

func TestWhatAJudgeAmendsIsWhatTheOthersSeeAndWhatLands(t *testing.T) {
	w := newWorld(t, "T1")
	w.addJudge(work.StepAmend,
		work.Verdict{Decision: work.Pass, Amendment: work.Amendment{Work: &work.Work{Base: "base", Commit: "neat"}}})
	next, check := w.addJudge(work.StepAmend, pass), w.addJudge(work.StepTest, pass)
	w.finish()
	worktest.Equal(t, "what they saw", strings.Join(slices.Concat(next.saw, check.saw), " "), "neat neat")
	worktest.Equal(t, "the tip", w.tip, "base+neat")
}

func TestAnAnswerOutlastsTheTurnThatGotIt(t *testing.T) {
	w := newWorld(t, "T1")
	w.addJudge(work.StepTest, sendBack, pass)
	w.outbox.Question = "Which?"
	w.waiting = func() {
		worktest.Fails(t, w.journal.Send(t.Context(), scope, core.Retry{On: core.On{Task: "T9"}}), "T9 is not in the plan")
		worktest.Equal(t, "the answer", w.journal.Send(t.Context(), scope, core.Retry{On: t1, Message: "Postgres"}), nil)
	}
	w.finish()
	worktest.Equal(t, "attempts in three turns", w.task().Attempts, 2)
	worktest.Contains(t, "what the repair knows", strings.Join(w.turns[2].Task.Remarks, ""), "Which?", "Postgres")
}

func TestAnErrorStopsTheRunAndCostsNoAttempt(t *testing.T) {
	for _, step := range append([]work.StepKind{work.StepOpen, work.StepTurn, work.StepLand}, judgedSteps...) {
		t.Run(string(step), func(t *testing.T) {
			w := newWorld(t, "T1")
			w.rules.MaxAttempts = 1
			for _, step := range judgedSteps {
				w.addJudge(step, pass)
			}
			w.once(step, func(context.Context) error { return errors.New("no such tool") })

			w.finish()
			stop := w.stored().Run.Stop
			worktest.Equal(t, "the cause", stop.Cause, core.Fault)
			worktest.Contains(t, "the reason", stop.Reason, "no such tool")
			worktest.Equal(t, "the tip", w.tip, "base")

			w.finish()
			worktest.Equal(t, "the next run's result", w.stored().Result(), core.Complete)
			worktest.Equal(t, "attempts", w.task().Attempts, 1)
		})
	}
}

func TestAbortEndsATurnAndSavesItsWorkAtNoAttempt(t *testing.T) {
	w := newWorld(t, "T1")
	w.during = func(ctx context.Context, a work.Action) error {
		if a.Kind == work.StepTurn {
			w.abort()
			<-ctx.Done()
		}
		return ctx.Err()
	}
	worktest.Equal(t, "steps", w.finish(), "open turn collect release")
	worktest.Equal(t, "the cause", w.stored().Run.Stop.Cause, core.Aborted)
	worktest.Equal(t, "the saved work", w.task().Ref, "refs/ralph/T1.1")
	worktest.Equal(t, "attempts", w.task().Attempts, 0)
}

func TestAbortDuringACheckCostsNoSecondTurn(t *testing.T) {
	w := newWorld(t, "T1")
	w.addJudge(work.StepTest, sendBack, pass) // as a check that is killed would
	w.once(work.StepTest, func(ctx context.Context) error { w.abort(); <-ctx.Done(); return ctx.Err() })
	worktest.Lacks(t, "the steps", w.finish(), "land")
	worktest.Equal(t, "the next run's steps", w.finish(), "merge check land")
}

func TestAbortLetsALandingFinish(t *testing.T) {
	w := newWorld(t, "T1", "T2")
	w.once(work.StepLand, func(context.Context) error { w.abort(); <-w.stopping; return nil })
	worktest.Equal(t, "steps", w.finish(), "open turn collect release merge land")
	worktest.Equal(t, "the task's commit", w.task().Commit(), "base+T1.1")
}

func TestStopLetsARunningTurnLandAndStartsNoOther(t *testing.T) {
	w := newWorld(t, "T1", "T2")
	w.once(work.StepTurn, func(context.Context) error { close(w.stop); <-w.stopping; return nil })
	worktest.Equal(t, "steps", w.finish(), "open turn collect release merge land")
	worktest.Equal(t, "the tip", w.tip, "base+T1.1")
}

// crashIn ends a run in a step, with nothing more stored, as a fault of the host does.
func (w *world) crashIn(step work.StepKind) {
	w.t.Helper()
	w.once(step, func(context.Context) error { w.locked(func() { w.fault = errDiskFull }); return nil })
	worktest.Fails(w.t, w.run(), errDiskFull.Error(), "its work is kept")
	worktest.Equal(w.t, "the step that the journal ends in", w.task().Doing(), step)
}

func TestNoVerdictCountsAfterAFaultOfTheHost(t *testing.T) {
	w := newWorld(t, "T1")
	w.addJudge(work.StepTest, sendBack, pass)
	w.crashIn(work.StepTest)
	worktest.Equal(t, "the next run's steps", w.finish(), "merge check land")
	worktest.Equal(t, "attempts", w.task().Attempts, 1)
}

func TestATurnThatDiedWithItsRunIsSavedAndCostsNoAttempt(t *testing.T) {
	w := newWorld(t, "T1")
	w.crashIn(work.StepTurn)
	worktest.Equal(t, "the next run's steps", w.finish(), "collect release open turn collect release merge land")
	worktest.Equal(t, "what the next turn starts from", w.turns[1].Task.Work.Commit, "T1.1")
	worktest.Equal(t, "attempts", w.task().Attempts, 1)
}

func TestATurnThatOutlivesItsRunIsPickedUp(t *testing.T) {
	w := newWorld(t, "T1")
	w.outlive = true
	w.crashIn(work.StepTurn)
	worktest.Equal(t, "the next run's steps", w.finish(), "resumed-turn collect release merge land")
	worktest.Equal(t, "the tip", w.tip, "base+T1.1")
}

func TestALandingThatWasCutShortIsResumedAndLandsOnce(t *testing.T) {
	w := newWorld(t, "T1")
	w.addJudge(work.StepTest, pass)
	w.crashIn(work.StepLand)
	worktest.Equal(t, "the next run's steps", w.finish(), "resumed-land")
	worktest.Equal(t, "the tip", w.tip, "base+T1.1")
	worktest.Equal(t, "the task's commit", w.task().Commit(), w.tip)
}

func TestACandidateIsBuiltAndCheckedAgainWhenTheTargetMoves(t *testing.T) {
	w := newWorld(t, "T1")
	w.addJudge(work.StepTest, pass)
	w.once(work.StepLand, func(context.Context) error { w.locked(func() { w.tip = "theirs" }); return nil })
	worktest.Equal(t, "steps", w.finish(), "open turn collect release merge check land merge check land")
	worktest.Equal(t, "the tip", w.tip, "theirs+T1.1")
}

func TestALandingThatIsHeldUpGoesOnOnceTheWayIsClear(t *testing.T) {
	w, dir := newWorld(t, "T1"), t.TempDir()
	w.obstructed = true
	w.once(work.StepLand, func(context.Context) error {
		return &work.Hold{Cause: work.InCheckout, Reason: "your edit", Paths: []string{dir}}
	})
	w.waiting = func() {
		worktest.Equal(t, "the hold", w.task().Hold().Reason, "your edit")
		w.locked(func() { w.obstructed = false })
		worktest.Equal(t, "the error of the edit", os.WriteFile(dir+"/file", nil, 0o600), nil)
	}
	worktest.Equal(t, "steps", w.finish(), "open turn collect release merge land merge land")
	worktest.Equal(t, "the tip", w.tip, "base+T1.1")
}

func TestWorkIsReviewedOnceThoughItIsRebuilt(t *testing.T) {
	w := newWorld(t, "T1")
	w.addJudge(work.StepTest, pass)
	w.addJudge(work.StepRead,
		work.Outcome{Ending: work.Finished, Text: "VERDICT: PASS", Usage: work.Usage{Cost: new(0.25)}}.AsReview())
	w.once(work.StepRead, func(context.Context) error { w.locked(func() { w.tip = "theirs" }); return nil })
	worktest.Equal(t, "steps", w.finish(), "open turn collect release merge check review merge check land")
	worktest.Equal(t, "the tip", w.tip, "theirs+T1.1")
	worktest.Equal(t, "the cost", *w.task().Usage.Cost, 0.25)
}

func TestARunWaitsForAPausedReviewer(t *testing.T) {
	w, began := newWorld(t, "T1"), time.Now()
	w.rules.MaxLimitWait = time.Hour
	w.addJudge(work.StepRead, work.Outcome{Ending: work.Limited}.AsReview(), pass)
	worktest.Equal(t, "reviews", strings.Count(w.finish(), "review"), 2)
	worktest.Equal(t, "it waited", time.Since(began) >= 2*time.Second, true)
	worktest.Equal(t, "the tip", w.tip, "base+T1.1")
}

// concurrent is a judge that starts with its step, and then waits to be ended.
type concurrent struct{ started, ended chan struct{} }

func (concurrent) Step() work.StepKind         { return work.StepTest }
func (concurrent) Concurrent(work.Action) bool { return true }

func (c concurrent) Judge(ctx context.Context, _ work.Action) (work.Verdict, error) {
	close(c.started)
	<-ctx.Done()
	close(c.ended)
	return work.Verdict{}, ctx.Err()
}

func TestAConcurrentJudgeRunsBesideTheOneBeforeItAndEndsWithItsRefusal(t *testing.T) {
	w, second := newWorld(t, "T1"), concurrent{make(chan struct{}), make(chan struct{})}
	w.rules.MaxAttempts = 1
	w.addJudge(work.StepTest, sendBack)
	w.judges = append(w.judges, second)
	w.once(work.StepTest, func(context.Context) error { <-second.started; return nil })
	w.finish()
	<-second.ended
	worktest.Equal(t, "the failure", *w.task().Failure, *sendBack.Failure)
}

func TestTheJournalHasASplitBeforeTheSourceDoes(t *testing.T) {
	w := newWorld(t, "T1")
	w.outbox = work.Outbox{Parts: []string{"T1.1", "T1.2"}, Titles: []string{"A", "B"}}
	var stored []string
	w.split = func() string { // as if the run had died first
		stored = append(stored, w.task().Split.Unseen...)
		return ""
	}
	w.finish()
	worktest.Equal(t, "what the journal had", strings.Join(stored, " "), "A B")

	w.split = func() string { return "Whole?" }
	w.finish()
	worktest.Equal(t, "the question, once the next run has tried", w.task().Hold().Reason, "Whole?")
	worktest.Equal(t, "turns", len(w.turns), 1)
}
