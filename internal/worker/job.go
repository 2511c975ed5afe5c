package worker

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

	"ralph/internal/config"
	"ralph/internal/fleet"
	"ralph/internal/judge/checks"
	"ralph/internal/mask"
	"ralph/internal/project"
	"ralph/internal/provision"
	"ralph/internal/remote"
	"ralph/internal/text"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// job is one of the fleet's, under one lease.
type job struct {
	*project.Env
	workspaces *provision.Workspaces
	worker     *Worker
	lease      fleet.Lease
	feed       *fleet.Feed
	holds      func() bool
	order      fleet.Order
	given      remote.Message
	action     work.Action
	saved      fleet.Receipt // the last that this lease pushed
}

// Do does a job. It ends early, for one of package fleet's causes, when ctx does.
func (k *Worker) Do(ctx context.Context, lease fleet.Lease, feed *fleet.Feed, holds func() bool) fleet.Result {
	j := &job{worker: k, lease: lease, feed: feed, holds: holds}
	began, name := time.Now(), text.Line(path.Base(lease.ID), 100)
	k.say("%s: started %s", name, cmp.Or(lease.Agent, "the checks"))
	err := j.do(ctx)
	result := fleet.Result{Worker: k.Name, Saved: j.saved, Done: err == nil}
	switch cause := context.Cause(ctx); {
	case err != nil && cause != nil, errors.Is(cause, fleet.ErrCancelled):
		k.say("%s: ended, since %v", name, cause)
	case err != nil:
		why, output := err.Error(), ""
		if setup, ok := errors.AsType[*provision.SetupError](err); ok { // what it printed is not for Temporal to read
			why, output = setup.Summary, setup.Output
		}
		result.Error = text.Head(mask.Output(why), work.ErrorSize)
		result.Output = fleet.Close(j.order.Seal, text.Tail(output, work.ErrorSize))
		k.say("%s: failed: %s", name, strings.TrimSpace(result.Error+"\n"+output))
	default:
		k.say("%s: done in %s", name, time.Since(began).Round(100*time.Millisecond))
	}
	return result
}

func (j *job) do(ctx context.Context) (err error) {
	k := j.worker
	if err := k.fetch(ctx, j.lease.OrderRef()); err != nil {
		return err
	}
	if j.given, err = remote.Read(k.p.Repo, j.lease.Order, &j.order); err != nil {
		return err
	}
	k.remote.Remember(scope.Refs()+"fetched", j.given.Parent)

	cfg, want := k.cfg, j.order.Settings
	cfg.Setup, cfg.Copy, cfg.Cache = want.Setup, slices.Concat(cfg.Copy, want.Copy), want.Cache
	cfg.TurnTimeout, cfg.IdleTimeout, cfg.VerifyTimeout = want.TurnTimeout, want.IdleTimeout, want.VerifyTimeout
	if cfg.Permissions = cmp.Or(j.order.Request.Permissions, cfg.Permissions); want.Sandbox {
		cfg.Sandbox = config.On
	}
	cfg.SetupInputs, cfg.VerifyRetries = want.SetupInputs, want.VerifyRetries
	j.Env = k.p.NewEnv(cfg, project.Flags{Home: j.order.Branch, PullRequest: want.PullRequest})
	j.Scope, j.workspaces = scope, provision.New(j.Env)
	j.workspaces.Runs = &j.worker.runs
	for i := range j.order.Checks {
		j.order.Checks[i].Role = work.CheckRole
	}
	// Two leases of a job may run on one machine, and each has processes of its own.
	id := fmt.Sprintf("%s.%d", path.Base(j.lease.ID), j.lease.Token)
	j.action = work.Action{Step: work.Step{ID: id, Agent: j.lease.Agent}, Def: work.Definition{Kind: j.order.Kind}}
	j.action.Task.ID, j.action.Task.Attempts = j.order.Task, j.order.Attempt
	j.action.Task.Candidate, j.action.Tip = &work.Candidate{Onto: j.order.Base}, j.order.Tip
	_, full := j.FreeDisk(project.DiskToGoOn)
	survey := j.workspaces.Look(checks.Shells(j.order.Checks))
	if err := cmp.Or(full, j.workspaces.Sandbox().Preflight(), survey, j.MakeLogDir()); err != nil {
		return err
	}
	if j.lease.Agent == "" {
		err = j.doChecks(ctx)
	} else {
		err = j.doTurn(ctx)
	}
	if err == nil || j.lease.Agent == "" { // the build has them, or no use for them
		_, _ = os.Remove(j.OwnLogs().Turn(id)), os.Remove(j.OwnLogs().Command(id))
	}
	return err
}

// fetch gives up soon, since another worker may do better.
func (k *Worker) fetch(ctx context.Context, ref string) error {
	patience, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	return remote.Persist(patience, k.tell, func() error { return k.remote.Fetch(ctx, ref) })
}

func (k *Worker) tell(words string) { k.say("%s", words) }

func (j *job) doChecks(ctx context.Context) error {
	w, err := j.Pool.Acquire(ctx, workspace.Request{Role: workspace.ForChecks})
	if err != nil {
		return err
	}
	defer w.Close()
	local := checks.NewLocal(j.Env, j.workspaces)
	result, err := local.Run(ctx, j.workspaces.Lease(w, j.action), j.given.Parent, j.order.Checks)
	if err != nil {
		return err
	}
	return j.send(ctx, fleet.Report{CheckResult: result}, j.given.Files, readLog(j.OwnLogs().Command(j.action.ID)))
}

func readLog(file string) []byte {
	log, _ := os.ReadFile(file) // work never fails for want of a log
	return log
}

// send pushes a report to this lease's own ref, as a child of the last one, so
// that no message that a receipt names is ever lost.
func (j *job) send(ctx context.Context, report fleet.Report, files string, log []byte) error {
	parent := cmp.Or(j.saved.Commit, j.lease.From.Commit, j.lease.Order)
	message, err := remote.Message{Parent: parent, Files: files, Log: log}.StoreWith(j.Repo, report)
	if err != nil {
		return err
	}
	lost := false
	err = remote.Persist(ctx, j.worker.tell, func() error {
		if lost = !j.holds(); lost {
			return nil
		}
		return j.worker.remote.Put(ctx, j.lease.LeaseRef(j.lease.Token), message)
	})
	if lost {
		return fleet.ErrLost
	} else if err == nil {
		j.saved = fleet.Receipt{Token: j.lease.Token, Commit: message}
		j.feed.Save(j.saved)
	}
	return err
}
