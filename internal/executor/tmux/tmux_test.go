package tmux_test

import (
	"log"
	"os"
	"testing"

	"ralph/e2e/rig"
	"ralph/internal/agent"
	"ralph/internal/executor/tmux"
	"ralph/internal/pane"
	"ralph/internal/proc"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

// TestMain stands in for the three commands of ralph that a pane runs.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "turn" {
		worktest.Main(m)
	}
	proc.Main()
	var err error
	switch arg := os.Args[3]; os.Args[2] {
	case "shell":
		err = pane.Pane{Dir: arg}.Shell()
	case "capture":
		err = pane.Capture(os.Stdin, arg)
	case "run":
		_, err = tmux.RunInPane(arg, func(string, string) {}, func(agent.Event) {})
	}
	if proc.Dismiss(); err != nil {
		log.Fatal(err)
	}
}

func TestConformance(t *testing.T) {
	rig.Need(t, "tmux")
	worktest.Executor{Config: `runner = "tmux"`, Outlives: true, New: func(p *worktest.Project) work.Executor {
		// The made-up user has a server of their own, which ends with its last pane.
		p.T.Cleanup(func() { worktest.Must(p.T, p.Env.Panes(p.Env.Scope).Of("T1").Close()) })
		return tmux.Executor{Env: p.Env, Workspaces: p.Workspaces}
	}}.Test(t)
}
