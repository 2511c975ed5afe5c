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
	// plain is set if the checks may well fail. It says whether a failure's output shows its cause.
	plain func(output string) bool

	retries map[string]int
	flaky   []string
	suspect *checkRun     // it may have clashed, so its command is to run alone
	held    chan struct{} // a command's confirming, if this series has that
}

// run tries again after a clash, and after another failure as often as verify_retries says.
func (s *series) run(ctx context.Context) (work.CheckResult, error) {
	s.retries = map[string]int{}
	defer s.release()
	for {
		failed, clashed, err := s.runAll(ctx)
		if s.suspect = clashed; clashed != nil {
			continue
		}
		if failed == nil || failed.Shell == "" || neverRan(failed) || s.isExplained(failed) ||
			s.retries[failed.Shell] == s.env.Config.VerifyRetries {
			return work.CheckResult{Failed: failed, Flaky: s.flaky}, err
		}
		s.release()
		s.retries[failed.Shell]++
	}
}

func neverRan(failed *work.FailedCommand) bool { return failed.Unstartable || failed.Denied }

func (s *series) isExplained(failed *work.FailedCommand) bool {
	return s.plain != nil && (failed.TimedOut || s.plain(failed.Output)) // a second wait would show no more
}

// runAll lays out the commit afresh, and runs the checks up to the first to fail.
func (s *series) runAll(ctx context.Context) (failed *work.FailedCommand, clashed *checkRun, err error) {
	lease := s.lease
	if _, err := lease.Snapshot(s.env.Saving, ""); err != nil { // saves a borrowed checkout; no other has a claim
		return nil, nil, err
	}
	failure, err := lease.Prepare(ctx, workspace.Layout{Commit: s.commit, Base: lease.Action.Task.Candidate.Onto})
	if err != nil {
		return nil, nil, err
	} else if failure != nil {
		return &work.FailedCommand{Failure: *failure}, nil, nil
	}
	for _, c := range s.checks {
		if failed, clashed, err = s.runOne(ctx, c); err != nil || failed != nil {
			break
		}
		if s.retries[c.Shell] > 0 {
			s.flaky = append(s.flaky, c.Shell)
		}
	}
	return failed, clashed, err
}

// runOne runs a check beside others, unless it is known or suspected to need the machine to itself.
// It returns the run if a clash may have decided it.
func (s *series) runOne(ctx context.Context, c work.Command) (_ *work.FailedCommand, clashed *checkRun, _ error) {
	command, a := s.of(c.Shell), s.lease.Action
	suspected := s.suspect != nil && s.suspect.command == command
	slot, err := admit(ctx, s.env.Repo.StateDir(), c.Alone || suspected || command.runsAlone.Load())
	if err != nil {
		return nil, nil, err
	}
	run := s.begin(command, a.ID, s.plain == nil)
	failed, output, err := s.lease.Run(ctx, c, a.Task.Candidate.Onto)
	beside := s.end(run, failed, err)
	overlapped := slot.leave()
	switch name := text.Line(c.Shell, 200); {
	case err != nil:
		return nil, nil, err
	case suspected && run.failedLike(s.suspect):
		command.shares.Store(true)
	case suspected && failed == nil && !command.runsAlone.Swap(true):
		s.env.Notice(name + " failed beside another check and passed alone, so it now runs alone")
	case overlapped && failed == nil && run.usedAnothersServer(output):
		failed = &work.FailedCommand{Shell: c.Shell}
		failed.Summary = name + " may have passed against the server of another check"
		s.makeWay(failed)
		return failed, run, nil
	case overlapped && failed != nil && s.isInDoubt(ctx, run, beside):
		return failed, run, nil
	}
	return failed, nil, nil
}

// isInDoubt reports whether a run that failed beside others is to be made again alone.
func (s *series) isInDoubt(ctx context.Context, run *checkRun, beside []*checkRun) bool {
	s.release()
	switch {
	case neverRan(run.failed):
		return false
	case s.isExplained(run.failed):
		return run.usesShared() && !run.failed.TimedOut
	case run.showsClash():
		s.makeWay(run.failed)
		return true
	case run.failedByItself(ctx, beside):
		return false
	}
	s.makeWay(run.failed)
	select { // one run alone may answer for all who are in doubt of the command
	case run.command.confirming <- struct{}{}:
		s.held = run.command.confirming
	case <-ctx.Done():
	}
	return !run.shares() || run.showsClash()
}

// makeWay ends the checks of the work on top of a failure, which a run alone would have to wait for.
func (s *series) makeWay(failed *work.FailedCommand) {
	if s.anyRunning() {
		s.lease.Action.Report(failed.Failure)
	}
}

func (s *series) release() {
	if s.held != nil {
		<-s.held
		s.held = nil
	}
}
