package worktest

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"syscall"
	"testing"

	"ralph/internal/work"
)

// Executor describes a work.Executor that runs the project's Script.
type Executor struct {
	Config string
	Agent  string // whose turns it takes, if not the scripted agent's
	New    func(*Project) work.Executor
	// Outlives is what it should say of itself.
	Outlives bool
}

// Test holds the executor to the contract.
func (c Executor) Test(t *testing.T) {
	clauses := executorContract
	if c.Outlives {
		clauses = slices.Concat(clauses, outlivingContract)
	}
	runClauses(t, clauses, func(t *testing.T) executorUnderTest {
		p := New(t, c.Config, nil)
		p.Env.Agent = cmp.Or(c.Agent, Agent)
		x := c.New(p)
		a := p.Turn()
		a.Agent, a.Executor, a.Outlives = p.Env.Agent, x.Name(), x.Outlives()
		return executorUnderTest{x, p, c, a}
	})
}

type executorUnderTest struct {
	work.Executor
	p         *Project
	described Executor
	turn      work.Action
}

// start runs the turn in the background. It is over by the end of the test.
func (s executorUnderTest) start(ctx context.Context) (wait func() work.TurnResult) {
	result := make(chan work.TurnResult, 1)
	go func() { result <- s.Run(ctx, s.turn) }()
	wait = sync.OnceValue(func() work.TurnResult { return <-result })
	s.p.T.Cleanup(func() { wait() })
	return wait
}

func (s executorUnderTest) read(name string) string {
	return s.p.Read(s.turn.Task.Workspace.Path + "/" + name)
}

var executorContract = []clause[executorUnderTest]{
	{"a run can choose it, and a later run find it again", func(t *testing.T, s executorUnderTest) {
		Equal(t, "it takes its agent", s.Takes(s.turn.Agent), true)
		Must(t, s.Ready(s.turn.Agent))
		Equal(t, "it has a name", s.Name() != "", true)
		Equal(t, "its name in another run", s.described.New(s.p).Name(), s.Name())
		Equal(t, "it outlives a run", s.Outlives(), s.described.Outlives)
	}},
	{"a turn gets the prompt, and works in the task's workspace", func(t *testing.T, s executorUnderTest) {
		checkout := s.p.Checkout()
		s.p.Script("cat >prompt; echo Written.")
		result := s.Run(t.Context(), s.turn)
		Equal(t, "the ending", string(result.Ending)+result.Error, string(work.Finished))
		Contains(t, "the last words", result.Text, "Written.")
		Contains(t, "the prompt", s.read("prompt"), s.turn.Prompt)
		Equal(t, "the checkout", s.p.Checkout(), checkout)
	}},
	{"a turn that fails says why, and leaves its work", func(t *testing.T, s executorUnderTest) {
		s.p.Script("echo half >half; exit 7")
		result := s.Run(t.Context(), s.turn)
		Equal(t, "the ending", result.Ending, work.Errored)
		Contains(t, "the error", result.Error, "7")
		Equal(t, "the work", s.read("half"), "half\n")
	}},
	{"it reports that a turn is under way", func(t *testing.T, s executorUnderTest) {
		ctx, started := context.WithTimeout(t.Context(), Patience)
		defer started()
		s.turn.Updates = func(u work.Update) {
			if u == (work.Started{}) {
				started()
			}
		}
		s.p.Script(Hold)
		wait := s.start(t.Context())
		<-ctx.Done()
		Equal(t, "what ended the wait", ctx.Err(), context.Canceled)
		s.p.Release()
		Equal(t, "the ending", wait().Ending, work.Finished)
	}},
	{"a turn that is cancelled leaves its work, and no process", func(t *testing.T, s executorUnderTest) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		s.p.Script("echo half >half; " + Hold)
		wait := s.start(ctx)
		agent := s.p.Held()
		cancel()
		Equal(t, "the ending", wait().Ending, work.Interrupted)
		Equal(t, "the work", s.read("half"), "half\n")
		Equal(t, "a look for the agent", syscall.Kill(agent, 0), error(syscall.ESRCH))
	}},
	{"a turn's workspace can be collected once it is over", func(t *testing.T, s executorUnderTest) {
		s.p.Script("echo one >one")
		s.Run(t.Context(), s.turn)
		snapshot, err := s.p.Workspaces.Collect(t.Context(), s.turn.Task)
		Must(t, err)
		Equal(t, "the work", s.p.Sh("git diff --name-only main "+snapshot.Tree), "one")
	}},
}

var outlivingContract = []clause[executorUnderTest]{
	{"a later run gets a turn's outcome, and does not repeat it", func(t *testing.T, s executorUnderTest) {
		s.p.Script(`echo turn >>"$SIDE/notes"; echo Written.`)
		first := s.Run(t.Context(), s.turn)
		s.turn.Resumed, s.turn.Prompt = true, ""
		Equal(t, "the outcome", s.described.New(s.p).Run(t.Context(), s.turn).Outcome, first.Outcome)
		Equal(t, "turns", s.p.Notes(), "turn")
	}},
	{"a turn that was stored and never begun counts as interrupted", func(t *testing.T, s executorUnderTest) {
		s.p.Script(`echo turn >>"$SIDE/notes"`)
		s.turn.Resumed, s.turn.Prompt = true, ""
		Equal(t, "the ending", s.Run(t.Context(), s.turn).Ending, work.Interrupted)
		Equal(t, "turns", s.p.Notes(), "")
	}},
}
