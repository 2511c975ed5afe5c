package engine_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"ralph/internal/core"
	"ralph/internal/engine"
	"ralph/internal/journal"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

const scope = "plan:test"

// world is every part of a run, in memory, beside a real journal. A commit is
// the names of the turns whose work it holds, such as "base+T1.1+T2.2".
type world struct {
	t       *testing.T
	journal *journal.Journal
	tasks   []string // each needs the one before
	rules   core.Rules
	judges  []work.Judge
	outlive bool

	abort    context.CancelFunc
	stop     chan struct{}
	stopping chan struct{} // receives once the run has taken a stop in
	// during, if set, is called in each step. Its error is the step's.
	during func(context.Context, work.Action) error
	// waiting, if set, keeps the run alive for a person, and is that person.
	waiting func()
	outbox  work.Outbox // of the next turn
	split   func() (question string)

	mu         sync.Mutex
	steps      []string
	turns      []work.Action
	tip        string
	written    map[string]string // by task
	fault      error
	obstructed bool
	people     sync.WaitGroup
}

func newWorld(t *testing.T, tasks ...string) *world {
	j, err := journal.Open(t.TempDir())
	worktest.Must(t, err)
	t.Cleanup(func() { worktest.Must(t, j.Close()) })
	return &world{
		t: t, journal: j, tasks: tasks, tip: "base", written: map[string]string{},
		rules: core.Rules{MaxParallelTurns: 2, MaxParallelChecks: 2, MaxAttempts: 3, Agent: "author"},
	}
}

// run is one run from start to end, as package app makes it.
func (w *world) run() error {
	owner, err := w.journal.Own(scope, true)
	worktest.Must(w.t, err)
	defer w.people.Wait()
	defer owner.Close()
	parts := engine.Parts{
		Source: w, Workspaces: w, Executors: []work.Executor{w},
		Judges: w.judges, Target: w, Dialogue: w, Host: w, Observer: w,
	}
	e := engine.New(parts, owner, w.stored())
	defer e.Close()

	ctx, abort := context.WithTimeout(w.t.Context(), worktest.Patience)
	defer abort()
	w.abort, w.stop, w.steps, w.fault, e.Wait = abort, make(chan struct{}), nil, nil, w.waiting != nil
	w.stopping = make(chan struct{}, 2)
	e.Record(core.RunStarted{ID: rand.Text(), Rules: w.rules})
	if err := e.Run(ctx, w.stop); err != nil {
		return err
	}
	e.Record(core.RunEnded{})
	return e.Flush()
}

// finish runs to the end, and returns the steps.
func (w *world) finish() string {
	w.t.Helper()
	worktest.Must(w.t, w.run())
	return strings.Join(w.steps, " ")
}

// stored returns the state as the journal has it.
func (w *world) stored() *core.State {
	state, _, err := w.journal.Load(scope)
	worktest.Equal(w.t, "the journal's error", err, nil)
	return state
}

func (w *world) task() *work.Task { return w.stored().Tasks["T1"] }

func (w *world) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

// step notes a step. In every test, the journal must have it already.
func (w *world) step(ctx context.Context, a work.Action) error {
	if stored := w.stored().Tasks[a.Task.ID]; stored == nil || stored.Doing() != a.Kind || stored.Step.ID != a.ID {
		w.t.Errorf("%s of %s began before the journal had it", a.Kind, a.Task.ID)
	}
	name := string(a.Kind)
	if a.Resumed {
		name = "resumed-" + name
	}
	w.locked(func() { w.steps = append(w.steps, name) })
	if w.during == nil {
		return nil
	}
	return w.during(ctx, a)
}

// once has something happen in the first step of a kind.
func (w *world) once(kind work.StepKind, do func(context.Context) error) {
	var done atomic.Bool
	w.during = func(ctx context.Context, a work.Action) error {
		if a.Kind != kind || done.Swap(true) {
			return nil
		}
		return do(ctx)
	}
}

// The source.

func (w *world) Kind() string      { return "plan" }
func (w *world) Watched() []string { return nil }

func (w *world) Tasks(work.History) (defs []work.Definition, changed bool, err error) {
	for i, id := range w.tasks {
		defs = append(defs, work.Definition{Spec: work.Spec{ID: id, Title: id, Needs: w.tasks[max(0, i-1):i]}})
	}
	return defs, false, nil
}

// The workspaces.

func (w *world) Open(ctx context.Context, a work.Action) (work.Workspace, error) {
	tree := cmp.Or(a.Task.Work, &work.Work{Commit: a.Onto}).Commit
	return work.Workspace{Path: a.Task.ID, Base: a.Onto, Tree: tree}, w.step(ctx, a)
}

func (w *world) Collect(ctx context.Context, t work.Task) (s work.Snapshot, err error) {
	w.locked(func() { s.Tree = cmp.Or(w.written[t.ID], t.Workspace.Tree) })
	if s.Tree != t.Workspace.Base {
		s.Work, s.Ref = &work.Work{Base: t.Workspace.Base, Commit: s.Tree}, "refs/ralph/"+s.Tree
	}
	return s, w.step(ctx, work.Action{Step: *t.Step, Task: t})
}

func (w *world) Release(ctx context.Context, t work.Task) error {
	w.locked(func() { delete(w.written, t.ID) })
	return w.step(ctx, work.Action{Step: *t.Step, Task: t})
}

// The executor, and the dialogue.

func (w *world) Name() string       { return "fake" }
func (w *world) Takes(string) bool  { return true }
func (w *world) Ready(string) error { return nil }
func (w *world) Outlives() bool     { return w.outlive }

func (w *world) Run(ctx context.Context, a work.Action) work.TurnResult {
	w.locked(func() {
		if !a.Resumed {
			w.turns = append(w.turns, a)
			w.written[a.Task.ID] = fmt.Sprint(a.Task.ID, ".", len(w.turns))
		}
	})
	outcome := work.Outcome{Ending: work.Finished}
	if err := w.step(ctx, a); ctx.Err() != nil {
		outcome.Ending = work.Interrupted
	} else if err != nil {
		outcome = work.CannotStart(err)
	}
	return work.TurnResult{Outcome: outcome}
}

func (w *world) Prompt(a work.Action) (string, error) { return "Do " + a.Def.Title, nil }

func (w *world) Outbox(work.Action) (box work.Outbox) {
	w.locked(func() { box, w.outbox = w.outbox, box })
	return box
}

func (w *world) Split(work.Task) (question string) { return w.split() }

// The target.

func (w *world) Tip() (tip string, _ error) {
	w.locked(func() { tip = w.tip })
	return tip, nil
}

func (w *world) Candidate(a work.Action) (work.Candidate, error) {
	commit := a.Onto + "+" + a.Task.Work.Commit
	return work.Candidate{Onto: a.Onto, Commit: commit, Tree: commit, Files: commit}, w.step(context.Background(), a)
}

func (w *world) Deliver(ctx context.Context, a work.Action) error {
	if err := cmp.Or(w.step(ctx, a), ctx.Err()); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if c := a.Task.Candidate; w.tip != c.Onto && w.tip != c.Commit {
		return work.ErrMoved
	}
	w.tip = a.Task.Candidate.Commit
	return nil
}

func (w *world) Obstructed(work.Candidate) (obstructed bool) {
	w.locked(func() { obstructed = w.obstructed })
	return obstructed
}

// The host, and the observer.

func (w *world) Fault() (err error) {
	w.locked(func() { err = w.fault })
	return err
}

func (w *world) Presence(*core.State) ([]core.Event, []string) { return nil, nil }
func (w *world) Refusal(core.Intent) error                     { return nil }
func (w *world) Recorded(*core.State)                          {}
func (w *world) Notice(string)                                 {}

func (w *world) Event(_ *core.State, e core.Event) {
	if _, stops := e.(core.Stopping); stops {
		w.stopping <- struct{}{}
	}
}

func (w *world) Waiting(*core.State) {
	if person := w.waiting; person != nil {
		w.waiting = nil
		w.people.Go(person)
	}
}

// judge gives its verdicts in order, and then the last for ever.
type judge struct {
	w        *world
	step     work.StepKind
	verdicts []work.Verdict
	saw      []string // the work
}

func (w *world) addJudge(step work.StepKind, verdicts ...work.Verdict) *judge {
	j := &judge{w: w, step: step, verdicts: verdicts}
	w.judges, w.rules.Amends = append(w.judges, j), w.rules.Amends || step == work.StepAmend
	if step == work.StepRead {
		w.rules.Reader = "reviewer"
	}
	return j
}

func (j *judge) Step() work.StepKind { return j.step }

func (j *judge) Judge(ctx context.Context, a work.Action) (v work.Verdict, err error) {
	if j.step != work.StepMerge { // the target has noted that one
		err = j.w.step(ctx, a)
	}
	j.w.locked(func() {
		j.saw = append(j.saw, a.Task.Work.Commit)
		v = j.verdicts[min(len(j.saw), len(j.verdicts))-1]
	})
	return v, err
}
