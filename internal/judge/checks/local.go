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
	env        *project.Env
	workspaces *provision.Workspaces
}

// NewLocal returns a run's.
func NewLocal(env *project.Env, ws *provision.Workspaces) *Local { return &Local{env, ws} }

// Run runs checks that should pass, up to the first to fail.
func (l *Local) Run(
	ctx context.Context, lease *provision.Lease, commit string, checks []work.Command,
) (work.CheckResult, error) {
	return (&series{Local: l, lease: lease, commit: commit, checks: checks}).run(ctx)
}

// A series is the tries of some checks on one commit. Each starts from a clean tree.
type series struct {
	*Local
	lease  *provision.Lease
	commit string
	checks []work.Command
	// explains, if set, says whether a failure's output shows a cause that is the commit's.
	explains func(output string) bool

	retries map[string]int
	flaky   []string
	suspect string // the command that may have clashed, and so is to run alone
}

// run tries again after what may be a clash, and after another failure as often as verify_retries says.
func (s *series) run(ctx context.Context) (work.CheckResult, error) {
	s.retries = map[string]int{}
	for {
		switch failed, void, err := s.runAll(ctx); {
		case void:
			s.suspect = failed.Shell
			s.lease.Action.Report(failed.Failure) // which ends the checks of the work on top of this
		case failed == nil || failed.Shell == "" || failed.NeverRan() || s.isExplained(failed) ||
			s.checks[0].Once || s.retries[failed.Shell] == s.env.Config.VerifyRetries:
			return work.CheckResult{Failed: failed, Flaky: s.flaky}, err
		default:
			s.retries[failed.Shell]++
			s.suspect = ""
		}
	}
}

func (s *series) isExplained(failed *work.FailedCommand) bool {
	return s.explains != nil && (failed.TimedOut || s.explains(failed.Output)) // a second wait would show no more
}

// runAll lays out the commit afresh, and runs the checks up to the first to fail.
func (s *series) runAll(ctx context.Context) (failed *work.FailedCommand, void bool, err error) {
	lease := s.lease
	if _, err := lease.Snapshot(s.env.Saving, ""); err != nil { // saves a borrowed checkout; no other has a claim
		return nil, false, err
	}
	failure, err := lease.Prepare(ctx, workspace.Layout{Commit: s.commit, Base: lease.Action.Task.Candidate.Onto})
	if err != nil {
		return nil, false, err
	} else if failure != nil {
		return &work.FailedCommand{Failure: *failure}, false, nil
	}
	for _, c := range s.checks {
		if failed, void, err = s.runOne(ctx, c); err != nil || failed != nil {
			break
		}
		if s.retries[c.Shell] > 0 {
			s.flaky = append(s.flaky, c.Shell)
		}
	}
	return failed, void, err
}

// runOne runs a check beside others, unless it is known or suspected to need the machine to itself.
// The run is void if a clash may have decided it.
func (s *series) runOne(ctx context.Context, c work.Command) (_ *work.FailedCommand, void bool, _ error) {
	command, suspected := s.workspaces.Habits(c), c.Shell == s.suspect
	wouldBeVoid := s.explains != nil && (command.UsesShared() || command.NamedNoTest.Load()) ||
		c.Once && command.UsesShared()
	o, err := s.lease.Run(ctx, c, s.lease.Action.Task.Candidate.Onto, suspected || wouldBeVoid || command.RunsAlone.Load())
	switch name := text.Line(c.Shell, 200); {
	case err != nil:
		return nil, false, err
	case o.Failed != nil:
		if s.explains != nil {
			command.NamedNoTest.Store(!s.isExplained(o.Failed))
		}
		return o.Failed, !c.Once && s.isInDoubt(o), nil
	case o.Overlapped && o.UsedAnothersServer(o.Output):
		failed := &work.FailedCommand{Shell: c.Shell}
		failed.Summary = name + " may have passed against the server of another check"
		return failed, true, nil
	case suspected && !command.RunsAlone.Swap(true):
		s.env.Notice(name + " failed beside another check and passed alone, so it now runs alone")
	}
	return nil, false, nil
}

// isInDoubt reports whether a failure has to be confirmed alone.
func (s *series) isInDoubt(o provision.Outcome) bool {
	switch {
	case s.explains == nil:
		return o.InDoubt
	case !o.Overlapped || o.Failed.NeverRan() || o.Failed.TimedOut:
		return false
	}
	return !s.isExplained(o.Failed) || o.ShowsSign(o.Failed) // a clash would make false evidence, which nothing corrects
}
