package process_test

import (
	"testing"

	"ralph/internal/executor/process"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func newExecutor(p *worktest.Project) work.Executor {
	return process.Executor{Env: p.Env, Workspaces: p.Workspaces}
}

func TestConformance(t *testing.T) { worktest.Executor{New: newExecutor}.Test(t) }

func TestAnUnknownAgentIsNotReadyAndItsTurnNeverBegins(t *testing.T) {
	p := worktest.New(t, "", nil)
	a := p.Turn()
	a.Agent = "nobody"
	worktest.Fails(t, newExecutor(p).Ready(a.Agent), "nobody")
	worktest.Equal(t, "the ending", newExecutor(p).Run(t.Context(), a).Ending, work.Unstartable)
}
