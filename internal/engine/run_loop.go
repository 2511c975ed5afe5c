package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/wake"
)

// snapshotEvery bounds how many events a reader of the journal must fold.
const snapshotEvery = 2000

// loop is the part of a Run that only its own goroutine touches.
type loop struct {
	unsaved    []core.Event // applied, and not yet in the journal
	sinceSnap  int
	results    chan result
	inFlight   map[string]context.CancelFunc
	held       map[string]core.Candidate // what each item held by the checkout would have landed
	landed     []string
	lastLetter int64
	rung       bool // letters may be waiting
	lastFault  string
	watcher    *wake.Watcher
	// starting counts the turns that were decided on and are not yet under way.
	// A switch to interactive mode is confirmed only when there are none.
	starting    *atomic.Int32
	unconfirmed []int64
	timeUp      bool // the run's deadline has been recorded
	decided     bool // the last pass made a decision
	occupied    bool // a person is in some workspace
}

func newLoop() loop {
	return loop{
		results: make(chan result), inFlight: map[string]context.CancelFunc{}, held: map[string]core.Candidate{},
		watcher: wake.NewWatcher(), starting: &atomic.Int32{}, rung: true,
	}
}

// leavingCheck is how often a run looks whether a person has left, which
// nothing reports.
const leavingCheck = 200 * time.Millisecond

// result is a step's report. All but the last are progress.
type result struct {
	event core.Event
	last  bool
}

// turnUntilDone is the engine's one loop: look, decide, record, act, wait.
func (r *Run) turnUntilDone(ctx context.Context, stop <-chan struct{}) error {
	r.watcher.Watch(append(r.source.watched(), r.owner.WakeFile())...)

	abort, stirred, resting := ctx.Done(), false, false
	for {
		r.keepTime()
		if err := r.advance(stirred); err != nil {
			return errors.Join(err, r.abandon())
		}
		idle := len(r.inFlight) == 0
		if idle && r.decided { // a verdict may give the source more work
			continue
		}
		_, paused := r.state.AwaitedAgent()
		if idle = idle && !paused; idle && (!r.Wait || !r.state.AwaitsPerson()) {
			return nil
		}
		if idle && !resting {
			r.observer.Waiting(r.state)
		}
		resting, stirred = idle, false
		var lookAgain <-chan time.Time
		if r.occupied {
			lookAgain = time.After(leavingCheck)
		}
		stirrings := r.watcher.Changed
		if r.landing() { // it stirs the checkout itself, a score of times
			stirrings = nil
		}
		select {
		case <-lookAgain:
		case <-r.alarm():
		case res := <-r.results:
			r.receive(res)
		case <-stirrings:
			stirred, r.rung = true, true
		case <-stop:
			stop = nil
			r.record(core.Stopping{Cause: core.Requested, Reason: "interrupted"})
		case <-abort:
			abort = nil
			r.record(core.Stopping{Cause: core.Aborted, Reason: "interrupted"})
		}
	}
}

// advance takes in what has changed outside, and starts every step that is due.
func (r *Run) advance(stirred bool) error {
	// A step that failed on a full disk says nothing of the work, so it is not recorded.
	_, full := r.freeDisk(diskToGoOn)
	if err := errors.Join(full, r.link.fault()); err != nil {
		return err
	}
	var letters []journal.Letter
	// In the course of a landing the branch and the plan disagree, so nobody looks.
	if !r.landing() {
		var err error
		if letters, err = r.newLetters(); err != nil {
			return err
		}
		r.look(stirred)
	}
	r.lookForPeople()
	refusals := make([]error, len(letters))
	for i, letter := range letters {
		if refusals[i] = r.refusal(letter.Intent); refusals[i] == nil {
			r.record(letter.Intent)
		}
		r.lastLetter = letter.ID
	}

	due := r.leftInFlight()
	r.decided = false
	for e := r.state.Next(); e != nil; e = r.state.Next() {
		r.decided = true
		began, ok := e.(core.Began)
		if !ok {
			r.record(e)
			continue
		}
		began.Delegated = began.Step == core.StepTurn && r.operatorOf(began.Agent) == agent.Operator
		r.record(began)
		due = append(due, r.jobFor(began))
	}
	if err := r.flush(); err != nil {
		return err
	}
	r.notifier.look()
	r.courier.offer(r.state)
	for _, j := range due {
		r.launch(j)
	}
	r.warmPool()
	for _, id := range r.state.Unwanted() {
		if cancel := r.inFlight[id]; cancel != nil {
			cancel()
		}
	}
	return r.answer(letters, refusals)
}

func (r *Run) newLetters() ([]journal.Letter, error) {
	if !r.rung {
		return nil, nil
	}
	r.rung = false
	return r.owner.Letters(r.lastLetter)
}

func (r *Run) answer(letters []journal.Letter, refusals []error) (err error) {
	for i, letter := range letters {
		if mode, ok := letter.Intent.(core.SetMode); ok && mode.Mode == core.Interactive {
			r.unconfirmed = append(r.unconfirmed, letter.ID)
		} else {
			err = errors.Join(err, r.owner.Answer(letter.ID, refusals[i]))
		}
	}
	if r.starting.Load() == 0 {
		for _, id := range r.unconfirmed {
			err = errors.Join(err, r.owner.Answer(id, nil))
		}
		r.unconfirmed = nil
	}
	return err
}

func (r *Run) landing() bool {
	return slices.ContainsFunc(r.state.Queue, func(id string) bool {
		return r.inFlight[id] != nil && r.state.Items[id].Step == core.StepLand
	})
}

// leftInFlight returns the steps that an earlier run began and that outlast it:
// a landing, and turns in any venue but its own children.
func (r *Run) leftInFlight() (due []job) {
	for it := range r.state.Active() {
		if id := it.ID; it.Step != "" && r.inFlight[id] == nil && (it.Step == core.StepLand || !r.rules.Passive) {
			j := job{Began: core.Began{On: core.On{Task: id}, Step: it.Step, ID: it.StepID}, def: r.items[id], it: it.Clone(), pickedUp: true}
			due = append(due, j)
		}
	}
	return due
}

func (r *Run) launch(j job) {
	// Only core cancels a step, so that a landing or a snapshot is never cut short.
	ctx, cancel := context.WithCancel(context.Background())
	r.inFlight[j.Task] = cancel
	if j.Step == core.StepTurn {
		r.starting.Add(1)
		j.underWay = sync.OnceFunc(func() {
			r.starting.Add(-1)
			r.watcher.Wake()
		})
	}
	go func() {
		defer cancel()
		event, err := r.perform(ctx, j)
		switch {
		case err != nil && (ctx.Err() != nil || r.saving.Err() != nil):
			event = core.Stumbled{On: j.On}
		case err != nil:
			event = core.Stumbled{On: j.On, Error: err.Error()}
		}
		r.results <- result{event, true}
	}()
}

func (r *Run) receive(res result) {
	id := core.TaskOf(res.event)
	if res.last {
		delete(r.inFlight, id)
	}
	if r.link.fault() != nil { // the run ends here, and its turns go on in the fleet
		return
	}
	switch res.event.(type) {
	case core.Held:
		r.held[id] = *r.state.Items[id].Candidate
	case core.Landed:
		r.landed = append(r.landed, id)
		r.pusher.request()
	}
	r.record(res.event)
}

func (r *Run) record(e core.Event) {
	it, failure := r.state.Items[core.TaskOf(e)], (*core.Failure)(nil)
	if it != nil {
		failure = it.Failure
	}
	r.state.Apply(e)
	r.unsaved = append(r.unsaved, e)
	if _, old := e.(core.Received); !old && it != nil && it.Failure != nil && it.Failure != failure {
		e = core.Faulted{On: core.On{Task: it.ID}, Failure: *it.Failure}
		r.unsaved = append(r.unsaved, e)
	}
	r.observer.Event(r.state, e)
}

func (r *Run) flush() error {
	err := r.owner.Append(r.unsaved...)
	r.sinceSnap += len(r.unsaved)
	r.unsaved = r.unsaved[:0]
	if err == nil && r.sinceSnap >= snapshotEvery {
		r.sinceSnap, err = 0, r.owner.Snapshot(r.state)
	}
	if err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return nil
}

// abandon ends all steps when nothing more can be recorded. To the next run it
// looks like a crash, which loses nothing.
func (r *Run) abandon() error {
	for _, cancel := range r.inFlight {
		cancel()
	}
	for len(r.inFlight) > 0 {
		if res := <-r.results; res.last {
			delete(r.inFlight, core.TaskOf(res.event))
		}
	}
	return errors.New("the run stopped, and its work is kept; mend the cause and run the same command")
}
