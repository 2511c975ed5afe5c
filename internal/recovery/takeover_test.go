package recovery_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"ralph/internal/core"
	"ralph/internal/recovery"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func TestAScopeHasOneOwnerAtATime(t *testing.T) {
	p := worktest.New(t, "", nil)
	first, err := recovery.TakeOver(t.Context(), p.Env.Project, p.Env.Scope, true)
	worktest.Must(t, err)
	_, err = recovery.TakeOver(t.Context(), p.Env.Project, p.Env.Scope, true)
	worktest.Equal(t, "it is taken", recovery.IsTaken(err), true)

	worktest.Must(t, first.Close())
	next, err := recovery.TakeOver(t.Context(), p.Env.Project, p.Env.Scope, true)
	worktest.Must(t, err)
	worktest.Must(t, next.Close())
}

func TestADeadRunsTurnEndsAtNoAttemptUnlessItOutlivesTheRun(t *testing.T) {
	wants := map[bool]string{false: `doing "" after 0 attempts`, true: `doing "turn" after 1 attempts`}
	for outlives, want := range wants {
		p := worktest.New(t, "", nil)
		dead, err := recovery.TakeOver(t.Context(), p.Env.Project, p.Env.Scope, true)
		worktest.Must(t, err)
		a, on := p.Turn(), core.On{Task: "T1"}
		a.Executor, a.Outlives = "any", outlives
		planned, _ := dead.State.Replan([]work.Definition{a.Def})
		worktest.Must(t, dead.Record(
			core.RunStarted{ID: "dead"}, planned,
			core.Opened{On: on, Workspace: *a.Task.Workspace}, core.Began{On: on, Step: a.Step},
		))
		worktest.Must(t, dead.Close())
		log := p.Env.OwnLogs().Turn(a.ID)
		worktest.Must(t, os.MkdirAll(filepath.Dir(log), 0o700))
		worktest.Must(t, os.WriteFile(log, []byte(`{"progress":{"session":"s","usage":{"input":7}}}`+"\n"), 0o600))

		next, err := recovery.TakeOver(t.Context(), p.Env.Project, p.Env.Scope, true)

		worktest.Must(t, err)
		task := next.State.Tasks["T1"]
		worktest.Equal(t, "the run is live", next.State.Live(), false)
		worktest.Equal(t, "the task", fmt.Sprintf("doing %q after %d attempts", task.Doing(), task.Attempts), want)
		if total := next.State.Usage.Plus(work.Usage{Cost: new(1.0)}); !outlives {
			worktest.Equal(t, "what it left", fmt.Sprint(task.Turn.Session, total.Input, total.Partial), "s7 true")
		}
		worktest.Must(t, next.Close())
	}
}

func TestADeadRunsReviewCounts(t *testing.T) {
	p := worktest.New(t, "", nil)
	dead, err := recovery.TakeOver(t.Context(), p.Env.Project, p.Env.Scope, true)
	worktest.Must(t, err)
	planned, _ := dead.State.Replan([]work.Definition{p.Turn().Def})
	review := core.Began{On: core.On{Task: "T1"}, Step: work.Step{Kind: work.StepRead, ID: "r", Agent: "any"}}
	worktest.Must(t, dead.Record(core.RunStarted{ID: "dead"}, planned, review))
	worktest.Must(t, dead.Close())
	log := p.Env.OwnLogs().Turn("r")
	worktest.Must(t, os.MkdirAll(filepath.Dir(log), 0o700))
	worktest.Must(t, os.WriteFile(log, []byte(`{"progress":{"usage":{"input":7}}}`+"\n"), 0o600))

	next, err := recovery.TakeOver(t.Context(), p.Env.Project, p.Env.Scope, true)

	worktest.Must(t, err)
	defer next.Close()
	worktest.Equal(t, "the reviews", next.State.Reviews, work.Usage{Input: 7, Partial: true})
}

func TestALinkForTheLogsCostsNoOtherProgramItsOwn(t *testing.T) {
	p := worktest.New(t, "", nil)
	p.Sh(`rm -r .ralph/logs; mkdir ../logs; ln -s ../../logs .ralph/logs; ` +
		`touch -t 200101010000 ../logs/app.log ../logs/run-1.log`)
	worktest.Must(t, recovery.Expire(p.Env.Project, p.Env.Scope))
	worktest.Equal(t, "what is left", p.Sh("ls ../logs"), "app.log")
}
