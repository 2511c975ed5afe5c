package engine

import (
	"context"
	"fmt"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/wake"
	"ralph/internal/work"
)

// Parts are what a run is made of. Package app chooses them.
type Parts struct {
	Source     work.Source
	Workspaces work.Workspaces
	Executors  []work.Executor
	Judges     []work.Judge
	Target     work.Target
	Dialogue   Dialogue
	Host       Host
	Observer   Observer
}

// Dialogue words a turn's prompt, and takes in what its agent has said back.
type Dialogue interface {
	Prompt(work.Action) (string, error)
	Outbox(work.Action) work.Outbox
	// Split writes the parts that a task's agent has named into the source, or returns a question for a person.
	Split(work.Task) (question string)
}

// Host is the machine that a run is on. Only the loop calls it.
type Host interface {
	// Fault returns why no result can be trusted, such as a full disk. The run then ends as a crash would.
	Fault() error
	// Presence returns who has entered or left a workspace, and the folders in which that shows.
	Presence(*core.State) (events []core.Event, watch []string)
	// Refusal returns why an intent that the state accepts cannot be carried out.
	Refusal(core.Intent) error
	// Recorded is called whenever the journal has caught up with the state.
	Recorded(*core.State)
}

// Observer is told what happens in a run. It must not keep the state.
type Observer interface {
	Event(*core.State, core.Event)
	Notice(string)
	// Waiting is called when the run comes to rest, until a person acts.
	Waiting(*core.State)
}

// Engine runs one scope, whose journal it owns.
type Engine struct {
	Parts
	// Wait keeps the run alive while only a person can move it on.
	Wait bool
	// Stay, if set, is asked when the run would end. If it says yes, a Wake must follow.
	Stay func() bool
	// Deadline, if set, is when the run stops, for TimeUp's reason.
	Deadline time.Time
	TimeUp   string
	// Saving bounds the steps that are never cancelled.
	Saving context.Context

	owner     *journal.Owner
	state     *core.State
	unsaved   []core.Event // applied, and not yet in the journal
	sinceSnap int

	defs      map[string]*work.Definition
	lastFault string                    // of the source
	held      map[string]work.Candidate // what each task that the target holds up would have landed
	written   map[string]bool           // the turns whose parts this run has given to the source
	watcher   *wake.Watcher
	intents   intents

	inFlight map[string]context.CancelFunc
	reports  chan report
	fault    error
}

// New returns the engine of a scope that stands as state says. Close it afterwards.
func New(parts Parts, owner *journal.Owner, state *core.State) *Engine {
	return &Engine{
		Parts: parts, Saving: context.Background(), owner: owner, state: state,
		held: map[string]work.Candidate{}, written: map[string]bool{},
		watcher: wake.NewWatcher(), intents: intents{waiting: true},
		inFlight: map[string]context.CancelFunc{}, reports: make(chan report),
	}
}

// Close stops watching for changes.
func (e *Engine) Close() { e.watcher.Close() }

// Wake has the loop look again. Any goroutine may call it.
func (e *Engine) Wake() { e.watcher.Wake() }

// Record applies an event. Flush stores it.
func (e *Engine) Record(event core.Event) {
	t, before := e.state.Tasks[core.TaskOf(event)], (*work.Failure)(nil)
	if t != nil {
		before = t.Failure
	}
	e.state.Apply(event)
	e.unsaved = append(e.unsaved, event)
	if _, old := event.(core.Received); !old && t != nil && t.Failure != nil && t.Failure != before {
		event = core.FailureNoted{On: core.On{Task: t.ID}, Failure: *t.Failure}
		e.unsaved = append(e.unsaved, event)
	}
	e.Observer.Event(e.state, event)
}

// These bound how many events a reader of the journal must fold. A snapshot
// grows with the plan, so a large one has them further apart.
const snapshotEvery, eventsPerTask = 2000, 4

// Flush writes to the journal all that has been recorded.
func (e *Engine) Flush() error {
	err := e.owner.Append(e.unsaved...)
	e.sinceSnap += len(e.unsaved)
	e.unsaved = e.unsaved[:0]
	if err == nil && (e.sinceSnap >= max(snapshotEvery, eventsPerTask*len(e.state.Tasks)) || e.state.Run.Ended) {
		e.sinceSnap, err = 0, e.owner.Snapshot(e.state)
	}
	if err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return nil
}
