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

// heldLease is a worker's hold on a lease. It outlasts any one activity.
type heldLease struct {
	*Worker
	lease fleet.Lease
	token atomic.Pointer[[]byte] // of the current activity
	feed  fleet.Feed
}

// runLease does a job and delivers its result, unless the lease is lost first. It
// reports whether the worker failed at it.
func (w *Worker) runLease(ctx context.Context, token []byte, lease fleet.Lease) (failed bool) {
	h := &heldLease{Worker: w, lease: lease}
	h.token.Store(&token)
	w.held.Store(lease.LeaseRef(lease.Token), h)
	defer w.held.Delete(lease.LeaseRef(lease.Token))
	if h.heartbeat() != nil { // unless the server knows who has the job, it could run twice
		w.handBack(token, "")
		return false
	}

	job, end := context.WithCancelCause(context.Background())
	defer end(nil)
	defer context.AfterFunc(ctx, func() { end(fleet.ErrLeaving) })()
	holds := func() bool {
		lost := h.lost()
		if lost {
			end(fleet.ErrLost)
		}
		return !lost
	}
	done := make(chan fleet.Result, 1)
	go func() { done <- w.Do(job, lease, &h.feed, holds) }()

	ticks := time.NewTicker(lease.Beat())
	defer ticks.Stop()
	for {
		select {
		case result := <-done:
			return h.deliver(ctx, result, ticks.C) && result.Error != ""
		case <-ticks.C:
		}
		if err := h.heartbeat(); sdk.IsCanceledError(err) {
			end(fleet.ErrCancelled)
		} else if refused(err) { // the activity is over, but the lease may not be
			holds()
		}
	}
}

// deliver keeps trying for as long as the lease may stand, or until the worker must go.
func (h *heldLease) deliver(ctx context.Context, result fleet.Result, ticks <-chan time.Time) bool {
	for {
		err := h.complete(*h.token.Load(), result)
		if err == nil || ctx.Err() != nil || refused(err) && h.lost() {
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

func (h *heldLease) heartbeat() error {
	ctx, cancel := context.WithTimeout(context.Background(), callLimit)
	defer cancel()
	progress := h.feed.Fill(fleet.Progress{Worker: h.conn.offer.Name, Inbox: h.inbox, Token: h.lease.Token})
	err := h.conn.client.RecordActivityHeartbeat(ctx, *h.token.Load(), progress)
	if err == nil || errors.Is(err, context.DeadlineExceeded) {
		h.noteAnswer(err)
	}
	return err
}

// lost reports whether the server says that the job is over, or another lease's.
// A server that does not answer has given it to nobody, as far as is known.
func (h *heldLease) lost() bool {
	described, err := h.conn.describe(context.Background(), h.lease.ID)
	if err != nil {
		return notFound(err)
	}
	return described.GetWorkflowExecutionInfo().GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING ||
		slices.ContainsFunc(described.GetPendingActivities(), func(a *workflow.PendingActivityInfo) bool {
			return tokenOf(a.GetActivityId()) != h.lease.Token
		})
}
