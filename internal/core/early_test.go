package core

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"ralph/internal/work"
)

// earliness holds early starts and races against their rules, and counts what the seeds reach.
type earliness struct {
	started, deep, landedCarried, excused, killed, undone, approved, races, led, onRival, leftBase, putOff int

	broke map[work.StepKind]int // errors in steps that stood on unlanded work
}

func TestEarlyStartsKeepTheRulesThroughFailuresUndoApprovalsAndKills(t *testing.T) {
	seen := &earliness{broke: map[work.StepKind]int{}}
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
		h.onRival, h.leftBase, h.putOff,
		h.broke[work.StepOpen], h.broke[work.StepAmend], h.broke[work.StepMerge], h.broke[work.StepTest])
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

// noteBase keeps the unlanded commit that a step stands on.
func (w *world) noteBase(t *work.Task, b Began) {
	on := b.Onto
	if b.Kind == work.StepTest || b.Kind == work.StepRead {
		on = t.Candidate.Onto
	}
	if on == w.state.Tip {
		on = ""
	}
	w.stoodOn[t.ID] = on
}

// breaksOnBase reports whether the work under a task's step makes that come to an error, as it then always does.
func (w *world) breaksOnBase(b Began) bool {
	digits := map[work.StepKind]string{
		work.StepOpen: "0", work.StepAmend: "123", work.StepMerge: "4", work.StepTest: "567", work.StepRead: "89",
	}
	on := w.stoodOn[b.Task]
	return on != "" && !w.calm && strings.Contains(digits[b.Kind], on[len(on)-1:])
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
	case Collected:
		if len(t.Early.On) > 0 && t.Early.SentBack == "" && t.MidTurn() && t.Successor == nil {
			failure := t.Failure
			return func() {
				w.require(t.Failure == nil || t.Failure == failure, "%s is blamed before what it began on has landed", t.ID)
				if t.Early.Failure != nil {
					h.putOff++
				}
			}
		}
	case StepAbandoned:
		if on := w.stoodOn[e.Task]; e.Error != "" && on != "" {
			h.broke[t.Doing()]++
			was, stop := t.Clone(), s.Run.Stop
			return func() {
				same := t.Failed() == was.Failed() && t.Attempts == was.Attempts && t.Undoing() == was.Undoing()
				w.require((same || was.Successor != nil || t.Wasted > was.Wasted) && s.Run.Stop == stop,
					"%s pays for an error on %s, which has not landed", t.ID, on)
			}
		}
	case Began:
		h.allow(w, t, e)
		w.noteBase(t, e)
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

// onCandidate returns a world in which A is being checked, and B has begun to open on A's candidate.
func onCandidate(t *testing.T, rival bool) *world {
	w := newWorld(t, 0)
	w.calm = true
	w.rules = Rules{MaxParallelTurns: 1, MaxParallelChecks: 3, MaxAttempts: 2, StartEarly: true, Amends: true}
	w.plan = []work.Spec{{ID: "A", Mark: work.Open, Names: []string{"api.go"}}}
	w.start()
	w.bring("A", work.StepTest)
	b := work.Spec{ID: "B", Mark: work.Open, Needs: []string{"A"}}
	if rival {
		b.Names, b.Needs = w.plan[0].Names, nil
	}
	w.plan = append(w.plan, b)
	w.decide()
	w.require(w.steps["B"].Onto == w.state.Tasks["A"].Candidate.Commit, "B does not start on A")
	return w
}

func TestAnErrorCountsOnlyOnTheTip(t *testing.T) {
	on := On{"B"}
	for _, step := range []work.StepKind{work.StepOpen, work.StepAmend, work.StepMerge, work.StepTest} {
		ends := []Event{StepAbandoned{On: on, Error: "setup failed"}}
		if step == work.StepAmend || step == work.StepTest {
			ends = append(ends, VerdictGiven{On: on, Step: step, Verdict: work.SendBackIf(&work.Failure{Denied: true})})
		}
		for _, end := range ends {
			for _, c := range []struct{ rival, sentBack bool }{{}, {rival: true}, {sentBack: true}, {true, true}} {
				w := onCandidate(t, c.rival)
				a, b := w.state.Tasks["A"], w.state.Tasks["B"]
				w.bring("B", step)
				w.finish("B", end)
				w.require(!b.Failed() && w.state.Run.Stop == nil, "%+v: the error in its %s counts", c, step)
				w.require(b.Step == nil, "%+v: its %s is tried again on the same work", c, step)
				if c.sentBack {
					w.finish("A", verdict(w.steps["A"], &work.Failure{Summary: "setup failed"}))
					w.runOut()
					w.require(w.state.Result() == Complete && b.Attempts == 1, "%+v: B does not land at one attempt", c)
					continue
				}
				for a.Mark != work.Done {
					w.finish("A", w.perform(w.steps["A"], false))
				}
				w.bring("B", step)
				w.finish("B", ends[0])
				w.require(b.Failed() && w.state.Run.Stop != nil, "%+v: an error in its %s on the tip does not count", c, step)
			}
		}
	}
}

// giveUp ends B's turn with an error, or with no change.
func (w *world) giveUp(ending work.Ending) {
	w.bring("B", work.StepTurn)
	ended := w.perform(w.steps["B"], false).(TurnEnded)
	ended.Ending = ending
	w.finish("B", ended)
	w.finish("B", w.snapshot(w.state.Tasks["B"], false))
}

func TestAFailedTurnCountsOnlyIfWhatItBeganOnLands(t *testing.T) {
	for _, ending := range []work.Ending{work.Finished, work.Errored} {
		for _, rival := range []bool{false, true} {
			for _, verdictComes := range []string{"first", "last", "as a pass"} {
				w := onCandidate(t, rival)
				b, name := w.state.Tasks["B"], fmt.Sprint(ending, ", ", rival, ", ", verdictComes)
				w.state.Run.Rules.MaxAttempts, w.state.Tasks["A"].Forgiven = 1, 1
				sendBack := func() { w.finish("A", verdict(w.steps["A"], &work.Failure{Summary: "A is wrong"})) }
				if w.bring("B", work.StepTurn); verdictComes == "first" {
					sendBack()
				}
				w.giveUp(ending)
				w.require(!b.Failed(), "%s: B has failed on work that may not land", name)
				if verdictComes == "last" {
					sendBack()
				}
				w.runOut()
				if verdictComes == "as a pass" {
					w.require(b.Failed() && b.Attempts == 1 && b.Wasted == 0, "%s: B fails for free", name)
				} else {
					w.require(b.Mark == work.Done && b.Attempts == 1 && b.Wasted == 1, "%s: B pays for A's failure", name)
				}
			}
		}
	}
}

func TestAnAgentThatGivesUpHasAnotherTurnOnlyIfWhatItBeganOnIsSentBack(t *testing.T) {
	for _, sentBack := range []bool{false, true} {
		w := onCandidate(t, false)
		b := w.state.Tasks["B"]
		w.bring("B", work.StepTurn)
		ended := w.perform(w.steps["B"], false).(TurnEnded)
		ended.Incomplete = "the build is broken"
		w.finish("B", ended)
		if sentBack {
			w.finish("A", verdict(w.steps["A"], &work.Failure{Summary: "A is wrong"}))
		}
		w.runOut()
		if sentBack {
			w.require(b.Mark == work.Done && b.Attempts == 1 && b.Wasted == 1, "B pays for A's failure")
		} else {
			w.require(b.Hold() != nil && b.GaveUp != "", "B does not wait for a person")
		}
	}
}

func TestAReviewersRefusalCountsOnlyIfWhatIsUnderTheWorkLands(t *testing.T) {
	for _, sentBack := range []bool{false, true} {
		w := newWorld(t, 0)
		w.calm, w.rules = true, Rules{MaxParallelTurns: 2, MaxParallelChecks: 3, MaxAttempts: 1, Reader: "reviewer"}
		w.plan = []work.Spec{{ID: "A", Mark: work.Open}, {ID: "B", Mark: work.Open}}
		w.start()
		w.bring("A", work.StepRead)
		w.bring("B", work.StepRead)
		refuse := func(id string) {
			given := w.perform(w.steps[id], false).(VerdictGiven)
			given.Verdict.Decision, given.Verdict.Failure = work.SendBack, &work.Failure{Summary: "A is wrong"}
			w.finish(id, given)
		}
		if refuse("B"); sentBack {
			refuse("A")
		}
		w.runOut()
		b := w.state.Tasks["B"]
		w.require(b.Failed() != sentBack && (b.Mark == work.Done) == sentBack, "A was sent back: %v", sentBack)
	}
}

func TestFailuresOnUnlandedWorkStillCountInJournalsThatDoNotNameIt(t *testing.T) {
	for name, fail := range map[string]func(*world){
		"an error":      func(w *world) { w.finish("B", StepAbandoned{On{"B"}, "setup failed"}) },
		"a failed turn": func(w *world) { w.giveUp(work.Errored) },
	} {
		w, old := onCandidate(t, false), New()
		fail(w)
		for _, e := range w.journal {
			if began, ok := e.(Began); ok {
				began.Under = ""
				e = began
			}
			old.Apply(e)
		}
		w.require(old.Tasks["B"].Failure != nil && w.state.Tasks["B"].Failure == nil, "%s has changed its meaning", name)
	}
}

func TestAHookThatRefusesWorkOnABaseThatIsSentBackRunsAgain(t *testing.T) {
	for _, c := range []struct {
		rival, sentBack, refusesAgain bool
		hooks, turns                  int
	}{
		{sentBack: true, hooks: 2, turns: 1}, {rival: true, sentBack: true, hooks: 2, turns: 1},
		{sentBack: true, refusesAgain: true, hooks: 3, turns: 2}, {hooks: 2, turns: 2},
	} {
		w, refusal := onCandidate(t, c.rival), &work.Failure{Summary: "lint"}
		w.bring("B", work.StepAmend)
		w.finish("B", verdict(w.steps["B"], refusal))
		if c.sentBack {
			w.finish("A", verdict(w.steps["A"], &work.Failure{Summary: "A is wrong"}))
		}
		for c.refusesAgain && w.steps["B"].Kind != work.StepAmend {
			w.finishStep()
		}
		if c.refusesAgain {
			w.finish("B", verdict(w.steps["B"], refusal))
		}
		w.runOut()
		steps := map[work.StepKind]int{}
		for _, e := range w.journal {
			if b, ok := e.(Began); ok && b.Task == "B" {
				steps[b.Kind]++
			}
		}
		w.require(w.state.Result() == Complete && steps[work.StepAmend] == c.hooks && steps[work.StepTurn] == c.turns,
			"%+v: B's steps are %v", c, steps)
	}
}

// behindLeader returns a world in which B has lost a race, and finished work waits for its repair.
func behindLeader(t *testing.T) *world {
	w := newWorld(t, 0)
	w.calm, w.rules = true, Rules{MaxParallelTurns: 3, MaxParallelChecks: 3, MaxAttempts: 3}
	w.plan = []work.Spec{{ID: "B", Mark: work.Open}, {ID: "finished", Mark: work.Open}}
	w.start()
	w.bring("B", work.StepMerge)
	w.finish("B", Merged{On{"B"}, work.Candidate{Onto: w.tip, Failure: &work.Failure{Summary: "conflict", Race: true}}})
	w.bring("finished", work.StepRelease)
	w.finish("finished", w.perform(w.steps["finished"], false))
	w.require(w.state.Leader == "B" && len(w.steps) == 1, "B does not lead")
	return w
}

func TestFinishedWorkWaitsForOneRepairAtMost(t *testing.T) {
	w := behindLeader(t)

	w.giveUp(work.Errored)
	w.rest()
	w.require(len(w.steps) == 1 && w.steps["finished"].Kind == work.StepTest, "the steps are %v", w.steps)
	w.bring("finished", work.StepLand)
	w.runOut()
	w.require(w.state.Result() == Complete, "the run ended with work left")
}

func TestACheckThatAPersonAsksForLandsNothingAheadOfTheLeader(t *testing.T) {
	w := behindLeader(t)

	w.ask(Verify{On{"finished"}})
	w.bring("finished", work.StepTest)
	for w.steps["finished"].Kind != "" {
		w.finish("finished", w.perform(w.steps["finished"], false))
	}

	finished := w.state.Tasks["finished"]
	w.require(finished.Mark == work.Open && !w.state.Owed(finished), "it is %s, or still owed", finished.Mark)
	w.runOut()
	w.require(w.state.Result() == Complete, "the run ended with work left")
}

func TestNobodyWaitsForASentTurnWhileWhatItNeedsIsOpenAgain(t *testing.T) {
	w := newWorld(t, 0)
	w.calm, w.rules = true, Rules{MaxParallelTurns: 3, MaxParallelChecks: 3, MaxAttempts: 3}
	w.plan = []work.Spec{{ID: "A", Mark: work.Done}, {ID: "B", Mark: work.Open, Needs: []string{"A"}}}
	w.plan[1].Gate = work.ManualGate
	w.start()
	w.ask(Send{On{"B"}, "go"})
	b := w.state.Tasks["B"]
	w.require(w.state.Owed(b), "the turn is not owed")

	w.plan[0].Mark = work.Open
	w.look()

	w.require(!w.state.Owed(b) && b.Writing().Sent, "it is owed: %v, and kept: %v", w.state.Owed(b), b.Writing().Sent)
}
