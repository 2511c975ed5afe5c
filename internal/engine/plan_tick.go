package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"ralph/internal/plan"
)

// tick is the change to the plan that goes with a landing.
type tick struct {
	ID, Heading, Title, Body, Digest string
	Twin                             bool
	Mark                             plan.Mark
}

type tickMade struct {
	tick
	before, after string
}

func tickFor(j job) tick {
	t := tick{j.it.ID, j.def.heading, j.it.Title, j.def.body, j.it.Digest, j.def.twin, plan.Done}
	if j.it.Undo {
		t.Mark = plan.Open
	}
	return t
}

// ticker returns a function that makes a tick in any copy of the plan that has its task.
func (f *planFile) ticker(t tick) func([]byte) ([]byte, error) {
	return func(data []byte) ([]byte, error) {
		if last := f.lastTick.Load(); last != nil && last.tick == t && (string(data) == last.before || string(data) == last.after) {
			return []byte(last.after), nil
		}
		ticked, err := plan.Tick(f.path, data, f.options, plan.Task{ID: t.ID, Heading: t.Heading, Title: t.Title, Body: t.Body, Digest: t.Digest, Twin: t.Twin}, t.Mark)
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

// owedTick is noted on disk from just before a landing until the checkout's plan
// has its tick. The journal knows as much, but a power cut can take its last events.
type owedTick struct {
	Tick           tick
	Branch, Commit string
	Committed      bool // the commit holds the tick too
}

func (f *planFile) owedFile() string {
	return filepath.Join(f.Repo.StateDir(), "tick-"+f.scopeOf(planKind, f.trailer()).slug()+".json")
}

func (f *planFile) owe(owed owedTick) error {
	if f == nil {
		return nil
	}
	data, err := json.Marshal(owed)
	return errors.Join(err, os.WriteFile(f.owedFile(), data, 0o666))
}

// settle ticks the file in the checkout, keeping the user's edits, if the landing took place.
func (f *planFile) settle(owed owedTick, landed bool) (err error) {
	if f == nil {
		return nil
	}
	if landed {
		err = f.tickInPlace(owed)
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(f.owedFile())
}

// settleEarlier makes the tick that a dead run still owed.
func (f *planFile) settleEarlier() error {
	var owed owedTick
	if data, _ := os.ReadFile(f.owedFile()); json.Unmarshal(data, &owed) != nil {
		return nil
	}
	return f.settle(owed, f.Repo.Contains("refs/heads/"+owed.Branch, owed.Commit))
}

func (f *planFile) tickInPlace(owed owedTick) (err error) {
	change := f.ticker(owed.Tick)
	if f.data, err = change(f.data); err != nil {
		return err
	}
	// A tick that was committed to a branch that is not checked out needs no second one.
	if owed.Committed && f.CheckedOut() != owed.Branch {
		_, err = f.tracker.change(change) // its database is on no branch
		return err
	}
	return f.change(change)
}
