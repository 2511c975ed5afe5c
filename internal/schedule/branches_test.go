package schedule

import (
	"strings"
	"testing"

	"ralph/internal/core"
	"ralph/internal/work"
)

// onBranches is a run in which each task has a branch of its own name.
func onBranches(rules core.Rules, specs ...work.Spec) *core.State {
	s, planned := core.New(), core.Planned{Specs: specs}
	for i, spec := range specs {
		specs[i].Mark, specs[i].Branch, planned.Order = work.Open, spec.ID, append(planned.Order, spec.ID)
	}
	s.Apply(core.RunStarted{ID: "run", Rules: rules})
	s.Apply(planned)
	return s
}

// expect applies events, and then all the decisions that follow from them.
func expect(t *testing.T, s *core.State, want string, events ...core.Event) {
	t.Helper()
	for _, e := range events {
		s.Apply(e)
	}
	var got []string
	for e := Next(s); e != nil; e = Next(s) {
		s.Apply(e)
		began, _ := e.(core.Began)
		got = append(got, strings.TrimSpace(core.TaskOf(e)+" "+string(began.Kind)+" "+began.Onto))
	}
	if got := strings.Join(got, ", "); got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestABranchIsAskedForOnlyWhenItsTaskCouldStart(t *testing.T) {
	a, b := core.On{Task: "a"}, core.On{Task: "b"}
	specs := func() []work.Spec {
		return []work.Spec{{ID: "blocked", Waits: "needs #1"}, {ID: "a"}, {ID: "b"}, {ID: "c"}}
	}
	expect(t, onBranches(core.Rules{MaxParallelTurns: 3, MaxParallelChecks: 1, MaxTurns: 1}, specs()...), "a branch")

	s := onBranches(core.Rules{MaxParallelTurns: 2, MaxParallelChecks: 1}, specs()...)
	expect(t, s, "", core.SetMode{Mode: core.Interactive})
	expect(t, s, "a branch, b branch", core.SetMode{Mode: core.Auto})
	expect(t, s, "a open A", core.Branched{On: a}, core.Moved{Branch: "a", Tip: "A"})
	expect(t, s, "c branch", core.Branched{On: b},
		core.Planned{Specs: []work.Spec{{ID: "b", Branch: "b", Mark: work.Skipped}}})
	expect(t, s, "", core.Stopping{Cause: core.Requested})
	if got := strings.Join(Unwanted(s), " "); got != "c" {
		t.Errorf("a stop cancels %q, want the branch of c", got)
	}
}

func TestEachBranchHasALandingQueueOfItsOwn(t *testing.T) {
	a, b := core.On{Task: "a"}, core.On{Task: "b"}
	merged := func(on core.On, onto string) core.Event {
		return core.Merged{On: on, Candidate: work.Candidate{Onto: onto, Commit: onto + "2", Tree: onto}}
	}
	s := onBranches(core.Rules{MaxParallelTurns: 2, MaxParallelChecks: 2, MaxAttempts: 1},
		work.Spec{ID: "a", Checkpoint: true, MayNotChange: true, Ahead: true},
		work.Spec{ID: "b", Checkpoint: true, MayNotChange: true})
	expect(t, s, "")
	expect(t, s, "a merge A", core.Moved{Branch: "a", Tip: "A"}, core.Moved{Branch: "b", Tip: "B"})
	expect(t, s, "a check, b merge B", merged(a, "A"))
	expect(t, s, "b check", merged(b, "B"))
	expect(t, s, "b land", core.VerdictGiven{On: b, Step: work.StepTest, Verdict: work.SendBackIf(nil)})
	expect(t, s, "", core.Landed{On: b, Commit: "B2"})
	if unwanted := Unwanted(s); unwanted != nil || s.Task("a").Tip() != "A" || s.Task("b").Tip() != "B2" {
		t.Fatalf("after b has landed, %v are cancelled and the tips are %v", unwanted, s.Tips)
	}

	s.Tasks["a"].Attempts = 1
	expect(t, s, "a",
		core.VerdictGiven{On: a, Step: work.StepTest, Verdict: work.SendBackIf(&work.Failure{Preexisting: true})})
	if !s.Tasks["a"].Failed() || s.Run.Stop != nil {
		t.Errorf("a branch that fails by its own commits gives %v, and the stop %v", s.Tasks["a"].Phase, s.Run.Stop)
	}
}

// failOnTip takes a task that needs no turn through its checks, which fail its last attempt.
func failOnTip(t *testing.T, s *core.State, id, tip string, f work.Failure) {
	t.Helper()
	on := core.On{Task: id}
	s.Tasks[id].Attempts = 1
	expect(t, s, id+" merge "+tip, core.Moved{Branch: id, Tip: tip})
	expect(t, s, id+" check", core.Merged{On: on, Candidate: work.Candidate{Onto: tip, Commit: tip + "2", Tree: tip}})
	expect(t, s, id, core.VerdictGiven{On: on, Step: work.StepTest, Verdict: work.SendBackIf(&f)})
}

func checkpoints(ahead bool, ids ...string) (specs []work.Spec) {
	for _, id := range ids {
		specs = append(specs, work.Spec{ID: id, Checkpoint: true, MayNotChange: true, Ahead: ahead})
	}
	return specs
}

func TestTroubleOnPullRequestsStopsNoOtherBranch(t *testing.T) {
	rules := core.Rules{MaxParallelTurns: 1, MaxParallelChecks: 1, MaxAttempts: 1}
	s := onBranches(rules, checkpoints(true, "a", "b", "c")...)
	for _, id := range s.Order {
		failOnTip(t, s, id, "A", work.Failure{Summary: "alike"})
	}
	if s.Run.Stop != nil {
		t.Errorf("three that fail alike give the stop %v", s.Run.Stop)
	}

	s = onBranches(rules, work.Spec{ID: "a", Ahead: true}, work.Spec{ID: "b"}, work.Spec{ID: "c"})
	expect(t, s, "a open A", core.Moved{Branch: "a", Tip: "A"}, core.Moved{Branch: "b", Tip: "B"})
	expect(t, s, "b open B", core.StepAbandoned{On: core.On{Task: "a"}, Error: "setup failed"})
	expect(t, s, "", core.StepAbandoned{On: core.On{Task: "b"}, Error: "setup failed"}) // which is on the base
}

func TestARunThatFollowsIsSetBackWhereAnotherWouldStop(t *testing.T) {
	a := core.On{Task: "a"}
	rules := core.Rules{MaxParallelTurns: 1, MaxParallelChecks: 1, MaxAttempts: 1, Follows: true}
	for name, end := range map[string]core.Event{
		"a moved base":    core.Moved{Branch: "a", Tip: "mended"},
		"a retry":         core.Retry{On: a},
		"a closed issue":  core.Planned{Specs: []work.Spec{{ID: "a", Branch: "a", Mark: work.Skipped}}},
		"another landing": core.Landed{On: core.On{Task: "d"}, Commit: "D"},
		"the run's end":   core.RunEnded{},
	} {
		for reason, failing := range map[string][]string{"already failed": {"a"}, "failed alike": {"c", "b", "a"}} {
			s := onBranches(rules, checkpoints(false, "a", "b", "c", "d")...)
			for _, id := range failing {
				failOnTip(t, s, id, "A", work.Failure{Summary: "no good", Preexisting: len(failing) == 1})
			}
			if got := s.History().Setback; s.Run.Stop != nil || !strings.Contains(got, reason) {
				t.Fatalf("%s: the setback is %q, and the stop %v", reason, got, s.Run.Stop)
			}
			s.Apply(end)
			if got := s.History().Setback; got != "" {
				t.Errorf("after %s, the setback is %q", name, got)
			}
		}
	}
}

func TestATaskThatLostARaceWaitsForNoLeaderOnAnotherBranch(t *testing.T) {
	s := onBranches(core.Rules{MaxParallelTurns: 2, MaxParallelChecks: 1}, work.Spec{ID: "a"}, work.Spec{ID: "b"})
	for _, task := range s.Tasks {
		task.Races, task.Turn = 1, &work.Turn{}
	}
	expect(t, s, "a open A, b open B", core.Moved{Branch: "a", Tip: "A"}, core.Moved{Branch: "b", Tip: "B"})
}
