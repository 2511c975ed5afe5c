package engine

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"ralph/internal/core"
	"ralph/internal/plan"
)

var errNoPlan = errors.New("there is no plan")

// planFile is a plan in the user's checkout, which they may edit, commit or
// switch away from at any time.
type planFile struct {
	*Project
	path    string // relative to the checkout, if it is in it
	branch  string // the target
	home    string // the branch that was checked out when the plan was first read
	options plan.Options
	tracker *tracker // nil unless bd keeps the plan

	data   []byte     // the last text to parse, with ralph's own ticks
	parsed *plan.Plan // of data, with the target's ticks
	seen   view
	fault  error // that a running build goes on in spite of; set only for a board

	lastTick atomic.Pointer[tickMade] // a landing makes the same one in several copies of the plan
}

// view is all that a reading of the plan depends on.
type view struct {
	text, checkedOut, tip string
}

func (f *planFile) inRepository() bool { return !filepath.IsAbs(f.path) }

// committed returns the plan as a commit or tree has it, or nil.
func (f *planFile) committed(tree string) ([]byte, error) {
	if f == nil || !f.inRepository() || tree == "" {
		return nil, nil
	}
	return f.Repo.ReadFile(tree, f.path)
}

func (f *planFile) look(tip string) (view, error) {
	var data []byte
	err := f.pool.Shared.Steady(func() (err error) {
		data, err = plan.ReadFile(f.livePath(f.path))
		return err
	})
	v := view{string(data), f.CheckedOut(), tip}
	if exported, trackerErr := f.tracker.export(v); exported != nil || trackerErr != nil {
		v.text, err = string(exported), trackerErr
	}
	return v, err
}

// settled looks until the file holds still. An editor or a git command in
// mid-write would otherwise pass for a user who has deleted tasks.
func (f *planFile) settled(v view, err error) (view, error) {
	for range 40 {
		time.Sleep(25 * time.Millisecond)
		before := v
		if v, err = f.look(v.tip); v == before && !f.Checkout.Busy() {
			break
		}
	}
	return v, err
}

// read brings f.parsed up to date, and reports whether it changed. After an
// error it stays as it was.
func (f *planFile) read(tip string) (changed bool, err error) {
	v, fileErr := f.look(tip)
	if f.parsed != nil && v.text != f.seen.text && v.text != string(f.data) {
		v, fileErr = f.settled(v, fileErr)
	}
	if f.parsed != nil && v == f.seen {
		return false, nil
	}
	f.seen = v

	var onBranch []byte
	if v.checkedOut != f.branch {
		if onBranch, err = f.committed(tip); err != nil {
			return false, err
		}
	}
	data := []byte(v.text)
	switch {
	case onBranch != nil && v.checkedOut != f.home:
		data = f.data // the user has switched branch; the run goes on with what it had
	case onBranch != nil && errors.Is(fileErr, fs.ErrNotExist):
		data = onBranch
	case errors.Is(fileErr, fs.ErrNotExist):
		return false, fmt.Errorf("%w at %s.\nWrite one with lines like \"- [ ] T1: Add login\", or run: ralph task add \"Add login\"", errNoPlan, f.path)
	case fileErr != nil:
		return false, fileErr
	}
	parsed, err := plan.Parse(f.path, data, f.options)
	if err != nil {
		return false, err
	}
	if onBranch != nil && !bytes.Equal(onBranch, data) {
		parsed.InheritMarks(plan.ReadVersion(f.path, onBranch, f.options))
	}
	f.data, f.parsed = data, parsed
	return true, nil
}

// change edits the plan in the checkout. Where bd keeps it, the file follows as far as it can.
func (f *planFile) change(edit func([]byte) ([]byte, error)) error {
	tracked, err := f.tracker.change(edit)
	if err != nil {
		return err
	}
	return f.edit(f.path, func(data []byte) ([]byte, error) {
		edited, err := edit(data)
		if tracked && (err != nil || data == nil) {
			return data, nil
		}
		return edited, err
	})
}

// withPlanOf returns tree with the plan as another commit has it, where both have one.
func (f *planFile) withPlanOf(commit, tree string) (string, error) {
	wanted, wantedErr := f.committed(commit)
	have, haveErr := f.committed(tree)
	if err := errors.Join(wantedErr, haveErr); err != nil || wanted == nil || have == nil {
		return tree, err
	}
	return f.Repo.ReplaceFile(tree, f.path, wanted)
}

// propose adds a task and returns its id, or "" if one has that title already.
func (f *planFile) propose(draft plan.Draft) (id string, err error) {
	err = f.change(func(data []byte) (added []byte, err error) {
		id = ""
		parsed, err := plan.Parse(f.path, data, f.options)
		if err != nil || slices.ContainsFunc(parsed.Tasks, func(t plan.Task) bool { return t.Title == draft.Title }) {
			return data, err
		}
		added, id, err = plan.Add(f.path, data, f.options, draft)
		return added, err
	})
	return id, err
}

// landedAs reports whether nothing speaks against a commit that has an item's id being its own.
func (f *planFile) landedAs(it *core.Item, commit string) bool {
	data, _ := f.committed(commit) // an untracked plan has no say
	then := plan.ReadVersion(f.path, data, f.options)
	was := then.Find(plan.Task{ID: it.ID, Title: it.Title})
	return !it.Inherited && (was != nil || !then.Has(it.ID))
}
