package checks

import (
	"context"

	"ralph/internal/project"
	"ralph/internal/provision"
	"ralph/internal/text"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// Local runs checks on this machine.
type Local struct {
	*Clashes
	env        *project.Env
	workspaces *provision.Workspaces
}

// NewLocal returns a run's.
func NewLocal(env *project.Env, ws *provision.Workspaces) *Local { return &Local{&Clashes{}, env, ws} }

// Run stops at the first check to fail, which it tries again as often as verify_retries says.
func (l *Local) Run(
	ctx context.Context, lease *provision.Lease, commit string, checks []work.Command,
) (work.CheckResult, error) {
	return l.run(ctx, lease, commit, checks, func(*work.FailedCommand) bool { return false })
}

// run does not retry a failure that is sure. One that may be a clash it tries alone, at no retry.
// Each try starts from a clean tree again.
func (l *Local) run(
	ctx context.Context, lease *provision.Lease, commit string, checks []work.Command,
	sure func(*work.FailedCommand) bool,
) (r work.CheckResult, err error) {
	retries, suspect := map[string]int{}, ""
	for {
		var clashed bool
		r.Failed, clashed, err = l.runAll(ctx, lease, commit, checks, suspect, func(c work.Command) {
			if retries[c.Shell] > 0 {
				r.Flaky = append(r.Flaky, c.Shell)
			}
		})
		switch failed := r.Failed; {
		case failed == nil || failed.Shell == "" || failed.Unstartable || failed.Denied:
			return r, err
		case clashed:
			suspect = failed.Shell
			lease.Action.Report(failed.Failure) // which ends the checks of the work on top of this
		case retries[failed.Shell] == l.env.Config.VerifyRetries || sure(failed):
			return r, err
		default:
			retries[failed.Shell]++
			suspect = ""
		}
	}
}

// runAll lays out a commit afresh, and runs the checks up to the first to fail. The suspect runs alone.
func (l *Local) runAll(
	ctx context.Context, lease *provision.Lease, commit string, checks []work.Command, suspect string,
	passed func(work.Command),
) (failed *work.FailedCommand, clashed bool, err error) {
	if _, err := lease.Snapshot(l.env.Saving, ""); err != nil { // saves a borrowed checkout; no other has a claim
		return nil, false, err
	}
	failure, err := lease.Prepare(ctx, workspace.Layout{Commit: commit, Base: lease.Action.Task.Candidate.Onto})
	if err != nil {
		return nil, false, err
	} else if failure != nil {
		return &work.FailedCommand{Failure: *failure}, false, nil
	}
	for _, c := range checks {
		if failed, clashed, err = l.runOne(ctx, lease, c, c.Shell == suspect); err != nil || failed != nil {
			break
		}
		passed(c)
	}
	return failed, clashed, err
}

// runOne runs a check beside others, unless it is known or suspected to need the machine to itself.
func (l *Local) runOne(ctx context.Context, lease *provision.Lease, c work.Command, suspected bool) (
	failed *work.FailedCommand, clashed bool, err error,
) {
	command := l.of(c.Shell)
	slot, err := admit(ctx, l.env.Repo.StateDir(), c.Alone || suspected || command.alone.Load())
	if err != nil {
		return nil, false, err
	}
	run := command.watch(lease.Action.ID)
	failed, output, err := lease.Run(ctx, c, lease.Action.Task.Candidate.Onto)
	run.end()
	overlapped := slot.leave()
	switch name := text.Line(c.Shell, 200); {
	case err != nil:
		return nil, false, err
	case failed != nil:
		return failed, overlapped && run.mayHaveClashed(failed, output), nil
	case overlapped && run.usedAnothersServer(output):
		failed = &work.FailedCommand{Shell: c.Shell}
		failed.Summary = name + " may have passed against the server of another check"
		return failed, true, nil
	case suspected && !command.alone.Swap(true):
		l.env.Notice(name + " failed beside another check and passed alone, so it now runs alone")
	}
	return nil, false, nil
}
