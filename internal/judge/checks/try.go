package checks

import (
	"context"
	"slices"

	"ralph/internal/project"
	"ralph/internal/work"
)

// Try runs checks, up to the first to fail, on a commit that is not the candidate. They may well
// fail there, so that is no news of the task's and says nothing of flakes. Plain says
// whether a failure's output shows its cause; any other may be a clash or a flake.
func (j *Judge) Try(
	ctx context.Context, a work.Action, commit string, checks []work.Command, plain func(output string) bool,
) (*work.FailedCommand, error) {
	tree, err := j.Local.env.Repo.TreeOf(commit)
	if err != nil || j.isVouched(a, tree, checks) {
		return nil, err
	}
	a.Updates = nil
	return j.once(ctx, question{Action: a, tree: tree, checks: checks}, func() (*work.FailedCommand, error) {
		return j.try(ctx, a, commit, checks, plain)
	})
}

func (j *Judge) try(
	ctx context.Context, a work.Action, commit string, checks []work.Command, plain func(string) bool,
) (_ *work.FailedCommand, err error) {
	// The commit has no file that the candidate and its base both lack, so it may go wherever those may.
	lease, err := j.acquire(ctx, a)
	if err != nil {
		return nil, err
	}
	if lease == nil {
		result, err := j.Remote.Check(ctx, a, commit, checks)
		return result.Failed, err
	}
	defer lease.End(&err)
	lease.Unlogged = a.Kind == "" // it is no step of a run
	result, err := (&series{Local: j.Local, lease: lease, commit: commit, checks: checks, explains: plain}).run(ctx)
	return result.Failed, err
}

// Fails reports whether a commit fails the last of some checks, for which those before it may build.
func (j *Judge) Fails(ctx context.Context, a work.Action, commit string, checks []work.Command) (bool, error) {
	return j.fails(a, commit, checks, func() (*work.FailedCommand, error) {
		return j.Try(ctx, a, commit, checks, func(string) bool { return false })
	})
}

// passesOnOwnBase reports whether work gets past the check that it has failed, on the commit that its agent had.
// Then it has lost a race, though git found no conflict.
func (j *Judge) passesOnOwnBase(
	ctx context.Context, a work.Action, checks []work.Command, failed *work.FailedCommand,
) (bool, error) {
	own := j.Local.env.OnOwnBase(a, a.Task.Candidate.Onto)
	if own == nil {
		return false, nil
	}
	a.Report(failed.Failure)
	// Setup has passed on that commit for the turn, so a failure there now is an outage.
	a.ID, a.Task.Candidate, a.Tip = a.ID+project.OwnBaseSuffix, own, own.Onto
	if at := slices.Index(Shells(checks), failed.Shell); at >= 0 { // or it was the setup
		checks = checks[:at+1]
	}
	known := Shells(j.List.For(a.Def, own.Onto))
	if failed.Shell != "" && !slices.Contains(known, failed.Shell) { // the check itself came with the newer work
		return true, nil
	}
	checks = slices.DeleteFunc(slices.Clone(checks), func(c work.Command) bool { return !slices.Contains(known, c.Shell) })
	for i := range checks {
		checks[i].Once = !checks[i].LastAttempt // the repair is due either way, and is waiting
	}
	failed, err := j.Try(ctx, a, own.Commit, checks, nil)
	return failed == nil && err == nil, err
}
