package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"ralph/internal/project"
	"ralph/internal/prompt"
	"ralph/internal/provision"
	"ralph/internal/work"
)

// Remote runs checks on another machine.
type Remote interface {
	// MayCheck reports whether it takes an action's candidate.
	MayCheck(context.Context, work.Action) (bool, error)
	Check(ctx context.Context, a work.Action, commit string, checks []work.Command) (work.CheckResult, error)
}

// Judge is that of one run.
type Judge struct {
	List   *List
	Local  *Local
	Remote Remote // may be nil

	results results

	mu      sync.Mutex
	failed  map[treeCheck]bool
	flaky   []string
	vouched map[string][]string // by tree, the commands that it must pass
	answers map[string]*answer
}

// treeCheck is a command on one tree.
type treeCheck struct{ tree, shell string }

// New returns a judge that runs the checks on this machine.
func New(list *List, local *Local) *Judge {
	return &Judge{
		List: list, Local: local,
		failed: map[treeCheck]bool{}, vouched: map[string][]string{}, answers: map[string]*answer{},
		results: results{passed: map[string]bool{}, running: map[string]chan struct{}{}},
	}
}

// Step tests the candidate's tree.
func (j *Judge) Step() work.StepKind { return work.StepTest }

// Version is that of the list.
func (j *Judge) Version() string { return j.List.Version() }

// Judge sends back a candidate that fails a check. It says whether that check failed without the work too,
// or else whether it passes without what has landed since the work began.
func (j *Judge) Judge(ctx context.Context, a work.Action) (work.Verdict, error) {
	c, trial := a.Task.Candidate, j.Local.env.Trial
	checks := j.List.For(a.Def, c.Onto)
	if a.Task.Undoing() { // the task's own checks are for its work, which is going
		checks = j.List.Project(c.Onto)
	}
	checks = slices.Clone(checks)
	for i := range checks {
		checks[i].LastAttempt = j.Local.workspaces.IsLastAttempt(a)
	}
	base, _ := j.Local.env.Repo.TreeOf(c.Onto)
	// A new commit with its base's own tree is not vouched for, or a failure there would be blamed on the work.
	if base != c.Tree || c.Commit == c.Onto {
		j.Vouch(c.Tree, Shells(checks))
	}
	if !trial && len(checks) == 0 {
		return work.SendBackIf(nil), nil
	}
	failed, err := j.check(ctx, a, base, checks)
	if failed == nil {
		return work.SendBackIf(nil), err
	}
	if err == nil && !trial && !failed.Preexisting && !failed.NeverRan() {
		failed.Race, err = j.passesOnOwnBase(ctx, a, checks, failed)
	}
	return work.SendBackIf(&failed.Failure), err
}

// check runs the checks on the candidate. If one of the project's fails, it runs that on the base tree too.
func (j *Judge) check(
	ctx context.Context, a work.Action, base string, checks []work.Command,
) (failed *work.FailedCommand, err error) {
	c := a.Task.Candidate
	run, end := j.runner(ctx, a)
	defer end(&err)
	failed, err = j.once(ctx, question{a, c.Tree, checks, true}, func() (*work.FailedCommand, error) {
		return run(a, c.Commit, checks)
	})
	if err != nil || failed == nil {
		return nil, err
	}
	if failed.Denied {
		return failed, nil
	}
	var check work.Command // stays empty if it was the setup that failed
	if at := slices.Index(Shells(checks), failed.Shell); at >= 0 {
		check = checks[at]
	}
	if check.Project && !j.Local.env.Trial {
		a.Report(failed.Failure)
		a.Updates = onlyPlaces(a)
		a.ID += project.BaselineSuffix
		q := question{Action: a, tree: base, checks: []work.Command{check}}
		failed.Preexisting, err = j.fails(a, c.Onto, q.checks, func() (*work.FailedCommand, error) {
			if base == c.Tree {
				return failed, nil
			}
			return j.once(ctx, q, func() (*work.FailedCommand, error) { return run(a, c.Onto, q.checks) })
		})
	}
	// No turn could mend this, so it stops the run and spends no attempt.
	hopeless := failed.Preexisting || a.Task.ID == work.FinalChecks || !check.Project && failed.Missing
	if err == nil && failed.Unstartable && hopeless {
		err = provision.CannotStart(check, failed)
	}
	return failed, err
}

// onlyPlaces keeps a failure on another commit from being taken for the candidate's.
func onlyPlaces(a work.Action) func(work.Update) {
	return func(u work.Update) {
		if _, ok := u.(work.Placed); ok {
			a.Report(u)
		}
	}
}

// acquire returns the workspace for an action's checks, or nil if they run on another machine.
func (j *Judge) acquire(ctx context.Context, a work.Action) (*provision.Lease, error) {
	if j.Remote != nil {
		if remote, err := j.Remote.MayCheck(ctx, a); remote || err != nil {
			return nil, err
		}
	}
	return j.Local.workspaces.Acquire(ctx, a)
}

type runFunc func(a work.Action, commit string, checks []work.Command) (*work.FailedCommand, error)

// runner acquires a workspace for a step's checks only once one of them has to run.
func (j *Judge) runner(ctx context.Context, step work.Action) (_ runFunc, end func(*error)) {
	var lease *provision.Lease
	acquire := sync.OnceValue(func() error {
		acquired, err := j.acquire(ctx, step)
		if err == nil {
			lease = acquired
		}
		return err
	})
	end = func(err *error) {
		if lease != nil {
			lease.End(err)
		}
	}
	return func(a work.Action, commit string, checks []work.Command) (*work.FailedCommand, error) {
		if err := acquire(); err != nil {
			return nil, err
		}
		return j.run(ctx, lease, a, commit, checks)
	}, end
}

// run runs checks where acquire has chosen.
func (j *Judge) run(
	ctx context.Context, lease *provision.Lease, a work.Action, commit string, checks []work.Command,
) (_ *work.FailedCommand, err error) {
	var result work.CheckResult
	if lease == nil {
		result, err = j.Remote.Check(ctx, a, commit, checks)
	} else {
		lease.Action = a
		result, err = j.Local.Run(ctx, lease, commit, checks)
	}
	if err != nil {
		return result.Failed, err
	}
	return result.Failed, j.noteResult(a.Task.Candidate, commit, checks, result)
}

// noteResult finds the checks that both fail and pass on one tree.
func (j *Judge) noteResult(c *work.Candidate, commit string, checks []work.Command, r work.CheckResult) (err error) {
	tree := c.Files // a tick explains no change of verdict
	if commit != c.Commit {
		tree, err = j.Local.env.Repo.TreeOf(commit)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, shell := range Shells(checks) {
		if r.Failed != nil && (r.Failed.Shell == shell || r.Failed.Shell == "") {
			j.failed[treeCheck{tree, r.Failed.Shell}] = true
			break
		}
		failedBefore := j.failed[treeCheck{tree, shell}] || slices.Contains(r.Flaky, shell)
		if failedBefore && !slices.Contains(j.flaky, shell) {
			j.flaky = append(j.flaky, shell)
			j.Local.workspaces.Runs.Of(shell).Flaky.Store(true)
		}
	}
	return err
}

// Flaky returns those checks.
func (j *Judge) Flaky() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.flaky)
}

// Vouch notes a tree that need not be tried without the work on top of it. A
// verdict on top of a candidate counts only if that lands, and so only if it passes.
func (j *Judge) Vouch(tree string, commands []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.vouched[tree] = commands
}

// isVouched is true only of the candidate's base. Any other tree may be that of an attempt which failed.
func (j *Judge) isVouched(a work.Action, tree string, checks []work.Command) bool {
	if base, _ := j.Local.env.Repo.TreeOf(a.Task.Candidate.Onto); tree != base {
		return false
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return !slices.ContainsFunc(checks, func(c work.Command) bool { return !slices.Contains(j.vouched[tree], c.Shell) })
}

// answer is whether a tree fails some checks. Whoever is finding out has it locked.
type answer struct {
	sync.Mutex
	known, fails bool
}

// fails finds out once whether a commit fails the last of some checks, however many tasks ask.
func (j *Judge) fails(
	a work.Action, commit string, checks []work.Command, try func() (*work.FailedCommand, error),
) (bool, error) {
	tree, err := j.Local.env.Repo.TreeOf(commit)
	if err != nil || j.isVouched(a, tree, checks[len(checks)-1:]) {
		return false, err
	}
	key := fmt.Sprintf("%s %q", tree, Shells(checks))
	j.mu.Lock()
	found := cmp.Or(j.answers[key], &answer{})
	j.answers[key] = found
	j.mu.Unlock()
	found.Lock()
	defer found.Unlock()
	if !found.known {
		failed, err := try()
		if err != nil {
			return false, err
		}
		found.known, found.fails = true, failed != nil
	}
	return found.fails, nil
}

// Brief tells the agent what its work must pass.
func (j *Judge) Brief(c work.Prompt, a work.Action) {
	checks := prompt.Fence(strings.Join(Shells(j.List.For(a.Def, a.Tip)), "\n"))
	switch {
	case checks == "":
	case a.Def.Kind == work.ChatKind:
		c.Add("The checks", "ralph runs these on a proposal, and tells the user whether they pass:", checks)
	case !a.Task.ReadOnly:
		c.AddCommon("The checks",
			"Your work lands only if each of these exits 0, in a fresh checkout that has none of your ignored files:", checks)
	}
}
