package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/fleet"
	"ralph/internal/remote"
	"ralph/internal/text"
)

// delivery is what came of a job. It has no Files if no worker sent any.
type delivery struct {
	fleet.Result
	fleet.Report
	remote.Message
	failure error // why no worker could do it
}

func (r *Run) orderFor(j job, base string) fleet.Order {
	return fleet.Order{Task: j.Task, Kind: j.def.kind, Attempt: j.it.Attempts, Base: base, Branch: r.Branch, Settings: fleet.Settings{
		Setup: r.cfg.Setup, SetupInputs: r.cfg.SetupInputs, Copy: r.cfg.Copy, Cache: r.cfg.Cache, Sandbox: r.cfg.Sandbox, VerifyRetries: r.cfg.VerifyRetries,
		TurnTimeout: r.cfg.TurnTimeout, IdleTimeout: r.cfg.IdleTimeout, VerifyTimeout: r.cfg.VerifyTimeout, SnapshotEvery: r.cfg.Fleet.SnapshotEvery,
	}}
}

// wrap stores a parcel with its note.
func (p *Project) wrap(parcel remote.Message, note any) (commit string, err error) {
	if parcel.Note, err = json.Marshal(note); err != nil {
		return "", err
	}
	return parcel.Store(p.Repo)
}

func (r *Run) tellOfRemote(words string) { r.warnOnce("remote", words) }

// post puts a job's order on the remote.
func (r *Run) post(ctx context.Context, job *fleet.Job, order fleet.Order, commit, files string) (err error) {
	order.Seal = r.sealOf(*job)
	if job.Order, err = r.wrap(remote.Message{Parent: commit, Files: files}, order); err != nil {
		return err
	}
	err = persist(ctx, r.tellOfRemote, func() error { return r.link.depot.Put(ctx, job.OrderRef(), job.Order) })
	if err != nil {
		return fmt.Errorf("cannot push to %s on %s, as a fleet must: %w", fleet.Refs, r.link.depot.Name, err)
	}
	return nil
}

// await sees a job through, and fetches what it made. Whatever keeps it from
// that breaks the link, since the job stands and the next run can pick it up.
func (r *Run) await(ctx context.Context, j job, job fleet.Job, end fleet.Op, hear func(fleet.Progress)) (d delivery, err error) {
	begin := fleet.Start
	if j.pickedUp {
		begin = fleet.Attach
	}
	worker, unplaced := j.it.Worker, j.it.Unplaced
	place := func(at string) {
		if at != worker || (at == "") != unplaced {
			worker, unplaced = at, at == ""
			r.results <- result{event: core.Placed{On: j.On, Worker: at}}
		}
	}
	news, err := r.link.bridge.Follow(ctx, job, begin, end, func(news fleet.News) {
		switch {
		case news.Trouble != "":
			r.warnOnce("server", news.Trouble+"\nRunning turns go on, and the build waits for the server.")
		case news.Unplaced:
			r.warnOnce("agent "+job.Agent, awaitedWorker(job.Agent)+", so the build waits. To add one, run this in a clone: "+fleet.Program+" worker")
			place("")
		case news.Progress != nil:
			place(text.Line(news.Progress.Worker, 60))
			hear(*news.Progress)
		}
	})
	if err == nil {
		d, err = r.receiveJob(ctx, job, news)
	}
	if err != nil && (end == fleet.Cancel || ctx.Err() == nil) {
		r.link.broken.CompareAndSwap(nil, &err)
	}
	if err == nil {
		if d.Worker = text.Line(d.Worker, 60); d.Done {
			place(d.Worker)
		} else if d.Error != "" {
			why := strings.TrimSpace(d.Error + "\n" + d.Output.Open(r.sealOf(job)))
			d.failure = fmt.Errorf("the worker %s could not do it: %s", d.Worker, text.Head(text.Clean(why), 2*errorSize))
		}
		r.link.retire(ctx, j.Task, job.OrderRef(), job.LeaseRef(d.Saved.Token))
	}
	return d, err
}

// lastFetchLimit is how long a step that was cancelled still tries to save its work.
const lastFetchLimit = 20 * time.Second

func (r *Run) receiveJob(ctx context.Context, job fleet.Job, news fleet.News) (d delivery, err error) {
	fetching, cancel := lingering(ctx, lastFetchLimit)
	defer cancel()
	if news.Result != nil {
		d.Result = *news.Result
	}
	err = persist(fetching, r.tellOfRemote, func() (err error) {
		if news.Gone {
			d.Saved, err = r.lastReceipt(fetching, job)
		}
		if err != nil || d.Saved.Parcel == "" {
			return err
		}
		return r.link.depot.Fetch(fetching, job.LeaseRef(d.Saved.Token))
	})
	if errors.Is(err, remote.ErrNoRef) { // someone has deleted it, so no later run would find it either
		return delivery{}, nil
	}
	if err == nil && d.Saved.Parcel != "" {
		d.Message, err = remote.Read(r.Repo, d.Saved.Parcel, &d.Report)
	}
	d.Done = d.Done || news.Gone && d.Outcome != nil
	return d, err
}

// lastReceipt finds the work of a job that Temporal has forgotten.
func (r *Run) lastReceipt(ctx context.Context, job fleet.Job) (last fleet.Receipt, err error) {
	refs, err := r.link.depot.List(ctx, path.Dir(job.OrderRef())+"/")
	for ref, commit := range refs {
		if token, _ := strconv.Atoi(path.Base(ref)); token > last.Token {
			last = fleet.Receipt{Token: token, Parcel: commit}
		}
	}
	return last, err
}

// lingering returns a context that ends some time after another.
func lingering(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(by, cancel) })
	return later, func() { stop(); cancel() }
}

// replaceLog puts a worker's whole log in place. Those who follow the old file
// read that to its end. Work never fails for want of a log.
func (p *Project) replaceLog(file string, log []byte) {
	if len(log) > 0 && p.makeLogDir() == nil && os.MkdirAll(filepath.Dir(file), 0o700) == nil && os.WriteFile(file+".new", log, 0o600) == nil {
		_ = os.Rename(file+".new", file)
	}
}
