package core

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"ralph/internal/work"
)

// earliness holds early starts and races against their rules, and counts what the seeds reach.
type earliness struct {
	started, deep, landedCarried, excused, killed, undone, approved, races, led, onRival, leftBase int
}

func TestEarlyStartsKeepTheRulesThroughFailuresUndoApprovalsAndKills(t *testing.T) {
	seen := &earliness{}
	for seed := range seeds(600) {
		w := newWorld(t, seed)
		if w.early, w.rules.StartEarly = seen, true; seed%5 == 0 {
			w.hard, w.rules.BestOf, w.rules.Model = &hardness{}, 1+w.rand.IntN(2), "small"
		}
		w.abuseAndFinish()
		anyLeft := slices.ContainsFunc(w.plan, func(s work.Spec) bool { return s.Mark != work.Done })
		w.require(len(w.state.Early) == 0 || anyLeft, "a done task is still early")
	}
	h := *seen
	t.Logf("%+v", h)
	rarest := min(h.started, h.deep, h.landedCarried, h.excused, h.killed, h.undone, h.approved, h.races, h.led,
		h.onRival, h.leftBase)
	if !testing.Short() && rarest == 0 {
		t.Errorf("the seeds miss a case: %+v", h)
	}
}

// unlanded returns the tasks whose candidates lie between the tip and a commit.
func (w *world) unlanded(commit string) (ids []string) {
	for ; commit != w.state.Tip; commit = w.commits[commit].parent {
		w.require(w.commits[commit].task != "", "%s is not built on the tip", commit)
		ids = append(ids, w.commits[commit].task)
	}
	return ids
}

// before is given each event, with the state that it is about to change. What it returns checks the result.
func (h *earliness) before(w *world, event Event) (after func()) {
	if after = func() {}; h == nil {
		return after
	}
	s := w.state
	switch t := s.Tasks[TaskOf(event)]; e := event.(type) {
	case RunStarted:
		h.killed += len(s.Early)
	case Undo:
		h.undone += len(s.Early)
	case Approve:
		h.approved += len(s.Early)
	case Began:
		h.allow(w, t, e)
		if t.Work == nil || e.Kind != work.StepMerge && e.Kind != work.StepOpen && e.Kind != work.StepAmend {
			break
		}
		for _, basis := range t.Early.On {
			if e.Onto != t.Work.Base && !slices.Contains(w.unlanded(e.Onto), basis.Task) {
				h.leftBase++
				return func() { w.require(t.Work.Carried, "%s may bring along the lines of %s", t.ID, basis.Task) }
			}
		}
	case VerdictCounted:
		if e.Failure == nil || !w.view(t).upForJudgement() || t.IsTry() || t.ReadOnly || t.Undoing() {
			break
		}
		w.require(s.Unmet(t) == nil, "%s is blamed before what it needs has landed", t.ID)
		carried, lost, attempts := t.Early.SentBack != "", e.Failure.Race && t.Races < freeRaces, t.Attempts
		if carried {
			h.excused++
		} else if lost {
			h.races++
		}
		return func() {
			w.require(!carried && !lost || !t.Failed() && t.Attempts == max(0, attempts-1), "%s pays for another's doing", t.ID)
			w.require(carried || lost || t.Attempts == attempts, "%s fails for free", t.ID)
		}
	}
	return after
}

func (h *earliness) allow(w *world, t *work.Task, b Began) {
	s := w.state
	switch unmet := s.Unmet(t); {
	case b.Kind == work.StepOpen && b.Onto != s.Tip:
		under := w.unlanded(b.Onto)
		if h.started++; slices.ContainsFunc(unmet, func(id string) bool { return s.Unmet(s.Tasks[id]) != nil }) {
			h.deep++
		} else if unmet == nil {
			h.onRival++
		}
		for _, id := range unmet {
			w.require(slices.Contains(under, id), "%s starts without %s", t.ID, id)
		}
		for _, id := range under {
			u := s.Tasks[id]
			sound := u.Gate == "" && !u.Undoing() && u.Candidate.Failure == nil && w.flagged[u.Candidate.Commit] == ""
			w.require(sound && (u.Candidate.Proof == nil || u.Candidate.Proof.Grave == nil),
				"%s starts on %s, which is in doubt", t.ID, id)
		}
	case b.Kind == work.StepOpen && w.view(t).WantsTurn():
		w.require(unmet == nil, "%s starts without %v", t.ID, unmet)
	case b.Kind == work.StepMerge && !t.Undoing() && !t.Asked.Check:
		for _, id := range unmet {
			w.require(slices.Contains(w.unlanded(b.Onto), id), "%s is checked without %s", t.ID, id)
		}
	case b.Kind == work.StepLand && !t.Undoing():
		for _, id := range t.Needs {
			w.require(w.onBranch[id] || s.Tasks[id].Mark != work.Done, "%s lands before %s", t.ID, id)
		}
		w.require(s.Leader == "" || s.Leader == t.ID || w.approved[t.ID],
			"%s lands ahead of %s, which has lost once", t.ID, s.Leader)
		if s.Leader == t.ID {
			h.led++
		} else if t.Early.SentBack != "" {
			h.landedCarried++
		}
	}
}

// rest finishes every step but the checks.
func (w *world) rest() {
	for i := 0; i < len(w.plan); i++ {
		id := w.plan[i].ID
		if b, ok := w.steps[id]; ok {
			if unwanted := slices.Contains(w.state.Unwanted(), id); b.Kind != work.StepTest || unwanted {
				w.finish(id, w.perform(b, unwanted))
				i = -1
			}
		}
	}
}

func TestEarlyStartsAreBoundedAndBackOff(t *testing.T) {
	w := newWorld(t, 0)
	w.calm, w.rules = true, Rules{MaxParallelTurns: 9, MaxParallelChecks: 9, MaxAttempts: 9, StartEarly: true}
	w.plan = []work.Spec{{ID: "T0", Mark: work.Open}}
	for i := range 8 {
		w.plan = append(w.plan, work.Spec{ID: fmt.Sprint("T", i+1), Mark: work.Open, Needs: []string{fmt.Sprint("T", i)}})
	}
	w.start()
	w.rest()
	w.require(w.state.Run.Turns == 1+deepest, "%d turns before any verdict", w.state.Run.Turns)
	for range 2 {
		w.finish("T0", verdict(w.steps["T0"], &work.Failure{Summary: w.fresh("failure")}))
		w.rest()
	}
	w.require(w.state.Run.EarlyDepth() == 0, "it has not backed off")
	w.runOut()
	w.require(w.state.Result() == Complete && w.state.Run.Turns == len(w.plan)+2, "%d turns in all", w.state.Run.Turns)
	w.require(w.state.Run.EarlyDepth() == deepest, "it has not recovered")
}

func TestWorkThatGoesOnWithoutWhatItBeganOnIsCarriedAtNoAttempt(t *testing.T) {
	w := newWorld(t, 0)
	w.calm, w.rules = true, Rules{MaxParallelTurns: 1, MaxParallelChecks: 3, MaxAttempts: 1, StartEarly: true}
	same := []string{"api.go"}
	w.plan = []work.Spec{{ID: "A", Mark: work.Open, Names: same}, {ID: "B", Mark: work.Open, Names: same}}
	w.start()
	w.rest()
	b := w.state.Tasks["B"]
	w.require(len(b.Early.On) == 1 && !b.Work.Carried, "B does not stand on A")
	failed := verdict(w.steps["A"], &work.Failure{Summary: "A is wrong"}).(VerdictGiven)
	failed.Early = true // its base is being checked, so it does not count yet
	w.record(failed)
	w.decide()
	w.rest()
	w.require(b.Candidate.Onto == w.tip && b.Work.Carried, "B is merged as if A had landed")
	w.finish("B", verdict(w.steps["B"], &work.Failure{Summary: "it calls what A added"}))
	w.require(!b.Failed() && b.Wasted == 1, "B pays for A's failure")
}

func TestWorkBegunBeforeAnUndoIsCarried(t *testing.T) {
	for _, step := range []work.StepKind{work.StepOpen, work.StepTurn} {
		w := newWorld(t, 0)
		w.calm, w.rules = true, Rules{MaxParallelTurns: 2, MaxParallelChecks: 2, MaxAttempts: 1}
		w.plan = []work.Spec{
			{ID: "A", Mark: work.Open}, {ID: "B", Mark: work.Open, Needs: []string{"C"}}, {ID: "C", Mark: work.Open},
		}
		w.start()
		advance := func(id string, done func() bool) {
			for !done() {
				w.finish(id, w.perform(w.steps[id], false))
			}
		}
		a, b := w.state.Tasks["A"], w.state.Tasks["B"]
		advance("A", func() bool { return a.Mark == work.Done })
		advance("C", func() bool { return w.state.Tasks["C"].Mark == work.Done })
		advance("B", func() bool { return b.Doing() == step })
		w.record(Undo{On: On{"A"}})
		w.decide()
		advance("A", func() bool { return a.Mark == work.Open })
		advance("B", func() bool { return b.Work != nil })
		w.require(b.Work.Carried, "after an undo during its %s, B may bring back the lines of A", step)
	}
}

func TestTasksThatNameOneFileStartApartWhileOtherWorkIsReady(t *testing.T) {
	for slots, want := range map[int][]string{2: {"A", "C"}, 3: {"A", "B", "C"}} {
		w := newWorld(t, 0)
		w.calm, w.rules.MaxParallelTurns = true, slots
		same := []string{"api.go"}
		w.plan = []work.Spec{
			{ID: "A", Mark: work.Open, Names: same}, {ID: "B", Mark: work.Open, Names: same}, {ID: "C", Mark: work.Open},
		}
		w.start()
		for _, spec := range w.plan {
			_, started := w.steps[spec.ID]
			w.require(started == slices.Contains(want, spec.ID), "with %d slots, %s has started: %v", slots, spec.ID, started)
		}
	}
}

func TestOtherWorkIsFoundBehindAnyNumberOfTasksThatNameOneFile(t *testing.T) {
	w := newWorld(t, 0)
	w.calm, w.rules.MaxParallelTurns = true, 2
	for i := range 300 {
		w.plan = append(w.plan, work.Spec{ID: fmt.Sprint("T", i), Mark: work.Open, Names: []string{"api.go"}})
	}
	w.plan = append(w.plan, work.Spec{ID: "other", Mark: work.Open, Names: []string{"other.go"}})
	w.start()
	started := slices.Sorted(maps.Keys(w.steps))
	w.require(slices.Equal(started, []string{"T0", "other"}), "%v have started", started)
}

func TestACheckGoesOnWhileTheCommitUnderItIsReworded(t *testing.T) {
	w := newWorld(t, 0)
	w.calm, w.rules = true, Rules{MaxParallelTurns: 3, MaxParallelChecks: 3, MaxAttempts: 1}
	w.plan = []work.Spec{{ID: "A", Mark: work.Open}, {ID: "B", Mark: work.Open}, {ID: "C", Mark: work.Open}}
	w.start()
	w.rest()
	head := w.state.Tasks[w.state.Queue[0]]
	passed := w.perform(w.steps[head.ID], false).(VerdictGiven)
	passed.Verdict.Proof = &work.Proof{On: head.Judged(), Evidence: work.NotCode}
	w.proofs[head.Judged()] = passed.Verdict.Proof
	w.finish(head.ID, passed)
	w.require(head.Doing() == work.StepMerge, "its commit is not made again")
	w.rest()
	w.require(w.inFlight(work.StepTest) == 2 && w.checks == 3, "%d checks have begun", w.checks)
	w.runOut()
	w.require(w.state.Result() == Complete, "the run ended with work left")
}

func TestASlotIsKeptForTheLongestPath(t *testing.T) {
	w := newWorld(t, 0)
	w.calm, w.rules = true, Rules{MaxParallelTurns: 1, MaxParallelChecks: 3, MaxAttempts: 1, StartEarly: true}
	w.plan = []work.Spec{
		{ID: "alone", Mark: work.Open}, {ID: "first", Mark: work.Open},
		{ID: "second", Mark: work.Open, Needs: []string{"first"}}, {ID: "third", Mark: work.Open, Needs: []string{"second"}},
	}
	w.start()
	w.rest()
	var order []string
	for _, e := range w.journal {
		if b, ok := e.(Began); ok && b.Kind == work.StepTurn {
			order = append(order, b.Task)
		}
	}
	w.require(slices.Equal(order, []string{"first", "second", "alone", "third"}), "the order is %v", order)
}
