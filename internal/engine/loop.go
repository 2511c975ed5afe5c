package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/schedule"
	"ralph/internal/work"
)

// leavingCheck is how often a run looks whether a person has left, which nothing reports.
const leavingCheck = 200 * time.Millisecond

// Run is the loop: look, decide, record, act, wait. Closing stop lets running
// turns finish; ending ctx ends them at once. Either way all work is saved first.
func (e *Engine) Run(ctx context.Context, stop <-chan struct{}) error {
	e.watcher.Watch(append(e.Source.Watched(), e.owner.WakeFile())...)
	abort, changed, resting := ctx.Done(), false, false
	for {
		e.keepTime()
		decided, err := e.advance(changed)
		if err != nil {
			return errors.Join(err, e.abandon())
		}
		idle := len(e.inFlight) == 0
		if idle && decided { // a verdict may give the source more work
			continue
		}
		_, paused := e.state.AwaitedAgent()
		idle = idle && !paused
		awaits := idle && e.Wait && e.state.AwaitsPerson()
		if idle && !awaits && (e.Stay == nil || !e.Stay()) {
			return nil
		}
		if awaits && !resting {
			e.Observer.Waiting(e.state)
		}
		resting, changed = awaits, false
		changes := e.watcher.Changed
		if e.landing() { // it changes the checkout itself, a score of times
			changes = nil
		}
		select {
		case r := <-e.reports:
			e.receive(r)
		case <-e.alarm():
		case <-changes:
			changed, e.intents.waiting = true, true
		case <-stop:
			stop = nil
			e.Record(core.Stopping{Cause: core.Requested, Reason: "interrupted"})
		case <-abort:
			abort = nil
			e.Record(core.Stopping{Cause: core.Aborted, Reason: "interrupted"})
		}
	}
}

// advance takes in what has changed outside, and starts every step that is due.
func (e *Engine) advance(changed bool) (decided bool, err error) {
	if e.fault = cmp.Or(e.fault, e.Host.Fault()); e.fault != nil {
		return false, e.fault
	}
	var sent []journal.Sent
	// In the course of a landing the branch and the plan disagree, so nobody looks.
	// The first look does come before a landing that is resumed; core.Replan allows for that.
	if !e.landing() {
		if sent, err = e.intents.read(e.owner); err != nil {
			return false, err
		}
		e.Look()
		if err := e.writeParts(); err != nil {
			return false, err
		}
		e.lookAtHolds(changed)
	}
	e.lookForPeople()
	refusals := e.take(sent)

	due := e.leftInFlight()
	for event := schedule.Next(e.state); event != nil; event = schedule.Next(e.state) {
		began, begins := event.(core.Began)
		if begins && began.Kind == work.StepTurn {
			executor := work.ExecutorFor(e.Executors, began.Agent)
			began.Executor, began.Outlives = executor.Name(), executor.Outlives()
			event = began
		}
		if e.Record(event); begins {
			due = append(due, e.actionOf(began.Task))
		}
		decided = true
	}
	// Nothing is done before the journal has it, so that the next run knows of all that may have happened.
	if err := e.Flush(); err != nil {
		return false, err
	}
	for _, a := range due {
		e.launch(a)
	}
	e.Host.Recorded(e.state)
	for _, id := range schedule.Unwanted(e.state) {
		if cancel := e.inFlight[id]; cancel != nil {
			cancel()
		}
	}
	return decided, e.intents.answer(e.owner, sent, refusals)
}

func (e *Engine) landing() bool {
	return slices.ContainsFunc(e.state.Queue, func(id string) bool {
		return e.inFlight[id] != nil && e.state.Tasks[id].Doing() == work.StepLand
	})
}

// leftInFlight returns the steps that an earlier run began and that outlast it: a landing, and some turns.
func (e *Engine) leftInFlight() (due []work.Action) {
	for t := range e.state.Active() {
		if t.Step != nil && e.inFlight[t.ID] == nil && (t.Doing() == work.StepLand || !e.state.Run.Rules.Passive) {
			a := e.actionOf(t.ID)
			a.Resumed = true
			due = append(due, a)
		}
	}
	return due
}

// report is an event from a step. All but its last are progress.
type report struct {
	event core.Event
	last  bool
}

func (e *Engine) receive(r report) {
	id := core.TaskOf(r.event)
	if r.last {
		delete(e.inFlight, id)
	}
	// A step that failed on a full disk, say, tells nothing of the work.
	if e.fault = cmp.Or(e.fault, e.Host.Fault()); e.fault != nil {
		return
	}
	if _, held := r.event.(core.Held); held {
		e.held[id] = *e.state.Tasks[id].Candidate
	}
	e.keepReserve(schedule.Heard(r.event))
	e.Record(r.event)
}

// abandon ends all steps when nothing more can be recorded. To the next run it
// looks like a crash, which loses nothing.
func (e *Engine) abandon() error {
	for _, cancel := range e.inFlight {
		cancel()
	}
	for len(e.inFlight) > 0 {
		if r := <-e.reports; r.last {
			delete(e.inFlight, core.TaskOf(r.event))
		}
	}
	return errors.New("the run stopped, and its work is kept; mend the cause and run the same command")
}

// keepTime records what the clock has brought about.
func (e *Engine) keepTime() {
	now, pauses := time.Now(), e.state.Pauses
	for _, agent := range slices.Sorted(maps.Keys(pauses)) {
		if !pauses.Available(agent) && !now.Before(pauses[agent].Until) {
			e.Record(core.Resumed{Agent: agent})
		}
	}
	if !e.Deadline.IsZero() && !now.Before(e.Deadline) {
		e.Deadline = time.Time{}
		e.Record(core.Stopping{Cause: core.AtLimit, Reason: e.TimeUp})
	}
}

// alarm fires when there may be something to record that nothing reports. It is nil if that is never.
func (e *Engine) alarm() <-chan time.Time {
	due := []time.Time{e.Deadline}
	for _, pause := range e.state.Pauses {
		due = append(due, pause.Until)
	}
	for t := range e.state.Active() {
		if t.Occupied {
			due = append(due, time.Now().Add(leavingCheck))
		}
	}
	if due = slices.DeleteFunc(due, time.Time.IsZero); len(due) == 0 {
		return nil
	}
	// Timers stand still while the machine sleeps, and the times that a run waits for do not.
	return time.After(min(time.Minute, time.Until(slices.MinFunc(due, time.Time.Compare))))
}
