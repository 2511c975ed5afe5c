package engine

import (
	"bytes"
	"errors"
	"sync/atomic"

	"ralph/internal/core"
	"ralph/internal/plan"
)

// tick is the change to the plan that goes with a landing.
type tick struct {
	task string
	mark plan.Mark
}

type tickMade struct {
	tick
	before, after string
	parsed        atomic.Pointer[plan.Plan] // of after, if it was foreseen
}

func tickFor(it core.Item) tick {
	if it.Undo {
		return tick{it.ID, plan.Open}
	}
	return tick{it.ID, plan.Done}
}

// ticker returns a function that makes a tick in any copy of the plan that has its task.
func (f *planFile) ticker(t tick) func([]byte) ([]byte, error) {
	return func(data []byte) ([]byte, error) {
		if last := f.lastTick.Load(); last != nil && last.tick == t && (string(data) == last.before || string(data) == last.after) {
			return []byte(last.after), nil
		}
		ticked, err := plan.SetMark(f.path, data, f.options, t.task, t.mark)
		if errors.Is(err, plan.ErrNoTask) {
			return data, nil
		}
		if err == nil {
			f.lastTick.Store(&tickMade{tick: t, before: string(data), after: string(ticked)})
		}
		return ticked, err
	}
}

// tickTree returns the tree with the task ticked, if the plan is in it.
func (f *planFile) tickTree(tree string, t tick) (string, error) {
	data, err := f.committed(tree)
	if err != nil || data == nil {
		return tree, err
	}
	ticked, err := f.ticker(t)(data)
	if err != nil || bytes.Equal(ticked, data) {
		return tree, err
	}
	return f.Repo.ReplaceFile(tree, f.path, ticked)
}

// tickInPlace ticks the file in the checkout after a landing, keeping the
// user's edits. A tick that was committed to a branch that is not checked out
// needs no second one.
func (f *planFile) tickInPlace(t tick, branch string, committed bool) (err error) {
	if f == nil {
		return nil
	}
	change := f.ticker(t)
	if f.data, err = change(f.data); err != nil {
		return err
	}
	if committed && f.Repo.Branch() != branch {
		_, err = f.tracker.change(change) // its database is on no branch
		return err
	}
	return f.change(change)
}

// foresee works out a tick, and the plan after it, while the task's agent works.
// If the plan changes first, neither is used.
func (f *planFile) foresee(t tick) {
	go func(data []byte) {
		ticked, err := f.ticker(t)(data)
		if last := f.lastTick.Load(); err == nil && last != nil && last.after == string(ticked) {
			parsed, _ := plan.Parse(f.path, ticked, f.options) // parse reports any fault
			last.parsed.Store(parsed)
		}
	}(f.data)
}

// parse returns a plan that is the caller's to change.
func (f *planFile) parse(data []byte) (*plan.Plan, error) {
	if last := f.lastTick.Load(); last != nil && last.after == string(data) {
		if foreseen := last.parsed.Swap(nil); foreseen != nil {
			return foreseen, nil
		}
	}
	return plan.Parse(f.path, data, f.options)
}
