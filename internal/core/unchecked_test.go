package core

import (
	"testing"

	"ralph/internal/work"
)

func uncheckedWorld(t *testing.T, slots int, ids ...string) *world {
	w := newWorld(t, 0)
	w.calm, w.rules = true, Rules{MaxParallelTurns: slots, MaxParallelChecks: slots, MaxAttempts: 3, Unchecked: true}
	for _, id := range ids {
		w.plan = append(w.plan, work.Spec{ID: id, Mark: work.Open})
	}
	return w
}

// bring finishes a task's steps until it has begun the given one.
func (w *world) bring(id string, to work.StepKind) {
	for w.steps[id].Kind != to {
		w.require(w.steps[id].Kind != "", "%s stops short of %s", id, to)
		w.finish(id, w.perform(w.steps[id], false))
	}
}

func TestWithNoChecksAConflictKeepsItsSlotThroughAnothersLanding(t *testing.T) {
	w := uncheckedWorld(t, 2, "ahead", "behind", "third", "fourth")
	w.start()
	w.bring("behind", work.StepTurn)
	w.bring("ahead", work.StepLand)
	w.bring("behind", work.StepMerge)

	w.finish("behind",
		Merged{On{"behind"}, work.Candidate{Onto: w.steps["behind"].Onto, Failure: &work.Failure{Summary: "conflict"}}})
	w.finish("ahead", w.perform(w.steps["ahead"], false))

	w.require(w.steps["behind"].Kind == work.StepOpen && w.steps["fourth"].Kind == "", "the steps are %v", w.steps)
}

func TestWithNoChecksAPersonTakesNoSlot(t *testing.T) {
	w := uncheckedWorld(t, 1, "visited", "other")
	w.rules.Panes = true
	w.start()

	opened := w.perform(w.steps["visited"], false)
	delete(w.steps, "visited")
	w.record(opened)
	w.record(Presence{On{"visited"}, true})
	w.decide()

	w.require(w.steps["other"].Kind == work.StepOpen, "the steps are %v", w.steps)
}
