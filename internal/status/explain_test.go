package status

import (
	"testing"

	"ralph/internal/core"
	"ralph/internal/work"
)

func TestTheReasonNamesTheOtherTask(t *testing.T) {
	for want, arrange := range map[string]func(s *core.State, t2 *work.Task){
		"verifying: waits for T1, which is mending a conflict and lands first": func(s *core.State, _ *work.Task) {
			s.Leader, s.Queue = "T1", nil
		},
		"verifying: waits for T1, since a step on top of its work could not be done": func(_ *core.State, t2 *work.Task) {
			t2.BrokeOn = "one"
		},
		"ready: waits for T1, since its turn on top of that work failed": func(_ *core.State, t2 *work.Task) {
			t2.Phase, t2.Early = work.Writing{}, work.Early{On: []work.Basis{{Task: "T1"}}, Failure: &work.Failure{}}
		},
		"blocked: the agent asks: Why?\nIt began on work of T1 that was then sent back. If that was the trouble: " +
			"ralph task retry T2": func(_ *core.State, t2 *work.Task) {
			t2.Phase = work.Held{Hold: work.Hold{Cause: work.Question, Reason: "Why?"}, Then: work.Writing{}}
			t2.Early.SentBack = "T1"
		},
	} {
		s := core.New()
		s.Apply(core.RunStarted{ID: "run"})
		s.Apply(core.Planned{Order: []string{"T1", "T2"}, Specs: []work.Spec{
			{ID: "T1", Mark: work.Open, Checkpoint: true}, {ID: "T2", Mark: work.Open, Checkpoint: true},
		}})
		s.Tip, s.Queue, s.Tasks["T1"].Candidate = "tip", []string{"T1"}, &work.Candidate{Onto: "tip", Commit: "one"}
		arrange(s, s.Tasks["T2"])
		if task := OfTask(s, s.Tasks["T2"]); string(task.State)+": "+task.Reason != want {
			t.Errorf("got %s: %s\nwant %s", task.State, task.Reason, want)
		}
	}
}
