package temporal

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflow/v1"
	sdk "go.temporal.io/sdk/temporal"

	"ralph/internal/fleet"
)

// tenure is a worker's hold on a lease. It outlasts any one activity.
type tenure struct {
	*Worker
	lease fleet.Lease
	token atomic.Pointer[[]byte] // of the current activity
	feed  fleet.Feed
}

// hold does a job and delivers its result, unless the lease is lost first. It
// reports whether the worker failed at it.
func (w *Worker) hold(ctx context.Context, token []byte, lease fleet.Lease) (failed bool) {
	t := &tenure{Worker: w, lease: lease}
	t.token.Store(&token)
	w.tenures.Store(lease.LeaseRef(lease.Token), t)
	defer w.tenures.Delete(lease.LeaseRef(lease.Token))
	if t.heartbeat() != nil { // unless the server knows who has the job, it could run twice
		w.handBack(token, "")
		return false
	}

	job, end := context.WithCancelCause(context.Background())
	defer end(nil)
	defer context.AfterFunc(ctx, func() { end(fleet.ErrLeaving) })()
	holds := func() bool {
		lost := t.lost()
		if lost {
			end(fleet.ErrLost)
		}
		return !lost
	}
	done := make(chan fleet.Result, 1)
	go func() { done <- w.Do(job, lease, &t.feed, holds) }()

	ticks := time.NewTicker(lease.Beat())
	defer ticks.Stop()
	for {
		select {
		case result := <-done:
			return t.deliver(ctx, result, ticks.C) && result.Error != ""
		case <-ticks.C:
		}
		if err := t.heartbeat(); sdk.IsCanceledError(err) {
			end(fleet.ErrCancelled)
		} else if refused(err) { // the activity is over, but the lease may not be
			holds()
		}
	}
}

// deliver keeps trying for as long as the lease may stand, or until the worker must go.
func (t *tenure) deliver(ctx context.Context, result fleet.Result, ticks <-chan time.Time) bool {
	for {
		err := t.complete(*t.token.Load(), result)
		if err == nil || ctx.Err() != nil || refused(err) && t.lost() {
			return err == nil
		}
		<-ticks
	}
}

// refused reports whether the server does not know a task token. One that has lost
// its database does not know the id of the token's namespace either.
func refused(err error) bool {
	_, forgotten := errors.AsType[*serviceerror.NamespaceNotFound](err)
	return forgotten || notFound(err)
}

func (t *tenure) heartbeat() error {
	ctx, cancel := context.WithTimeout(context.Background(), callLimit)
	defer cancel()
	progress := t.feed.Fill(fleet.Progress{Worker: t.conn.offer.Name, Inbox: t.inbox, Token: t.lease.Token})
	err := t.conn.client.RecordActivityHeartbeat(ctx, *t.token.Load(), progress)
	if err == nil || errors.Is(err, context.DeadlineExceeded) {
		t.outage.note(t.Worker, err)
	}
	return err
}

// lost reports whether the server says that the job is over, or another lease's.
// A server that does not answer has given it to nobody, as far as is known.
func (t *tenure) lost() bool {
	described, err := t.conn.describe(context.Background(), t.lease.ID)
	if err != nil {
		return notFound(err)
	}
	return described.GetWorkflowExecutionInfo().GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING ||
		slices.ContainsFunc(described.GetPendingActivities(), func(a *workflow.PendingActivityInfo) bool {
			return tokenOf(a.GetActivityId()) != t.lease.Token
		})
}
