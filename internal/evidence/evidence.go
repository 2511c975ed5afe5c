package evidence

import (
	"errors"
	"path"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/inspect"
	"ralph/internal/mask"
	"ralph/internal/secret"
	"ralph/internal/text"
	"ralph/internal/toolchain"
	"ralph/internal/work"
)

// Task is what a change is held against.
type Task struct {
	Text           string // that asked for it, if any did
	Checks         []work.Command
	MayChangeTests bool // a person has allowed that, so it is no grave doubt
}

// Change is the difference between a commit and a tree, sorted into code and tests.
type Change struct {
	diff    *inspect.Diff
	task    Task
	testing []work.Command // the checks that may run tests
	doubts  []work.Doubt   // that need no run

	code, tests, altered []place // the last are the tests that may now expect something else

	manifests, newTests []git.Change // to make on the old tree
	oldTests            []git.Change // to make on the new one
	addsTests           bool
	hasNewTests         bool // and not only edits to old ones
	rewrites            bool // an altered test was there before
	inline              bool // some tests cannot be parted from the code
}

// place is a file with both its versions, from which a doubt gets its line.
type place struct {
	path     string
	old, now git.Entry
}

var buildFile = text.Regexp(`(?i)file$|^(?:BUILD|WORKSPACE)$`)

// mayRun is false of a plain file with no extension, such as VERSION, for which nobody would ask a test.
func (p place) mayRun() bool {
	const executable = "100755"
	return path.Ext(p.path) != "" || p.now.Mode == executable || buildFile().MatchString(path.Base(p.path))
}

// Read sorts a change, and runs nothing.
func Read(diff *inspect.Diff, task Task) (*Change, error) {
	c := &Change{diff: diff, task: task}
	lints := func(check work.Command) bool { return toolchain.OnlyLints(check.Shell) }
	c.testing = slices.DeleteFunc(slices.Clone(task.Checks), lints)
	edits, editsErr := diff.Edits()
	doubts, err := diff.Doubts(task.Text)
	c.doubts = doubts
	for _, e := range edits {
		if e.NewTests && (e.Kind == inspect.Test || e.InlineTests) {
			c.hasNewTests = true
		}
		switch {
		case e.OnlyComments, e.Kind == inspect.NotCode:
		case e.Kind == inspect.Test:
			c.addTest(e.Change, e.Change, git.Undone([]git.Change{e.Change})[0], e.OnlyAdds)
		case e.InlineTests:
			err = errors.Join(err, c.addInline(e.Change))
		case toolchain.IsManifest(e.Path):
			c.manifests = append(c.manifests, e.Change)
		default:
			c.code = append(c.code, place{e.Path, e.Old, e.New})
		}
	}
	return c, errors.Join(editsErr, err)
}

// addTest takes the change to a file with tests, and what gives the old tree its new tests and the new tree its old.
func (c *Change) addTest(file, forward, back git.Change, onlyAdds bool) {
	at := place{file.Path, file.Old, file.New}
	c.tests = append(c.tests, at)
	c.newTests = append(c.newTests, forward)
	c.oldTests = append(c.oldTests, back)
	c.addsTests = c.addsTests || !file.New.Absent()
	if !onlyAdds {
		c.altered = append(c.altered, at)
		c.rewrites = c.rewrites || !file.Old.Absent()
	}
}

// addInline takes a file of code whose own tests have changed. They count as tests only if they can be swapped.
func (c *Change) addInline(file git.Change) error {
	before, beforeErr := c.diff.Repo.ReadBlob(file.Old.ID)
	after, afterErr := c.diff.Repo.ReadBlob(file.New.ID)
	oldCode, oldTests := splitRust(string(before))
	newCode, newTests := splitRust(string(after))
	editsTests := file.Old.IsFile() && file.New.IsFile() && oldTests != newTests
	testsAmidCode := rustTest().MatchString(oldCode + newCode)
	swaps := editsTests && !testsAmidCode && len(c.testing) > 0
	if !swaps || strings.TrimSpace(oldCode) != strings.TrimSpace(newCode) {
		c.code = append(c.code, place{file.Path, file.Old, file.New})
	}
	if err := errors.Join(beforeErr, afterErr); err != nil || !swaps {
		c.inline = true
		return err
	}
	forward, forwardErr := c.diff.Repo.WriteBlob([]byte(oldCode + "\n" + newTests))
	back, backErr := c.diff.Repo.WriteBlob([]byte(newCode + "\n" + oldTests))
	with := func(id string) git.Change {
		return git.Change{Path: file.Path, New: git.Entry{Mode: file.New.Mode, ID: id}}
	}
	c.addTest(file, with(forward), with(back), oldTests == "")
	c.doubts = slices.DeleteFunc(c.doubts, func(d work.Doubt) bool {
		return d.Kind == work.DoubtInlineTests && d.File == file.Path
	})
	return errors.Join(forwardErr, backErr)
}

// owes is false of a run whose answer is known.
func (c *Change) owes(run Run) bool {
	if run == NewTests {
		return len(c.testing) > 0 && c.addsTests && len(c.code) > 0
	}
	return len(c.testing) > 0 && len(c.altered) > 0
}

// Expected returns the proof if no run is owed, and else what the runs show of honest work.
func (c *Change) Expected() *work.Proof {
	var withNew result
	if c.owes(NewTests) {
		withNew.failed = &work.FailedCommand{}
	}
	p := c.proof(withNew, result{})
	p.OwesOldTests = c.owes(OldTests)
	p.Pending = c.owes(NewTests) || p.OwesOldTests
	return p
}

func (c *Change) proof(withNew, withOld result) *work.Proof {
	p := &work.Proof{Evidence: work.Unproven}
	doubts := c.doubts
	for _, check := range c.task.Checks {
		p.Checks = append(p.Checks, check.Shell)
	}
	switch {
	case withOld.failed != nil:
		named := func(f place) bool { return f.isNamedIn(withOld.failed.Output) }
		at := c.altered[max(0, slices.IndexFunc(c.altered, named))]
		sentence := "this changes what the tests expect: " + quote(withOld.failed.Shell) + " fails with the old ones"
		p.Evidence = work.ChangedExpectations
		doubts = append([]work.Doubt{c.doubt(work.DoubtExpectations, at, sentence)}, doubts...)
	case withNew.failed != nil:
		p.Evidence = work.Proven
	case len(c.code)+len(c.tests)+len(c.manifests) == 0:
		p.Evidence = work.NotCode
	case len(c.task.Checks) == 0: // every piece of code would have this doubt
	case len(c.tests)+len(c.manifests) > 0 || slices.ContainsFunc(c.code, place.mayRun):
		p.Untested = sentenceOf(c.whyUnproven(withNew))
	}
	if withNew.unrun != nil {
		doubts = append([]work.Doubt{*withNew.unrun}, doubts...)
	}
	if withOld.unsure != "" {
		sentence := "the old tests could not be tried on the new code: " + withOld.unsure
		doubts = append(slices.Clip(doubts), c.doubt(work.DoubtUnsure, c.altered[0], sentence))
	}
	for _, d := range doubts {
		allowed := c.task.MayChangeTests && d.Kind == work.DoubtExpectations
		if d.Grave() && !allowed {
			p.Grave = append(p.Grave, sentenceOf(d))
		} else {
			p.Lesser = append(p.Lesser, sentenceOf(d))
		}
	}
	p.Grave, p.Lesser = work.Bounded(p.Grave), work.Bounded(p.Lesser)
	return p
}

func (c *Change) whyUnproven(withNew result) work.Doubt {
	why := "no test comes with this code"
	switch {
	case len(c.code) == 0 && len(c.manifests) > 0:
		m := c.manifests[0]
		return c.doubt(work.DoubtUnproven, place{m.Path, m.Old, m.New}, "no test shows that this change is needed")
	case len(c.code) == 0:
		return c.doubt(work.DoubtUnproven, c.tests[0], "only tests change, so none of them needs new code")
	case withNew.unsure != "":
		why = "the new tests show nothing of this code: " + withNew.unsure
	case c.owes(NewTests) && c.hasNewTests:
		why = "the new tests pass without this code"
	case c.owes(NewTests):
		why = "the edited tests pass without this code"
	case c.addsTests:
		why = "no check runs the tests of this code"
	case c.inline:
		why = "this code's tests are in its own files, so they cannot be tried without it"
	}
	return c.doubt(work.DoubtUnproven, c.code[0], why)
}

// doubt points at the first line in which a file's versions differ.
func (c *Change) doubt(kind work.DoubtKind, at place, sentence string) work.Doubt {
	d := work.Doubt{Kind: kind, File: secret.Hide(at.path), Line: 1, Sentence: sentence}
	sizes, _ := c.diff.Repo.Sizes([]git.Change{{Old: at.old, New: at.now}}) // what cannot be read has its doubt on line 1
	before, after := sizes[at.old.ID], sizes[at.now.ID]
	if min(before, after) > 0 && max(before, after) <= inspect.MaxSize {
		old, _ := c.diff.Repo.ReadBlob(at.old.ID)
		now, _ := c.diff.Repo.ReadBlob(at.now.ID)
		for i := 0; i < min(len(old), len(now)-1) && old[i] == now[i]; i++ {
			if old[i] == '\n' {
				d.Line++
			}
		}
	}
	return d
}

func sentenceOf(d work.Doubt) string { return text.Line(mask.Text(d.String()), 300) }
