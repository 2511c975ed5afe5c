// Package planfile is the source that takes its tasks from a plan in the user's
// checkout, which they may edit, commit or switch away from at any time.
package planfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync/atomic"
	"time"

	"ralph/internal/plan"
	"ralph/internal/project"
	"ralph/internal/work"
)

// ErrNoPlan means that the file does not exist.
var ErrNoPlan = errors.New("there is no plan")

// File is one plan.
type File struct {
	Path    string // relative to the checkout, if it is in it
	Branch  string // the target
	Home    string // the branch that was checked out when the plan was opened
	Options plan.Options
	Parsed  *plan.Plan // as last read, with the target's ticks
	// ApproveAll gives each task that has no gate that of approval.
	ApproveAll bool

	p       *project.Project
	tracker *tracker // nil unless bd keeps the plan
	data    []byte   // the last text to parse, with ralph's own ticks
	seen    inputs
	buffer  []byte
	reader  plan.Reader
	defs    []work.Definition
	defined *atomic.Pointer[plan.Plan] // what those are of, with its latest ticks

	lastTick atomic.Pointer[tickMade] // a landing makes the same one in several copies of the plan
}

// inputs are all that a reading of the plan depends on.
type inputs struct{ text, checkedOut, tip string }

// Open returns a plan that is yet to be read.
func Open(p *project.Project, path, branch string, flags project.Flags) *File {
	f := &File{Path: path, Branch: branch, Home: p.CheckedOut(), Options: p.PlanOptions(path, flags.Reading), p: p}
	f.Options.Independent, f.tracker = flags.Independent, trackerOf(p, path)
	return f
}

// Tip returns the target's commit, as of the last reading.
func (f *File) Tip() string { return f.seen.tip }

// Trailer is the value of Ralph-Plan in the plan's commits.
func (f *File) Trailer() string { return project.WithTag(f.Path, f.Options.Tag) }

// Landed returns the commits that git knows of, by task.
func (f *File) Landed() (map[string]string, error) { return f.p.Repo.LandedTasks(f.Tip(), f.Trailer()) }

// LandedAs reports whether nothing speaks against a commit that has a task's id being its own.
func (f *File) LandedAs(t *work.Task, commit string) bool {
	data, _ := f.p.Committed(f.Path, commit) // an untracked plan has no say
	then := plan.ReadVersion(f.Path, data, f.Options)
	return !t.Inherited && (then.Find(plan.Task{ID: t.ID, Title: t.Title}) != nil || !then.Has(t.ID))
}

func (f *File) readInputs(tip string) (inputs, error) {
	var data []byte
	err := f.p.Pool.Shared.Steady(func() (err error) {
		data, err = plan.ReadFileInto(f.buffer, f.p.LivePath(f.Path))
		f.buffer = data
		return err
	})
	now := inputs{f.seen.text, f.p.CheckedOut(), tip}
	if string(data) != now.text { // it seldom is, and comparing makes no copy
		now.text = string(data)
	}
	if exported, trackerErr := f.tracker.export(now); exported != nil || trackerErr != nil {
		now.text, err = string(exported), trackerErr
	}
	return now, err
}

// awaitStable reads until the file holds still. An editor or a git command in
// mid-write would otherwise pass for a user who has deleted tasks.
func (f *File) awaitStable(now inputs, err error) (inputs, error) {
	for range 40 {
		time.Sleep(25 * time.Millisecond)
		before := now
		if now, err = f.readInputs(now.tip); now == before && !f.p.Checkout.Busy() {
			break
		}
	}
	return now, err
}

// Read brings Parsed up to date, and reports whether it changed. After an error it stays as it was.
func (f *File) Read(tip string) (changed bool, err error) {
	now, fileErr := f.readInputs(tip)
	if f.Parsed != nil && now.text != f.seen.text && now.text != string(f.data) {
		now, fileErr = f.awaitStable(now, fileErr)
	}
	if f.Parsed != nil && now == f.seen {
		return false, nil
	}
	f.seen = now

	var onBranch []byte
	if now.checkedOut != f.Branch {
		if onBranch, err = f.p.Committed(f.Path, tip); err != nil {
			return false, err
		}
	}
	data := []byte(now.text)
	switch {
	case onBranch != nil && now.checkedOut != f.Home:
		data = f.data // the user has switched branch; the run goes on with what it had
	case onBranch != nil && errors.Is(fileErr, fs.ErrNotExist):
		data = onBranch
	case errors.Is(fileErr, fs.ErrNotExist):
		return false, fmt.Errorf("%w at %s.\n"+
			`Write one with lines like "- [ ] T1: Add login", or run: ralph task add "Add login"`+"\n"+
			`To have an agent write it: ralph build --goal "Add login"`, ErrNoPlan, f.Path)
	case fileErr != nil:
		return false, fileErr
	}
	parsed, err := f.reader.Parse(f.Path, data, f.Options)
	if err != nil {
		return false, err
	}
	if onBranch != nil && !bytes.Equal(onBranch, data) {
		f.reader.InheritMarks(parsed, onBranch, f.Options)
	}
	f.data, f.Parsed = data, parsed
	return true, nil
}

// Change edits the plan in the checkout. Where bd keeps it, the file follows as far as it can.
func (f *File) Change(edit func([]byte) ([]byte, error)) error {
	tracked, err := f.tracker.change(edit)
	if err != nil {
		return err
	}
	return f.p.Edit(f.Path, func(data []byte) ([]byte, error) {
		edited, err := edit(data)
		if tracked && (err != nil || data == nil) {
			return data, nil
		}
		return edited, err
	})
}

// Add appends a task, making the file if need be, and returns its id.
func (f *File) Add(draft plan.Draft) (id string, err error) {
	err = f.Change(func(data []byte) ([]byte, error) {
		added, given, err := plan.Add(f.Path, data, f.Options, draft)
		if id = cmp.Or(given, id); err == nil && f.tracker != nil {
			draft.ID = given // the export must give it the id that bd has
		}
		return added, err
	})
	return id, err
}

// parse reads a text of the plan for its tasks alone.
func (f *File) parse(data []byte) (*plan.Plan, error) {
	opts := f.Options
	opts.SkipReadings = true
	return plan.Parse(f.Path, data, opts)
}

// Propose is Add for a task that no person asked for. It returns "" if one has that title already.
func (f *File) Propose(draft plan.Draft) (id string, err error) {
	err = f.Change(func(data []byte) (added []byte, err error) {
		id = ""
		parsed, err := f.parse(data)
		if err != nil || slices.ContainsFunc(parsed.Tasks, func(t plan.Task) bool { return t.Title == draft.Title }) {
			return data, err
		}
		added, id, err = plan.Add(f.Path, data, f.Options, draft)
		return added, err
	})
	return id, err
}

// NameParts returns the ids that a task's parts would have, or why the plan cannot take them.
func (f *File) NameParts(whole work.Spec, titles []string) (ids []string, err error) {
	err = f.p.Pool.Shared.Steady(func() error {
		data, err := plan.ReadFile(f.p.LivePath(f.Path))
		if err == nil {
			_, ids, err = f.split(data, whole, titles)
		}
		return err
	})
	return ids, err
}

// Split puts those parts ahead of the task, unless it has them already.
func (f *File) Split(whole work.Spec, ids, titles []string) error {
	return f.Change(func(data []byte) ([]byte, error) {
		needsThem := func(t plan.Task) bool { return t.ID == whole.ID && slices.Contains(t.Needs, ids[len(ids)-1]) }
		if now, err := f.parse(data); err == nil && slices.ContainsFunc(now.Tasks, needsThem) {
			return data, nil
		}
		out, given, err := f.split(data, whole, titles)
		if err == nil && !slices.Equal(given, ids) {
			return nil, errors.New("the plan has changed")
		}
		return out, err
	})
}

func (f *File) split(data []byte, whole work.Spec, titles []string) (out []byte, ids []string, err error) {
	return plan.Split(f.Path, data, f.Options, plan.Task{ID: whole.OwnID(), Digest: whole.Digest}, titles)
}
