package core

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"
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
		w := newWorld(t, seed)
		w.rules.Panes, w.rules.Shared, w.rules.Hooks = w.chance(25), w.chance(25), w.chance(40)
		if w.chance(40) {
			w.rules.Reviewer = "reviewer"
		}
		w.rules.Agent, w.rules.Fallback = "main", []string{"spare", "last"}[:w.rand.IntN(3)]
		w.rules.ReviewFallback = w.rules.Fallback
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
			it := w.state.Items[spec.ID]
			w.require(w.onBranch[spec.ID] == (spec.Mark == Done), "%s is %s, and its work on the branch: %v", spec.ID, spec.Mark, w.onBranch[spec.ID])
			w.require(it.Desk == nil, "%s leaks a workspace", spec.ID)
		}
	}
}

// help does what status would tell a person to do.
func (w *world) help(on On) {
	if w.state.Items[on.Task].Occupied {
		w.ask(Presence{on, false})
		w.runOut()
	}
	switch it := w.state.Items[on.Task]; w.state.Standing(it) {
	case Standing{Status: Failed}, Standing{Blocked, ByManual, Question}:
		w.ask(Retry{On: on})
	case Standing{Blocked, ByApproval, Gated}, Standing{Blocked, ByApproval, Guarded}:
		w.ask(Approve{on})
	case Standing{Blocked, ByManual, Gated}:
		w.ask(Send{on, "go"})
		w.runOut()
		w.ask(Approve{on})
	}
}

func TestWithNoFailureATaskCostsOneTurnAndOneCheck(t *testing.T) {
	for seed := range seeds(500) {
		w := newWorld(t, seed)
		w.calm, w.rules.Reviewer = true, []string{"", "reviewer"}[seed%2]
		for range 1 + w.rand.IntN(12) {
			w.addTask()
		}
		w.start()
		for len(w.steps) > 0 {
			desks := w.inFlight(StepOpen) + w.inFlight(StepCheck)
			for _, it := range w.state.Items {
				if it.Desk != nil {
					desks++
				}
			}
			w.require(desks <= w.rules.MaxParallelTurns+w.rules.MaxParallelChecks, "%d worktrees are in use", desks)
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
	w.plan = []Spec{
		{ID: "alone", Mark: Open},
		{ID: "short", Mark: Open},
		{ID: "long", Mark: Open},
		{ID: "middle", Mark: Open, Needs: []string{"long"}},
		{ID: "end", Mark: Open, Needs: []string{"short", "middle"}},
	}
	w.start()

	var order [][]string
	for _, wave := range w.state.Waves() {
		var ids []string
		for _, it := range wave {
			ids = append(ids, it.ID)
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
		w.plan = append(w.plan, Spec{ID: fmt.Sprint("T", i), Mark: Open})
	}
	w.start()
	var widths []int
	for _, passes := range []bool{false, false, false, false, true, true, true, true, true, true, true, true} {
		// Everything else is quick, so only the checks are left in flight.
		for quick := true; quick; {
			quick = false
			for _, id := range slices.Sorted(maps.Keys(w.steps)) {
				if unwanted := slices.Contains(w.state.Unwanted(), id); w.steps[id].Step != StepCheck || unwanted {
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
			w.finish(head, Checked{On: On{head}, Failure: &Failure{Summary: w.fresh("failure")}})
		}
	}
	if want := []int{8, 4, 2, 1, 1, 2, 3, 4, 5, 6, 7, 8}; !slices.Equal(widths, want) {
		t.Errorf("checks at once: %v, want %v", widths, want)
	}
}
