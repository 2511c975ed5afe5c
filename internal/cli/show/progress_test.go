package show

import (
	"strings"
	"testing"

	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/work"
)

func TestAnEarlyStartNamesAllTheUnlandedWorkInItsWorkspace(t *testing.T) {
	var out strings.Builder
	task := &work.Task{Spec: work.Spec{ID: "T3"}}
	task.Turn, task.Early.On = &work.Turn{}, []work.Basis{{Task: "T2"}, {Task: "T1"}}

	NewProgress(render.Into(&out), false).stepBegan(core.New(), task, core.Began{Step: work.Step{Kind: work.StepTurn}})

	if want := "still being checked: T1, T2\n"; !strings.HasSuffix(out.String(), want) {
		t.Errorf("got %q, want it to end with %q", out.String(), want)
	}
}
