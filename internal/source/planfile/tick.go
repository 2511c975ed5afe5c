package planfile

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"ralph/internal/git"
	"ralph/internal/plan"
	"ralph/internal/project"
	"ralph/internal/work"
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

func tickFor(a work.Action) tick {
	t := tick{a.Task.OwnID(), a.Def.Heading, a.Task.Title, a.Def.Body, a.Task.Digest, a.Def.Twin, plan.Done}
	if a.Task.Undoing() {
		t.Mark = plan.Open
	}
	return t
}

// Tick returns any copy of the plan as it should be once an action's task has landed.
func (f *File) Tick(a work.Action, data []byte) ([]byte, error) { return f.tick(tickFor(a), data) }

func (f *File) tick(t tick, data []byte) ([]byte, error) {
	last := f.lastTick.Load()
	if last != nil && last.tick == t && (string(data) == last.before || string(data) == last.after) {
		return []byte(last.after), nil
	}
	task := plan.Task{ID: t.ID, Heading: t.Heading, Title: t.Title, Body: t.Body, Digest: t.Digest, Twin: t.Twin}
	ticked, err := plan.Tick(f.Path, data, f.Options, task, t.Mark)
	if err == nil {
		f.lastTick.Store(&tickMade{t, string(data), string(ticked)})
	}
	return ticked, err
}

// pendingTick is noted on disk from just before a landing until the checkout's plan
// has its tick. The journal knows as much, but a power cut can take its last events.
type pendingTick struct {
	Tick           tick
	Branch, Commit string
	Committed      bool // the commit holds the tick too
}

func (f *File) pendingFile() string {
	return filepath.Join(f.p.Repo.StateDir(), "tick-"+f.p.ScopeOf(project.PlanKind, f.Trailer()).Slug()+".json")
}

// Land calls land and, if that succeeds, ticks the file in the checkout, keeping the user's edits.
func (f *File) Land(a work.Action, land func() error) error {
	c := a.Task.Candidate
	pending := pendingTick{tickFor(a), c.Target, c.Commit, c.Tree != c.Files}
	data, _ := json.Marshal(pending) // plain data
	mode := os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	if !pending.Committed { // then nothing else would show that the task is done
		mode |= os.O_SYNC
	}
	file, err := os.OpenFile(f.pendingFile(), mode, 0o600)
	if err == nil {
		_, err = file.Write(data)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return err
	}
	err = land()
	return errors.Join(err, f.settle(pending, err == nil))
}

// SettleEarlier makes the tick that a dead run left pending.
func (f *File) SettleEarlier() error {
	var pending pendingTick
	if data, _ := os.ReadFile(f.pendingFile()); json.Unmarshal(data, &pending) != nil {
		return nil
	}
	return f.settle(pending, f.p.Repo.Contains(git.Heads+pending.Branch, pending.Commit))
}

func (f *File) settle(pending pendingTick, landed bool) (err error) {
	change := func(data []byte) ([]byte, error) { return f.tick(pending.Tick, data) }
	if landed {
		f.data, err = change(f.data)
	}
	switch {
	case !landed || err != nil:
	case pending.Committed && f.p.CheckedOut() != pending.Branch: // that branch has the tick; bd's database is on none
		_, err = f.tracker.change(change)
	default:
		err = f.Change(change)
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(f.pendingFile())
}
