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
