package status

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/work"
)

func TestTheTimelineAndItsEstimate(t *testing.T) {
	at := func(second int) time.Time { return time.Unix(int64(1000+second), 0) }
	line := newTimeline()
	happen := func(second int, events ...core.Event) {
		for _, e := range events {
			line.take(journal.Record{Seq: line.seq + 1, Time: at(second), Event: e})
		}
	}
	turn := func(second int, task string) {
		on := core.On{Task: task}
		happen(second, core.Opened{On: on}, core.Began{On: on, Step: work.Step{Kind: work.StepTurn, ID: "turn-" + task}})
	}
	left := func(second int, want string) {
		t.Helper()
		got := "unknown"
		if seconds := line.secondsLeft(at(second)); seconds != nil {
			got = fmt.Sprint(*seconds)
		}
		if got != want {
			t.Errorf("at %d s, %s s are left, want %s", second, got, want)
		}
	}
	plan := func(needs ...string) {
		var defs []work.Definition
		for i, need := range needs {
			spec := work.Spec{ID: fmt.Sprint("T", i+1), Mark: work.Open, Needs: strings.Fields(need)}
			defs = append(defs, work.Definition{Spec: spec})
		}
		if first := line.state.Tasks["T1"]; first != nil {
			defs[0].Spec = first.Spec
		}
		change, _ := line.state.Replan(defs)
		line.state.Apply(change)
	}

	t1 := core.On{Task: "T1"}
	happen(0, core.RunStarted{ID: "first", Rules: core.Rules{MaxParallelTurns: 2, MaxParallelChecks: 2, MaxAttempts: 3}})
	plan("", "T1", "T2")
	turn(0, "T1")
	left(30, "unknown")
	ended := core.TurnEnded{On: t1}
	ended.Outcome = work.Outcome{Ending: work.Finished, Usage: work.Usage{Input: 5, Output: 2}}
	happen(60, ended, core.Began{On: t1, Step: work.Step{Kind: work.StepTest, ID: "check-T1"}})
	happen(70, core.VerdictGiven{On: t1, Step: work.StepTest, Verdict: work.SendBackIf(nil)})
	happen(70, core.Landed{On: t1, Commit: "abc"})
	left(70, "140") // a chain of two, at 60 + 10 each
	turn(70, "T2")
	left(100, "110")
	left(125, "92")  // at least a fifth of a turn
	left(900, "246") // and of one that overruns, a fifth of its time so far
	plan("", "T1", "", "", "", "", "")
	left(100, "175") // (30 + 5 × 60) over two slots, and the last check

	happen(110, core.SetMode{Mode: core.Auto})
	happen(9000, core.RunEnded{}) // as the next command writes it for a run that was killed
	var spans []string
	for _, s := range line.spans() {
		spans = append(spans,
			fmt.Sprint(s.Run, " ", s.ID, " ", s.Start.Sub(at(0)), "–", s.End.Sub(at(0)), " ", s.Verdict, " ", s.Tokens))
	}
	want := "first turn-T1 0s–1m0s finished 7; first check-T1 1m0s–1m10s passed 0; first turn-T2 1m10s–1m50s interrupted 0"
	if got := strings.Join(spans, "; "); got != want {
		t.Errorf("spans:\n got %s\nwant %s", got, want)
	}
}

func TestABuildsRecordSumsItsSpansAndThoseByHandAfterIt(t *testing.T) {
	at := func(second int) time.Time { return time.Unix(int64(1000+second), 0) }
	happen := func(line *timeline, second int, events ...core.Event) {
		for _, e := range events {
			line.take(journal.Record{Seq: line.seq + 1, Time: at(second), Event: e})
		}
	}
	build, on := newTimeline(), core.On{Task: "T1"}
	turn := func(second int, run string, byHand bool) {
		happen(&build, second, core.RunStarted{ID: run, Rules: core.Rules{MaxAttempts: 3, Passive: byHand}})
		spec := work.Spec{ID: on.Task, Title: "Greet", Mark: work.Open}
		change, _ := build.state.Replan([]work.Definition{{Spec: spec}})
		happen(&build, second, change, core.Opened{On: on})
		happen(&build, second, core.Began{On: on, Step: work.Step{Kind: work.StepTurn, ID: run}})
	}
	ended := core.TurnEnded{On: on}
	ended.Outcome = work.Outcome{Ending: work.Finished, Usage: work.Usage{Cost: new(0.25)}}

	turn(1, "a", false)
	happen(&build, 11, ended, core.RunEnded{})
	turn(20, "b", true)
	happen(&build, 25, ended, core.Began{On: on, Step: work.Step{Kind: work.StepTest, ID: "check"}})
	happen(&build, 27, core.StepAbandoned{On: on, Error: "no room"}, core.RunEnded{})
	turn(40, "c", false)

	sum := func(s Spent) string {
		return fmt.Sprintf("%d spans, %d failed, %d going, %v s", s.Spans, s.Failed, s.Going, s.Seconds)
	}
	first, second := build.record(build.builds[0], at(47)), build.record(build.builds[1], at(47))
	for _, c := range []struct{ what, got, want string }{
		{"turns", sum(first.InTurns), "2 spans, 0 failed, 0 going, 15 s"},
		{"checks", sum(first.InChecks), "1 spans, 1 failed, 0 going, 2 s"},
		{"the task", sum(first.ByTask[on.Task]), "3 spans, 1 failed, 0 going, 17 s"},
		{"costs", fmt.Sprint(*first.ByTask[on.Task].Cost, *first.Cost, second.Cost), "0.5 0.5 <nil>"},
		{"the summary", fmt.Sprint(first.Turns, first.Counts.Total, first.Titles), "2 1 map[T1:Greet]"},
		{"the next build's turns", sum(second.InTurns), "1 spans, 0 failed, 1 going, 7 s"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %s, want %s", c.what, c.got, c.want)
		}
	}
}

func TestDoubtsThatWereCutFromAListAreCounted(t *testing.T) {
	task := TaskStatus{Evidence: new(work.Unproven), Suspect: true, Doubts: work.Bounded(make([]string, 250))}
	if got := task.DescribeEvidence(); got != "unproven, 250 doubts" {
		t.Errorf("got %q", got)
	}
}
