package temporal

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	sdk "go.temporal.io/sdk/temporal"

	"ralph/internal/fleet"
	"ralph/internal/wake"
)

const (
	// A job is looked at soon after it starts, and then ever less often, down to its beat.
	firstLook = 100 * time.Millisecond
	// unplacedAfter is longer than a free worker needs to take a job.
	unplacedAfter = 2 * time.Second
)

type bridge struct {
	*Conn
	mu        sync.Mutex
	out       *json.Encoder
	followers sync.Map // by job
}

// ServeBridge answers a build's requests until they end.
func ServeBridge(ctx context.Context, queue, identity string, in io.Reader, out io.Writer) error {
	b := &bridge{out: json.NewEncoder(out)}
	var err error
	if b.Conn, err = Connect(ctx, queue, fleet.Offer{Name: identity}); err != nil {
		return b.out.Encode(fleet.Hello{Protocol: fleet.Protocol, Error: err.Error()})
	}
	defer b.Close()
	hello := fleet.Hello{Protocol: fleet.Protocol, Server: b.Server, Workers: b.workers(ctx)}
	if err := b.out.Encode(hello); err != nil {
		return err
	}
	var dropping sync.WaitGroup
	defer dropping.Wait()
	for requests := json.NewDecoder(in); ; {
		var r fleet.Request
		if err := requests.Decode(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		known, followed := b.followers.Load(r.Job.ID)
		switch {
		case r.Op == fleet.Start, r.Op == fleet.Attach:
			f := &follower{
				bridge: b, job: r.Job, began: time.Now(), asked: make(chan fleet.Op, 1), done: make(chan struct{}),
			}
			b.followers.Store(r.Job.ID, f)
			go f.follow(ctx, r.Op)
		case followed:
			f := known.(*follower)
			select {
			case f.asked <- r.Op:
			default:
			}
			if r.Op == fleet.Drop {
				dropping.Go(func() { <-f.done })
			}
		case r.Op == fleet.Drop:
			dropping.Go(func() { _ = b.end(ctx, r.Op, r.Job) }) // most such jobs are over already
		}
	}
}

func (b *bridge) end(ctx context.Context, op fleet.Op, job fleet.Job) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*callLimit)
	defer cancel()
	if op == fleet.Drop {
		err = b.client.TerminateWorkflow(ctx, job.ID, "", "the build has no use for it")
	} else {
		err = b.client.CancelWorkflow(ctx, job.ID, "")
	}
	if notFound(err) {
		return nil
	}
	return err
}

// follower tells a build of one job.
type follower struct {
	*bridge
	job   fleet.Job
	began time.Time
	asked chan fleet.Op
	done  chan struct{}
}

func (f *follower) tell(news fleet.News) {
	f.mu.Lock()
	defer f.mu.Unlock()
	news.Job = f.job.ID
	_ = f.out.Encode(news) // if the build is gone, so are its requests
}

func (f *follower) trouble(err error) string {
	return "Temporal at " + f.Server + " does not answer: " + err.Error()
}

func (f *follower) follow(ctx context.Context, op fleet.Op) {
	defer close(f.done)
	defer f.followers.Delete(f.job.ID)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	for op == fleet.Start && len(f.asked) == 0 {
		err := f.start(ctx)
		if err == nil {
			break
		}
		if f.tell(fleet.News{Trouble: f.trouble(err)}); wake.Sleep(ctx, f.job.Beat()) != nil {
			return
		}
	}
	ended := make(chan fleet.News, 1)
	go func() { ended <- f.await(ctx) }()
	for wait, ending := firstLook, fleet.Op(""); ; wait = min(2*wait, f.job.Beat()) {
		select {
		case news := <-ended:
			f.tell(news)
			return
		case ending = <-f.asked:
		case <-time.After(wait):
		}
		if ending == "" {
			f.tell(f.look(ctx))
		} else if err := f.end(ctx, ending, f.job); err != nil {
			// Repeating the request also finds a server that has gone since the first.
			f.tell(fleet.News{Trouble: f.trouble(err), Stranded: true})
			return
		}
	}
}

// start is safe to repeat: an id names one workflow for good.
func (f *follower) start(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	_, err := f.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: f.job.ID, TaskQueue: f.queue, WorkflowTaskTimeout: callLimit,
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
	}, jobWorkflow, f.job)
	return err
}

func (f *follower) await(ctx context.Context) fleet.News {
	for {
		var result fleet.Result
		err := f.client.GetWorkflow(ctx, f.job.ID, "").Get(ctx, &result)
		if err == nil {
			return fleet.News{Result: &result}
		}
		if _, ended := errors.AsType[*sdk.WorkflowExecutionError](err); ended || notFound(err) {
			return fleet.News{Gone: true}
		}
		if wake.Sleep(ctx, f.job.Beat()) != nil {
			return fleet.News{Trouble: f.trouble(err), Stranded: true}
		}
	}
}

func (f *follower) look(ctx context.Context) (news fleet.News) {
	described, err := f.describe(ctx, f.job.ID)
	if err != nil && !notFound(err) {
		return fleet.News{Trouble: f.trouble(err)}
	}
	for _, activity := range described.GetPendingActivities() {
		if beat := activity.GetHeartbeatDetails(); len(beat.GetPayloads()) > 0 {
			_ = converter.GetDefaultDataConverter().FromPayloads(beat, &news.Progress)
		} else if activity.GetState() == enums.PENDING_ACTIVITY_STATE_SCHEDULED &&
			activity.GetActivityType().GetName() == leaseActivity {
			news.Unplaced = time.Since(f.began) > unplacedAfter
		}
	}
	return news
}
