package checks

import (
	"context"
	"sync"

	"ralph/internal/proc"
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

// Clashes is what has been learnt of checks that get in each other's way, by command.
type Clashes struct {
	alone   sync.Map // it failed beside other checks, and passed with none
	servers sync.Map // it has been seen to listen on a fixed port
}

// NewLocal returns a run's.
func NewLocal(env *project.Env, ws *provision.Workspaces) *Local { return &Local{&Clashes{}, env, ws} }

// Run stops at the first check to fail. One that fails beside other checks is
// tried alone. Each try starts from a clean tree again.
func (l *Local) Run(
	ctx context.Context, lease *provision.Lease, commit string, checks []work.Command,
) (r work.CheckResult, err error) {
	retries, suspect := map[string]int{}, ""
	for {
		var overlapped bool
		r.Failed, overlapped, err = l.runAll(ctx, lease, commit, checks, suspect, func(c work.Command) {
			if retries[c.Shell] > 0 {
				r.Flaky = append(r.Flaky, c.Shell)
			}
		})
		switch failed := r.Failed; {
		case failed == nil || failed.Shell == "" || failed.Unstartable || failed.Denied:
			return r, err
		case overlapped:
			suspect = failed.Shell
			lease.Action.Report(failed.Failure) // which ends the checks of the work on top of this
		case retries[failed.Shell] == l.env.Config.VerifyRetries:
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
) (failed *work.FailedCommand, overlapped bool, err error) {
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
		if failed, overlapped, err = l.runOne(ctx, lease, c, c.Shell == suspect); err != nil || failed != nil {
			break
		}
		passed(c)
	}
	return failed, overlapped, err
}

var portTaken = text.Regexp(`(?i)address already in use|EADDRINUSE|port \d+ is (already )?in use`)

// runOne runs a check beside others, unless it is known or suspected to need the machine to itself.
func (l *Local) runOne(ctx context.Context, lease *provision.Lease, c work.Command, suspected bool) (
	failed *work.FailedCommand, overlapped bool, err error,
) {
	_, known := l.alone.Load(c.Shell)
	slot, err := admit(ctx, l.env.Repo.StateDir(), known || suspected)
	if err != nil {
		return nil, false, err
	}
	listened := false
	stopWatching := proc.WatchPorts(lease.Action.ID, func() {
		listened = true
		l.servers.Store(c.Shell, true)
	})
	failed, output, err := lease.Run(ctx, c, lease.Action.Task.Candidate.Onto)
	stopWatching()
	overlapped = slot.leave()
	if failed != nil || err != nil {
		return failed, overlapped, err
	}
	_, serves := l.servers.Load(c.Shell)
	missedItsPort := serves && !listened
	switch name := text.Line(c.Shell, 200); {
	case overlapped && (missedItsPort || portTaken().MatchString(output)):
		failed = &work.FailedCommand{Shell: c.Shell}
		failed.Summary = name + " may have passed against the server of another check"
	case suspected:
		if _, said := l.alone.LoadOrStore(c.Shell, true); !said {
			l.env.Notice(name + " failed beside another check and passed alone, so it now runs alone")
		}
	}
	return failed, overlapped, err
}
