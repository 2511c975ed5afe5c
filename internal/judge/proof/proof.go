// Package proof is the judge that works out a candidate's evidence, and the doubts about it. It refuses nothing.
package proof

import (
	"context"
	"slices"

	"ralph/internal/evidence"
	"ralph/internal/inspect"
	"ralph/internal/project"
	"ralph/internal/work"
)

// Checks runs a project's checks on other commits than the candidate.
type Checks interface {
	Try(ctx context.Context, a work.Action, commit string, checks []work.Command, plain func(output string) bool) (
		*work.FailedCommand, error)
	Fails(ctx context.Context, a work.Action, commit string, checks []work.Command) (bool, error)
}

// Judge is that of one run.
type Judge struct {
	env      *project.Env
	checks   Checks
	checksOf func(def work.Definition, onto string) []work.Command
}

// New returns a run's. ChecksOf lists a task's checks, for its work on top of a commit.
func New(env *project.Env, checks Checks, checksOf func(def work.Definition, onto string) []work.Command) *Judge {
	return &Judge{env, checks, checksOf}
}

// Step is that of the checks.
func (j *Judge) Step() work.StepKind { return work.StepTest }

// Concurrent is false in a shared checkout, which has room for one run at a time.
func (j *Judge) Concurrent(a work.Action) bool { return !a.Shared }

// Expect returns a candidate's proof as far as that is known without a run.
func (j *Judge) Expect(a work.Action, c work.Candidate) (*work.Proof, error) {
	t, checks := &a.Task, j.checksOf(a.Def, c.Onto)
	same := func(shell string, check work.Command) bool { return shell == check.Shell }
	if known := t.Proof(); known != nil && slices.EqualFunc(known.Checks, checks, same) {
		return known, nil
	}
	change, err := j.read(a, c, checks)
	if err != nil {
		return nil, err
	}
	p := change.Expected()
	p.On = t.Judged()
	if t.DoneByParts() {
		p.Evidence, p.Untested = work.Unproven, "it was split, and only its checks show that the parts make the whole"
	} else if t.ClaimsDone() {
		p.Evidence, p.Untested = work.Unproven, "no file is changed, and only its agent says that none need be"
	}
	return p, nil
}

func (j *Judge) read(a work.Action, c work.Candidate, checks []work.Command) (*evidence.Change, error) {
	task := evidence.Task{Checks: checks, MayChangeTests: a.Task.MayCutTests}
	if !a.Def.Round && a.Task.Judged() != "" { // a round does only a part of what its prompt names
		task.Text = inspect.TaskText(a)
	}
	diff, err := inspect.Compare(j.env.Repo, c.Onto, c.Files)
	if err != nil {
		return nil, err
	}
	return evidence.Read(diff, task)
}

// Judge makes the runs that the candidate's proof owes.
func (j *Judge) Judge(ctx context.Context, a work.Action) (work.Verdict, error) {
	v, c := work.Verdict{Decision: work.Pass}, a.Task.Candidate
	if !c.Proof.Owed() {
		return v, nil
	}
	change, err := j.read(a, *c, j.checksOf(a.Def, c.Onto))
	if err != nil {
		return v, err
	}
	v.Proof, err = change.Settle(ctx, Runner{j.checks, a}, evidence.Options{Together: j.Concurrent(a)})
	if err != nil {
		return v, err
	}
	v.Proof.On = c.Proof.On
	return v, nil
}

// Runner makes the runs of one action, each under an id of its own.
type Runner struct {
	Checks Checks
	Action work.Action
}

var suffixes = map[evidence.Run]string{
	evidence.NewTests: project.NewTestsSuffix, evidence.OldTests: project.OldTestsSuffix,
}

// Try is that of evidence.Runner.
func (r Runner) Try(
	ctx context.Context, run evidence.Run, commit string, checks []work.Command, plain func(string) bool,
) (*work.FailedCommand, error) {
	r.Action.ID += suffixes[run]
	return r.Checks.Try(ctx, r.Action, commit, checks, plain)
}

// Fails is that of evidence.Runner.
func (r Runner) Fails(ctx context.Context, run evidence.Run, commit string, checks []work.Command) (bool, error) {
	r.Action.ID += suffixes[run] + project.BaselineSuffix
	return r.Checks.Fails(ctx, r.Action, commit, checks)
}
