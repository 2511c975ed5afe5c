package engine

import (
	"errors"
	"sync/atomic"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/work"
)

// Look records what the user has done to the target and the source.
func (e *Engine) Look() {
	tip, err := e.Target.Tip()
	if err == nil {
		if tip != e.state.Tip {
			e.Record(core.Moved{Tip: tip})
		}
		e.lookAtSource()
		err = e.lookAtBranches()
	}
	if err != nil && !e.state.Run.Aborted() {
		e.Record(core.Stopping{Cause: core.Aborted, Reason: err.Error()})
	}
}

func (e *Engine) lookAtBranches() error {
	branches, ok := e.Target.(work.Branches)
	if !ok {
		return nil
	}
	for _, id := range e.state.Order {
		if t := e.state.Task(id); t.Mark == work.Open {
			if tip, err := branches.TipOf(t.Branch); err != nil {
				return err
			} else if tip != t.Tip() {
				e.Record(core.Moved{Tip: tip, Branch: t.Branch})
			}
		}
	}
	return nil
}

func (e *Engine) lookAtSource() {
	defs, changed, err := e.Source.Tasks(e.state.History())
	if err != nil && err.Error() != e.lastFault {
		e.lastFault = err.Error()
		e.Observer.Notice(err.Error() + "\nCarrying on with the plan as it was.")
	}
	if e.defs == nil {
		e.defs, changed = map[string]*work.Definition{}, true
	}
	if !changed {
		return
	}
	for i := range defs { // those of removed tasks stay, for steps in flight
		e.defs[defs[i].ID] = &defs[i]
	}
	if change, differs := e.state.Replan(defs); differs {
		e.Record(change)
	}
}

// writeParts has the source take the parts of tasks that are split. The journal has each split first, so no part
// starts before it, and the next run makes a write that a crash has cut off.
func (e *Engine) writeParts() error {
	var due []work.Task
	for t := range e.state.Active() {
		if t.Split.Unseen != nil && t.Mark == work.Open && !e.written[t.Turn.ID] {
			due, e.written[t.Turn.ID] = append(due, t.Clone()), true
		}
	}
	for _, t := range due {
		if err := e.Flush(); err != nil {
			return err
		}
		if question := e.Dialogue.Split(t); question != "" {
			e.Record(core.SplitRefused{On: core.On{Task: t.ID}, Question: question})
		}
		e.Look()
	}
	return nil
}

// lookAtHolds frees the tasks that the target no longer holds up.
func (e *Engine) lookAtHolds(changed bool) {
	for id, candidate := range e.held {
		hold := e.state.Tasks[id].Hold()
		if hold == nil || hold.Cause != work.InCheckout {
			delete(e.held, id)
			continue
		}
		// Watch, then look, so that no change falls between the two.
		if fresh := e.watcher.Watch(hold.Paths...); (fresh || changed) && !e.Target.Obstructed(candidate) {
			e.Record(core.Freed{On: core.On{Task: id}})
			delete(e.held, id)
		}
	}
}

func (e *Engine) lookForPeople() {
	events, watch := e.Host.Presence(e.state)
	for _, event := range events {
		e.Record(event)
	}
	e.watcher.Watch(watch...)
}

// intents are those that other processes send to the run.
type intents struct {
	waiting bool // there may be new ones
	last    int64
	// starting counts the turns that were decided on and are not yet under way.
	// A switch to interactive mode is confirmed only when there are none.
	starting    atomic.Int32
	unconfirmed []int64
}

func (in *intents) read(owner *journal.Owner) (sent []journal.Sent, err error) {
	if in.waiting {
		sent, err = owner.Intents(in.last)
	}
	if in.waiting = false; len(sent) > 0 {
		in.last = sent[len(sent)-1].ID
	}
	return sent, err
}

// take records the intents that can be carried out, and returns for each why it cannot.
func (e *Engine) take(sent []journal.Sent) (refusals []error) {
	for _, s := range sent {
		err := e.state.Refusal(s.Intent)
		if err == nil {
			err = e.Host.Refusal(s.Intent)
		}
		if refusals = append(refusals, err); err == nil {
			e.Record(s.Intent)
		}
	}
	return refusals
}

func (in *intents) answer(owner *journal.Owner, sent []journal.Sent, refusals []error) (err error) {
	for i, s := range sent {
		if mode, ok := s.Intent.(core.SetMode); ok && mode.Mode == core.Interactive {
			in.unconfirmed = append(in.unconfirmed, s.ID)
		} else {
			err = errors.Join(err, owner.Answer(s.ID, refusals[i]))
		}
	}
	if in.starting.Load() == 0 {
		for _, id := range in.unconfirmed {
			err = errors.Join(err, owner.Answer(id, nil))
		}
		in.unconfirmed = nil
	}
	return err
}
