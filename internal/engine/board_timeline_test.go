package engine

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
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
		happen(second, core.Opened{On: on}, core.Began{On: on, Step: core.StepTurn, ID: "turn-" + task})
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
		var specs []core.Spec
		for i, need := range needs {
			specs = append(specs, core.Spec{ID: fmt.Sprint("T", i+1), Mark: core.Open, Needs: strings.Fields(need)})
		}
		if it := line.state.Items["T1"]; it != nil {
			specs[0] = it.Spec
		}
		change, _ := line.state.Replan(specs)
		line.state.Apply(change)
	}

	t1 := core.On{Task: "T1"}
	happen(0, core.RunStarted{ID: "first", Rules: core.Rules{MaxParallelTurns: 2, MaxParallelChecks: 2, MaxAttempts: 3}})
	plan("", "T1", "T2")
	turn(0, "T1")
	left(30, "unknown")
	happen(60, core.TurnEnded{On: t1, Outcome: core.Outcome{Ending: core.Finished, Usage: core.Usage{Input: 5, Output: 2}}}, core.Began{On: t1, Step: core.StepCheck, ID: "check-T1"})
	happen(70, core.Checked{On: t1}, core.Landed{On: t1, Commit: "abc"})
	left(70, "140") // a chain of two, at 60 + 10 each
	turn(70, "T2")
	left(100, "110")
	left(900, "92") // a fifth of a turn that overruns
	plan("", "T1", "", "", "", "", "")
	left(100, "175") // (30 + 5 × 60) over two slots, and the last check

	happen(110, core.SetMode{Mode: core.Auto})
	happen(9000, core.RunEnded{}) // as the next command writes it for a run that was killed
	var spans []string
	for _, s := range line.spans() {
		spans = append(spans, fmt.Sprint(s.Run, " ", s.ID, " ", s.Start.Sub(at(0)), "–", s.End.Sub(at(0)), " ", s.Verdict, " ", s.Tokens))
	}
	want := "first turn-T1 0s–1m0s finished 7; first check-T1 1m0s–1m10s passed 0; first turn-T2 1m10s–1m50s interrupted 0"
	if got := strings.Join(spans, "; "); got != want {
		t.Errorf("spans:\n got %s\nwant %s", got, want)
	}
}
