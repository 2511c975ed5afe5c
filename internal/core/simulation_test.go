package core

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"ralph/internal/work"
)

func seeds(full int) uint64 {
	if testing.Short() {
		return uint64(full / 10)
	}
	return uint64(full)
}

// The world checks the rules at every decision. This adds that, however a run
// has been abused, a willing person can still get every task done exactly once.
func TestRandomRunsKeepTheRulesAndCanBeFinished(t *testing.T) {
	for seed := range seeds(2000) {
		newWorld(t, seed).abuseAndFinish()
	}
}

func (w *world) abuseAndFinish() {
	w.rules.Panes, w.rules.Shared, w.rules.Amends = w.chance(25), w.chance(25), w.chance(40)
	if w.chance(40) {
		w.rules.Reader = "reviewer"
	}
	w.rules.Agent, w.rules.Fallback = "main", []string{"spare", "last"}[:w.rand.IntN(3)]
	if w.rules.ReaderFallback = w.rules.Fallback; w.rules.Reader == "" && w.chance(60) {
		w.rules.SelfReaders = []string{"main", "spare"}
	}
	w.rules.MaxLimitWait = time.Duration(w.rand.IntN(3)) * time.Hour
	if w.chance(25) {
		w.rules.MaxCost, w.rules.MaxTokens = float64(w.rand.IntN(6)), w.rand.Int64N(6)
	}
	for range 1 + w.rand.IntN(8) {
		w.addTask()
	}
	w.start()
	for range 120 {
		if len(w.steps) == 0 || w.chance(15) {
			w.interfere()
		} else {
			w.finishStep()
		}
	}

	w.calm, w.rules.MaxCost, w.rules.MaxTokens = true, 0, 0
	w.passTime(3 * time.Hour)
	for round := 0; round == 0 || w.state.Result() != Complete; round++ {
		w.require(round < 3*len(w.plan)+3, "the plan cannot be finished")
		w.start()
		w.runOut()
		w.ask(SetMode{Auto})
		for _, spec := range w.plan {
			w.runOut()
			w.help(On{spec.ID})
		}
		w.runOut()
	}
	for _, spec := range w.plan {
		task := w.state.Tasks[spec.ID]
		w.require(w.onBranch[spec.ID] == (spec.Mark == work.Done),
			"%s is %s, and its work on the branch: %v", spec.ID, spec.Mark, w.onBranch[spec.ID])
		w.require(task.Workspace == nil, "%s leaks a workspace", spec.ID)
	}
}

// help does what status would tell a person to do.
func (w *world) help(on On) {
	if w.state.Tasks[on.Task].Occupied {
		w.ask(Presence{on, false})
		w.runOut()
	}
	switch task := w.state.Tasks[on.Task]; w.state.Standing(task) {
	case Standing{Status: Failed}, Standing{Blocked, ByManual, work.Question},
		Standing{Blocked, ByManual, work.Incomplete}:
		w.ask(Retry{On: on})
	case Standing{Blocked, ByApproval, Gated},
		Standing{Blocked, ByApproval, HasFindings}, Standing{Blocked, ByApproval, HasDoubts}:
		w.ask(w.approval(on))
	case Standing{Blocked, ByManual, Gated}:
		w.ask(Send{on, "go"})
		w.runOut()
		w.ask(w.approval(on))
	}
}

func TestWithNoFailureATaskCostsOneTurnAndOneCheck(t *testing.T) {
	for seed := range seeds(500) {
		w := newWorld(t, seed)
		w.calm, w.rules.Reader = true, []string{"", "reviewer"}[seed%2]
		w.rules.Agent, w.rules.SelfReaders = "main", []string{"main"} // who has no doubt to read
		for range 1 + w.rand.IntN(12) {
			w.addTask()
		}
		w.start()
		for len(w.steps) > 0 {
			workspaces := w.inFlight(work.StepOpen) + w.inFlight(work.StepTest)
			for _, task := range w.state.Tasks {
				if task.Workspace != nil {
					workspaces++
				}
			}
			w.require(workspaces <= w.rules.MaxParallelTurns+w.rules.MaxParallelChecks, "%d workspaces are in use", workspaces)
			w.finishStep()
		}
		w.require(w.state.Result() == Complete, "the run ended with work left")
		w.require(w.state.Run.Turns == len(w.plan), "%d turns for %d tasks", w.state.Run.Turns, len(w.plan))
		w.require(w.checks == len(w.plan), "%d checks for %d tasks", w.checks, len(w.plan))
		w.require(w.reviews == len(w.plan)*int(seed%2), "%d reviews for %d tasks", w.reviews, len(w.plan))
	}
}

func TestTheLongestChainStartsFirst(t *testing.T) {
	w := newWorld(t, 0)
	w.calm, w.rules.MaxParallelTurns = true, 1
	w.plan = []work.Spec{
		{ID: "alone", Mark: work.Open},
		{ID: "short", Mark: work.Open},
		{ID: "long", Mark: work.Open},
		{ID: "middle", Mark: work.Open, Needs: []string{"long"}},
		{ID: "end", Mark: work.Open, Needs: []string{"short", "middle"}},
	}
	w.start()

	var order [][]string
	for _, wave := range w.state.Waves() {
		var ids []string
		for _, task := range wave {
			ids = append(ids, task.ID)
		}
		order = append(order, ids)
	}
	if want := [][]string{{"long", "short", "alone"}, {"middle"}, {"end"}}; !slices.EqualFunc(order, want, slices.Equal) {
		t.Errorf("the order is %v, want %v", order, want)
	}
	if _, started := w.steps["long"]; !started || len(w.steps) != 1 {
		t.Errorf("started %v, want just long", w.steps)
	}
}

func TestSpeculationNarrowsAsChecksFailAndWidensAsTheyPass(t *testing.T) {
	w := newWorld(t, 0)
	w.calm, w.rules = true, Rules{MaxParallelTurns: 40, MaxParallelChecks: 8, MaxAttempts: 9}
	for i := range 40 {
		w.plan = append(w.plan, work.Spec{ID: fmt.Sprint("T", i), Mark: work.Open})
	}
	w.start()
	var widths []int
	for _, passes := range []bool{false, false, false, false, true, true, true, true, true, true, true, true} {
		// Everything else is quick, so only the checks are left in flight.
		for quick := true; quick; {
			quick = false
			for _, id := range slices.Sorted(maps.Keys(w.steps)) {
				if unwanted := slices.Contains(w.state.Unwanted(), id); w.steps[id].Kind != work.StepTest || unwanted {
					w.finish(id, w.perform(w.steps[id], unwanted))
					quick = true
				}
			}
		}
		widths = append(widths, len(w.steps))
		head := w.state.Queue[0]
		if passes {
			w.finish(head, w.perform(w.steps[head], false))
		} else {
			w.finish(head, verdict(w.steps[head], &work.Failure{Summary: w.fresh("failure")}))
		}
	}
	if want := []int{8, 4, 2, 1, 1, 2, 3, 4, 5, 6, 7, 8}; !slices.Equal(widths, want) {
		t.Errorf("checks at once: %v, want %v", widths, want)
	}
}

func TestAFailureOfRalphsOwnNeitherMakesNorLiftsAHold(t *testing.T) {
	on := On{"T1"}
	for name, c := range map[string]struct {
		between Event
		want    Standing
	}{
		"the question is open":       {Reread{}, Standing{Blocked, ByManual, work.Question}},
		"a person has waved it away": {Retry{On: on}, Standing{Status: Ready}},
	} {
		w := uncheckedWorld(t, 1, on.Task)
		w.start()
		w.bring(on.Task, work.StepTurn)
		asked := w.perform(w.steps[on.Task], false).(TurnEnded)
		asked.Question = "which one?"
		w.finish(on.Task, asked)
		w.record(c.between)
		w.record(StepAbandoned{on, "git broke"})
		w.require(w.state.Tasks[on.Task].Failed(), "%s: it has not failed", name)

		w.record(RunStarted{ID: "next", Rules: w.rules})

		if got := w.state.Standing(w.state.Tasks[on.Task]); got != c.want {
			t.Errorf("%s: it stands as %v, want %v", name, got, c.want)
		}
	}
}

func TestWorkThatWasTickedByHandIsStillDueAVerdictAfterAFailedUndo(t *testing.T) {
	on := On{"T1"}
	w := uncheckedWorld(t, 1, on.Task)
	w.start()
	w.bring(on.Task, work.StepMerge)
	w.spec(on.Task).Mark = work.Done
	w.look()
	w.record(Undo{On: on})
	w.record(StepAbandoned{on, "git broke"})

	w.spec(on.Task).Mark = work.Open
	w.look()

	w.require(w.state.Tasks[on.Task].Judging(), "it is due another turn")
}
