package evidence

import (
	"cmp"
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ralph/internal/clash"
	"ralph/internal/git"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Run is one of the two that a change may need.
type Run int

// The runs.
const (
	NewTests Run = iota // the change's tests, on the code from before it
	OldTests            // the tests from before it, on its code
)

// A Runner runs checks for a change.
type Runner interface {
	// Try returns the first check to fail on a commit, or nil. Plain says whether an output shows its cause.
	Try(ctx context.Context, run Run, commit string, checks []work.Command, plain func(output string) bool) (
		*work.FailedCommand, error)
	// Fails reports whether a commit fails the last of the checks. It may know that without a run.
	Fails(ctx context.Context, run Run, commit string, checks []work.Command) (bool, error)
}

// Options say how a change's runs are made.
type Options struct {
	Together bool // the two may go on at once
	// Unchecked is the change as a commit, unless it is known to pass the checks.
	Unchecked string
}

// result is what a run has shown.
type result struct {
	failed *work.FailedCommand // for the sake of the tests that differ, and nothing else
	unsure string              // if none did: why a check's failure showed nothing
	passed bool                // every check
	unrun  *work.Doubt         // if all passed: a new file of tests that they cannot have run
}

// Settle makes the runs that are owed, and returns the proof.
func (c *Change) Settle(ctx context.Context, r Runner, o Options) (*work.Proof, error) {
	var withNew, withOld result
	var newErr, oldErr error
	newCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	tryNew := sync.OnceFunc(func() {
		if c.owes(NewTests) && newCtx.Err() == nil {
			withNew, newErr = c.try(newCtx, r, o, NewTests)
		}
	})
	if o.Together {
		go tryNew()
	}
	if c.owes(OldTests) {
		withOld, oldErr = c.try(ctx, r, o, OldTests)
	}
	settled := withOld.failed != nil || oldErr != nil // whatever the other shows
	if settled {
		cancel()
	}
	tryNew() // or wait for it
	if settled {
		newErr = nil
	}
	if !settled && newErr == nil && withNew.passed {
		withNew.unrun, newErr = c.findUnrun(ctx, r)
	}
	if err := cmp.Or(ctx.Err(), oldErr, newErr); err != nil {
		return nil, err
	}
	return c.proof(withNew, withOld), nil
}

// try looks for a check that fails for the sake of the tests. It goes on past one that fails for another reason.
func (c *Change) try(ctx context.Context, r Runner, o Options, run Run) (found result, err error) {
	commit, control, err := c.commits(run)
	if err != nil {
		return found, err
	}
	checks := slices.Clone(c.testing)
	for {
		failed, err := r.Try(ctx, run, commit, checks, c.namesATest)
		if err != nil || failed == nil {
			found.passed = len(checks) == len(c.testing)
			return found, err
		}
		at := slices.IndexFunc(checks, func(check work.Command) bool { return check.Shell == failed.Shell })
		if at < 0 {
			return result{unsure: "setup fails there"}, nil
		}
		fails := func(commit string) bool {
			failing, failsErr := r.Fails(ctx, run, commit, checks[:at+1])
			err = errors.Join(err, failsErr)
			return failing
		}
		switch name := quote(failed.Shell); {
		case failed.TimedOut:
			found.unsure = name + " times out there"
		case clash.PortTaken().MatchString(failed.Output): // even alone, as by an agent that runs the tests
			found.unsure = name + " finds its port taken there"
		case failed.Denied, failed.Missing:
			found.unsure = name + " cannot run there"
		case lowCoverage().MatchString(failed.Output) && !failingTest().MatchString(failed.Output):
		case o.Unchecked != "" && fails(o.Unchecked):
			found.unsure = name + " fails on the commit itself"
		case c.needsControl(run, checks[at], failed.Output) && fails(control):
			if run == NewTests {
				found.unsure = name + " fails on the old code with or without them"
			}
		default:
			return result{failed: failed}, err
		}
		wasLast := at == len(checks)-1 // and those before it have passed
		if wasLast || err != nil {
			return found, err
		}
		checks = slices.Delete(checks, at, at+1)
	}
}

// needsControl reports whether a check's failure counts only if the check passes on the control.
func (c *Change) needsControl(run Run, check work.Command, output string) bool {
	if run == NewTests { // a project's first test has no control that passes: most runners fail with no tests
		return !slices.ContainsFunc(c.tests, func(f place) bool { return f.isNewAndFailsIn(output) })
	}
	// If the project's check was red, and is green only with tests that were rewritten, those did it.
	return !c.rewrites || !check.Project
}

// findUnrun explains why tests that need the new code have passed without it. Checks may leave out a whole suite,
// or only build, and that is the project's choice. So there is a doubt only if they fail with the file's peers broken.
func (c *Change) findUnrun(ctx context.Context, r Runner) (*work.Doubt, error) {
	unrun, err := c.diff.Unrun()
	if err != nil || unrun == nil || len(unrun.Peers) == 0 {
		return nil, err
	}
	blob, err := c.diff.Repo.WriteBlob([]byte(") ralph broke this file, to see whether the checks run it\n"))
	if err != nil {
		return nil, err
	}
	changes := slices.Clone(c.manifests)
	for _, peer := range unrun.Peers {
		changes = append(changes, git.Change{Path: peer, New: git.Entry{Mode: "100644", ID: blob}})
	}
	commit, err := c.amended(c.diff.From, changes, "The old code, with its tests broken")
	if err != nil {
		return nil, err
	}
	failed, err := r.Try(ctx, NewTests, commit, c.testing, func(string) bool { return true })
	if failed == nil {
		return nil, err
	}
	return &unrun.Doubt, err
}

// commits returns what a run is made on, and a control that differs from that only in the tests or only in the code.
// The new tests get the new manifests, or a dependency that they need would pass for code.
func (c *Change) commits(run Run) (commit, control string, err error) {
	control = c.diff.From
	if run == OldTests {
		commit, err = c.amended(c.diff.To, c.oldTests, "The old tests, on the new code")
		return commit, control, err
	}
	if len(c.manifests) > 0 {
		if control, err = c.amended(control, c.manifests, "The old code, with the new dependencies"); err != nil {
			return "", "", err
		}
	}
	commit, err = c.amended(control, c.newTests, "The new tests, on the old code")
	return commit, control, err
}

// amended commits a tree with some changes, on top of the old code.
func (c *Change) amended(tree string, changes []git.Change, subject string) (string, error) {
	tree, err := c.diff.Repo.Amend(tree, changes)
	if err != nil {
		return "", err
	}
	return c.diff.Repo.ScratchCommit(tree, c.diff.From, subject)
}

// namesATest leaves out the lines in which a runner lists the files that it runs, or that pass.
func (c *Change) namesATest(output string) bool {
	output = listedFile().ReplaceAllString(output, "")
	return slices.ContainsFunc(c.tests, func(f place) bool { return f.isNamedIn(output) })
}

func (p place) isNamedIn(output string) bool { return strings.Contains(output, path.Base(p.path)) }

// isNewAndFailsIn reports whether the old code lacks the file, and a line of the output blames it.
func (p place) isNewAndFailsIn(output string) bool {
	if !p.old.Absent() || !p.isNamedIn(output) {
		return false
	}
	name := `(?:.*[^\w.\n-])?` + regexp.QuoteMeta(strings.ToValidUTF8(path.Base(p.path), "?"))
	const byRunner = `^\W*(?:FAIL|FAILED|ERROR|not ok|File|test at|location:) `
	const byCompiler = `:\d+:\d+: (?:error|undefined)`
	return regexp.MustCompile(`(?m)` + byRunner + name + `\b|^` + name + byCompiler).MatchString(output)
}

var (
	// Code without its tests, or tests without their code, may miss a floor on coverage though no test fails.
	lowCoverage = text.Regexp(`(?i)coverage.*(threshold|not (reached|met)|fail.under|less than|below)`)
	listedFile  = text.Regexp(`(?m)^\s*(PASS|ok|✓|✔|Running) .*|^\S+\.py( [.s]+|::\S+ PASSED) *(\[ *\d+%\])?$`)
	failingTest = text.Regexp(`(?m)\b[1-9]\d* (failed|failing|errors?)\b|^\s*(--- FAIL|FAILED|not ok)\b`)
)

func quote(command string) string { return "`" + text.Line(command, 80) + "`" }
