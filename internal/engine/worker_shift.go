package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/fleet"
	"ralph/internal/remote"
	"ralph/internal/text"
	"ralph/internal/workspace"
)

// shift is one lease's work on a job.
type shift struct {
	*Run
	worker *Worker
	lease  fleet.Lease
	feed   *fleet.Feed
	holds  func() bool
	order  fleet.Order
	given  remote.Message
	job    job
	saved  fleet.Receipt // the last that this lease pushed
	output string        // of the command for which it failed
}

// Do does a job. It ends early, for one of package fleet's causes, when ctx does.
func (k *Worker) Do(ctx context.Context, lease fleet.Lease, feed *fleet.Feed, holds func() bool) fleet.Result {
	s := &shift{worker: k, lease: lease, feed: feed, holds: holds}
	began, name := time.Now(), text.Line(path.Base(lease.ID), 100)
	k.say("%s: started %s", name, cmp.Or(lease.Agent, "the checks"))
	err := s.do(ctx)
	result := fleet.Result{Worker: k.Name, Saved: s.saved, Done: err == nil}
	switch cause := context.Cause(ctx); {
	case err != nil && cause != nil, errors.Is(cause, fleet.ErrCancelled):
		k.say("%s: ended, since %v", name, cause)
	case err != nil:
		result.Error = text.Head(k.masker.Mask(err.Error()), errorSize)
		result.Output = fleet.Close(s.order.Seal, text.Tail(k.masker.Mask(s.output), errorSize))
		k.say("%s: failed: %s", name, strings.TrimSpace(result.Error+"\n"+s.output))
	default:
		k.say("%s: done in %s", name, time.Since(began).Round(100*time.Millisecond))
	}
	return result
}

func (s *shift) do(ctx context.Context) (err error) {
	k := s.worker
	if err := k.fetch(ctx, s.lease.OrderRef()); err != nil {
		return err
	}
	if s.given, err = remote.Read(k.project.Repo, s.lease.Order, &s.order); err != nil {
		return err
	}
	k.depot.Remember(workerScope.refs()+"fetched", s.given.Parent)

	cfg, want := k.cfg, s.order.Settings
	cfg.Setup, cfg.Copy, cfg.Cache, cfg.VerifyRetries = want.Setup, slices.Concat(cfg.Copy, want.Copy), want.Cache, want.VerifyRetries
	cfg.TurnTimeout, cfg.IdleTimeout, cfg.VerifyTimeout = want.TurnTimeout, want.IdleTimeout, want.VerifyTimeout
	cfg.Sandbox, cfg.Permissions = cfg.Sandbox || want.Sandbox, cmp.Or(s.order.Request.Permissions, cfg.Permissions)
	cfg.SetupInputs = want.SetupInputs
	s.Run = k.project.runWith(cfg)
	s.scope, s.flags.Home, s.commands.alone = workerScope, s.order.Branch, &k.alone
	for _, c := range s.order.Checks {
		s.checks = append(s.checks, check{command: c.Command, role: checkRole, script: c.Script})
	}
	s.Checks = commandsOf(s.checks)
	// Two leases of a job may run on one machine, and each has processes of its own.
	id := fmt.Sprintf("%s.%d", path.Base(s.lease.ID), s.lease.Token)
	s.job = job{
		Began: core.Began{On: core.On{Task: s.order.Task}, ID: id}, def: item{kind: s.order.Kind},
		it: core.Item{Progress: core.Progress{Attempts: s.order.Attempt, Candidate: &core.Candidate{Onto: s.order.Base}}},
	}
	_, full := s.freeDisk(diskToGoOn)
	if err := cmp.Or(full, s.preflightSandbox(), s.surveyProject(), s.makeLogDir()); err != nil {
		return err
	}
	if s.lease.Agent == "" {
		err = s.doChecks(ctx)
	} else {
		err = s.doTurn(ctx)
	}
	if err == nil || s.lease.Agent == "" { // the build has them, or no use for them
		_, _ = os.Remove(s.logPath(s.scope, id, turnLog)), os.Remove(s.logPath(s.scope, id, commandLog))
	}
	return err
}

// fetch gives up soon, since another worker may do better.
func (k *Worker) fetch(ctx context.Context, ref string) error {
	patience, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	return persist(patience, k.tell, func() error { return k.depot.Fetch(ctx, ref) })
}

func (k *Worker) tell(words string) { k.say("%s", words) }

func (s *shift) doChecks(ctx context.Context) error {
	w, err := s.pool.Acquire(ctx, workspace.Request{Role: workspace.ForChecks})
	if err != nil {
		return err
	}
	defer w.Close()
	failed, err := s.checkCommit(ctx, s.job, w, s.given.Parent, s.checks)
	if err != nil {
		return err
	}
	report := fleet.Report{Flaky: s.commands.flaky}
	if mask := s.worker.masker.Mask; failed != nil {
		report.Failed = &fleet.Failed{
			Command: failed.command, Failure: core.Failure{Summary: mask(failed.Summary), Output: mask(failed.Output)},
			Unstartable: failed.unstartable, Missing: failed.missing,
		}
	}
	return s.send(ctx, report, s.given.Files, s.readLog(commandLog))
}

func (s *shift) readLog(ending string) []byte {
	log, _ := os.ReadFile(s.logPath(s.scope, s.job.ID, ending)) // work never fails for want of a log
	return []byte(s.worker.masker.Mask(string(log)))
}

// send pushes a report to this lease's own ref, as a child of the last one, so
// that no parcel that a receipt names is ever lost.
func (s *shift) send(ctx context.Context, report fleet.Report, files string, log []byte) error {
	parent := cmp.Or(s.saved.Parcel, s.lease.From.Parcel, s.lease.Order)
	parcel, err := s.wrap(remote.Message{Parent: parent, Files: files, Log: log}, report)
	if err != nil {
		return err
	}
	err = persist(ctx, s.worker.tell, func() error {
		if !s.holds() {
			return fleet.ErrLost
		}
		return s.worker.depot.Put(ctx, s.lease.LeaseRef(s.lease.Token), parcel)
	})
	if err == nil {
		s.saved = fleet.Receipt{Token: s.lease.Token, Parcel: parcel}
		s.feed.Save(s.saved)
	}
	return err
}
