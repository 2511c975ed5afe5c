package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ralph/internal/config"
	"ralph/internal/fleet"
	"ralph/internal/remote"
	"ralph/internal/secret"
	"ralph/internal/text"
	"ralph/internal/wake"
	"ralph/internal/work"
)

// jobResult is what came of a job. It has no Files if no worker sent any.
type jobResult struct {
	fleet.Result
	fleet.Report
	remote.Message
	failure error // why no worker could do it
}

func (x *Executor) order(a work.Action, base string) fleet.Order {
	cfg := x.env.Config
	return fleet.Order{
		Task: a.Task.ID, Kind: a.Def.Kind, Attempt: a.Task.Attempts, Base: base, Branch: x.env.BranchOf(a),
		Settings: fleet.Settings{
			Setup: cfg.Setup, SetupInputs: cfg.SetupInputs, Copy: cfg.Copy, Cache: cfg.Cache,
			Sandbox: cfg.Sandbox == config.On, PullRequest: x.env.Flags.PullRequest,
			VerifyRetries: cfg.VerifyRetries, TurnTimeout: cfg.TurnTimeout, IdleTimeout: cfg.IdleTimeout,
			VerifyTimeout: cfg.VerifyTimeout, SnapshotEvery: cfg.Fleet.SnapshotEvery,
		},
	}
}

func (x *Executor) persist(ctx context.Context, transfer func() error) error {
	return remote.Persist(ctx, func(words string) { x.warn("remote", words) }, transfer)
}

// post puts a job's order on the remote.
func (x *Executor) post(ctx context.Context, job *fleet.Job, order fleet.Order, commit, files string) (err error) {
	order.Seal = x.seal(*job)
	if job.Order, err = (remote.Message{Parent: commit, Files: files}).StoreWith(x.env.Repo, order); err != nil {
		return err
	}
	if err := x.persist(ctx, func() error { return x.remote.Put(ctx, job.OrderRef(), job.Order) }); err != nil {
		return fmt.Errorf("cannot push to %s on %s, as a fleet must: %w", fleet.Refs, x.remote.Name, err)
	}
	return nil
}

// await sees a job through, and fetches what it made. Whatever keeps it from that
// breaks the connection, since the job stands and the next run can pick it up.
func (x *Executor) await(ctx context.Context, a work.Action, job fleet.Job, end fleet.Op, hear func(fleet.Progress)) (
	r jobResult, err error,
) {
	begin, placed := fleet.Start, a.Placed
	if a.Resumed {
		begin = fleet.Attach
	}
	place := func(worker string) {
		if placed == nil || placed.Worker != worker {
			placed = &work.Placed{Worker: worker}
			a.Report(*placed)
		}
	}
	news, err := x.bridge.Follow(ctx, job, begin, end, func(news fleet.News) {
		switch {
		case news.Trouble != "":
			x.warn("server", news.Trouble+"\nRunning turns go on, and the build waits for the server.")
		case news.Unplaced:
			x.warn("agent "+job.Agent, fleet.Awaited(job.Agent)+", so the build waits. To add one, run this in a clone: "+
				fleet.Program+" worker")
			place("")
		case news.Progress != nil:
			place(text.Line(news.Progress.Worker, 60))
			hear(*news.Progress)
		}
	})
	if err == nil {
		r, err = x.receive(ctx, job, news)
	}
	if err != nil {
		if end == fleet.Cancel || ctx.Err() == nil {
			x.broken.CompareAndSwap(nil, new(err))
		}
		return r, err
	}
	if r.Worker = text.Line(r.Worker, 60); r.Done {
		place(r.Worker)
	} else if r.Error != "" {
		why := text.Clean(strings.TrimSpace(r.Error + "\n" + r.Output.Open(x.seal(job))))
		r.failure = fmt.Errorf("the worker %s could not do it: %s", r.Worker, text.Head(why, 2*work.ErrorSize))
	}
	x.retire(ctx, a.Task.ID, job.OrderRef(), job.LeaseRef(r.Saved.Token))
	return r, nil
}

// lastFetchLimit is how long a step that was cancelled still tries to save its work.
const lastFetchLimit = 20 * time.Second

func (x *Executor) receive(ctx context.Context, job fleet.Job, news fleet.News) (r jobResult, err error) {
	ctx, cancel := wake.Linger(ctx, lastFetchLimit)
	defer cancel()
	if news.Result != nil {
		r.Result = *news.Result
	}
	err = x.persist(ctx, func() (err error) {
		if news.Gone {
			r.Saved, err = x.lastSaved(ctx, job)
		}
		if err != nil || r.Saved.Commit == "" {
			return err
		}
		return x.remote.Fetch(ctx, job.LeaseRef(r.Saved.Token))
	})
	if errors.Is(err, remote.ErrNoRef) { // someone has deleted it, so no later run would find it either
		return jobResult{}, nil
	}
	if err == nil && r.Saved.Commit != "" {
		r.Message, err = remote.Read(x.env.Repo, r.Saved.Commit, &r.Report)
	}
	r.Done = r.Done || news.Gone && r.Outcome != nil
	return r, err
}

// lastSaved finds the work of a job that Temporal has forgotten.
func (x *Executor) lastSaved(ctx context.Context, job fleet.Job) (last fleet.Receipt, err error) {
	refs, err := x.remote.List(ctx, path.Dir(job.OrderRef())+"/")
	for ref, commit := range refs {
		if token, _ := strconv.Atoi(path.Base(ref)); token > last.Token {
			last = fleet.Receipt{Token: token, Commit: commit}
		}
	}
	return last, err
}

// replaceLog puts a worker's whole log in place. Those who follow the old file
// read that to its end. Work never fails for want of a log.
func (x *Executor) replaceLog(file string, log []byte) {
	if len(log) > 0 && errors.Join(x.env.MakeLogDir(), os.MkdirAll(filepath.Dir(file), 0o700),
		os.WriteFile(file+".new", log, 0o600)) == nil {
		_ = os.Rename(file+".new", file)
	}
}

// MayCheck is false for a candidate that may not be pushed, since a worker must have exactly that tree.
func (x *Executor) MayCheck(ctx context.Context, a work.Action) (bool, error) {
	if err := x.connect(ctx); err != nil {
		return false, err
	}
	c := a.Task.Candidate
	if err := x.refuseUsersCommits(ctx, a, c.Commit); errors.Is(err, remote.ErrUnpushed) {
		x.env.Notice(a.Task.ID + " is checked on this machine, since " + x.remote.Name + " lacks commits of yours")
		return false, nil
	} else if err != nil {
		return false, err
	}
	secrets, err := x.filter.Unpublished(c.Commit)
	if len(secrets) > 0 {
		x.env.Notice(a.Task.ID + " is checked on this machine, since " + text.Line(secret.Hide(secrets[0].Path), 200) +
			" looks like a secret and may not be pushed")
	}
	if err != nil || len(secrets) > 0 {
		return false, err
	}
	_, withheld, err := secret.Withhold(x.env, c.Onto, c.Tree)
	return len(withheld) == 0, err
}

// Check has a worker run checks.
func (x *Executor) Check(
	ctx context.Context, a work.Action, commit string, checks []work.Command,
) (work.CheckResult, error) {
	order := x.order(a, a.Task.Candidate.Onto)
	order.Checks, order.Tip = checks, a.Tip
	files, err := x.env.Repo.TreeOf(commit)
	var r jobResult
	for id := a.ID; err == nil && !r.Done; id += "-again" { // Temporal may have lost the job
		job := x.job(id, "")
		if err = x.post(ctx, &job, order, commit, files); err == nil {
			r, err = x.await(ctx, a, job, fleet.Drop, func(fleet.Progress) {})
		}
		err = cmp.Or(err, r.failure)
	}
	x.replaceLog(x.env.OwnLogs().Command(a.ID), r.Log)
	return r.CheckResult, err
}
