package schedule

import (
	"slices"
	"testing"
	"time"

	"ralph/internal/core"
	"ralph/internal/core/pause"
	"ralph/internal/work"
)

func TestWhoTakesATurn(t *testing.T) {
	ladder := []work.Author{{Agent: "main", Model: "big"}, {Agent: "strong"}}
	for name, c := range map[string]struct {
		own, paused, want string
		failed            int
	}{
		"the run's agent":                {want: "main:run"},
		"with the task's model":          {own: ":own", want: "main:own"},
		"the task's agent":               {own: "other", want: "other"},
		"a stand-in":                     {own: ":own", paused: "main", want: "spare"},
		"the run's agent, as a stand-in": {own: "other:own", paused: "other", want: "main:run"},
		"the second attempt":             {failed: 1, want: "main:big"},
		"past the end of the list":       {failed: 7, want: "strong"},
		"a task that starts on the list": {own: ":big", failed: 1, want: "strong"},
		"or at its end":                  {own: "strong", failed: 1, want: "strong"},
	} {
		s, own := core.New(), work.ParseAuthor(c.own)
		s.Run.Rules = core.Rules{Agent: "main", Model: "run", Fallback: []string{"main", "spare"}, Escalate: ladder}
		s.Pauses = pause.ByAgent{c.paused: {Until: time.Unix(1, 0)}}
		task := &work.Task{Spec: work.Spec{Agent: own.Agent, Model: own.Model}, Progress: work.Progress{Attempts: c.failed}}
		if got := (core.Task{Task: task, State: s}).NextAuthor().String(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestNothingLandsPastAFailureThatIsAboutToCount(t *testing.T) {
	a, b := core.On{Task: "a"}, core.On{Task: "b"}
	merged := func(on core.On, onto string) core.Event {
		return core.Merged{On: on, Candidate: work.Candidate{Onto: onto, Commit: onto + on.Task, Tree: onto + on.Task}}
	}
	specs := checkpoints(false, "a", "b")
	specs[0].Mark, specs[1].Mark = work.Open, work.Open
	s := core.New()
	s.Apply(core.RunStarted{ID: "run", Rules: core.Rules{MaxParallelTurns: 2, MaxParallelChecks: 2, MaxAttempts: 1}})
	s.Apply(core.Planned{Specs: specs, Order: []string{"a", "b"}})
	s.Tasks["a"].Attempts = 1
	expect(t, s, "a merge T", core.Moved{Tip: "T"})
	expect(t, s, "a check, b merge Ta", merged(a, "T"))
	failed := core.VerdictGiven{On: a, Step: work.StepTest, Verdict: work.SendBackIf(&work.Failure{})}
	soFar := failed
	soFar.Early = true

	expect(t, s, "b merge T", soFar, merged(b, "Ta"))
	expect(t, s, "b check", merged(b, "T"))
	expect(t, s, "", core.VerdictGiven{On: b, Step: work.StepTest, Verdict: work.SendBackIf(nil)})
	expect(t, s, "a, b land", failed)
}

func TestTriesRankByEvidenceThenDoubtsThenReviewThenSize(t *testing.T) {
	passed := func(evidence work.Evidence, doubts int, reviewed bool, size int) *work.Task {
		try := &work.Task{Progress: work.Progress{Phase: work.Judging{Approval: work.Due}, Work: &work.Work{Commit: "c"}}}
		try.Verdicts = work.Verdicts{
			Size: size, Proof: &work.Proof{On: "c", Evidence: evidence, Lesser: make([]string, doubts)},
		}
		if reviewed {
			try.Verdicts.Read.On = "c"
		}
		return try
	}
	guarded := passed(work.Proven, 0, true, 1)
	guarded.Verdicts.Shown = []string{"a test is removed"}
	best := []*work.Task{
		passed(work.Proven, 0, false, 90), passed(work.Proven, 1, true, 70), passed(work.Proven, 1, true, 80),
		passed(work.Proven, 1, false, 5), passed(work.Unproven, 0, true, 4), passed(work.NotCode, 0, true, 3),
		passed(work.ChangedExpectations, 0, true, 2), guarded,
		{Progress: work.Progress{Phase: work.Held{}}},
		{Progress: work.Progress{Phase: work.Failed{}, Work: &work.Work{}}}, {Progress: work.Progress{Phase: work.Failed{}}},
	}
	for i := range best[1:] {
		if a, b := demerits(best[i]), demerits(best[i+1]); slices.Compare(a, b) >= 0 {
			t.Errorf("try %d, with %v, does not beat the next, with %v", i, a, b)
		}
	}
}

func TestTheReserveLastsUntilEveryFullWindowResets(t *testing.T) {
	now := time.Unix(1e9, 0)
	used := func(percent float64, hours int) work.Window {
		return work.Window{Used: percent, ResetAt: now.Add(time.Duration(hours) * time.Hour)}
	}
	for name, c := range map[string]struct {
		reserve     int
		short, long work.Window
		hours       int
	}{
		"none is set":         {0, used(100, 1), used(100, 9), 0},
		"below it":            {20, used(79.9, 1), used(10, 9), 0},
		"at it":               {20, used(80, 1), used(10, 9), 1},
		"in both":             {20, used(90, 1), used(85, 9), 9},
		"reset since":         {20, used(90, -1), work.Window{}, 0},
		"with no reset named": {20, work.Window{Used: 90}, work.Window{}, 5},
	} {
		var ended core.TurnEnded
		ended.Windows = work.Windows{FiveHour: c.short, SevenDay: c.long}
		s := core.New()
		s.Run.Rules.Reserve = c.reserve
		pause, due := Reserve(s, Heard(ended), now)
		if due != (c.hours > 0) || due && pause.ResetAt.Sub(now) != time.Duration(c.hours)*time.Hour {
			t.Errorf("%s: due is %v, until %v", name, due, pause.ResetAt.Sub(now))
		}
		if due {
			s.Apply(pause)
			if _, again := Reserve(s, Heard(ended), now.Add(time.Minute)); again {
				t.Errorf("%s: the same report pauses it twice", name)
			}
		}
	}
}
