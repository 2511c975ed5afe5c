package temporal

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"

	"ralph/internal/fleet"
	"ralph/internal/wake"
)

const (
	longPoll = 70 * time.Second // the server answers after a minute
	// restAfterError keeps a broken worker from taking every try that a job has.
	restAfterError = 5 * time.Second
	pollAgainAfter = 250 * time.Millisecond
)

// Worker takes jobs from a fleet's queues.
//
// It polls by itself, since the SDK's worker reserves a slot for each poll, so
// that one queue starves the others, and cancels an activity whose heartbeat
// cannot be delivered, which would end every agent when the server restarts.
type Worker struct {
	// Do does a job. Holds asks the server whether the lease still stands.
	Do  func(ctx context.Context, lease fleet.Lease, feed *fleet.Feed, holds func() bool) fleet.Result
	Say func(format string, args ...any)

	conn  *Conn
	inbox string
	held  sync.Map // by the lease's ref
	mu    sync.Mutex
	down  bool // the server, when it was last asked
}

// Serve works until stop is closed and its jobs are done. When ctx ends, it saves
// them and hands them back.
func (w *Worker) Serve(ctx context.Context, stop <-chan struct{}, conn *Conn) {
	w.conn, w.inbox = conn, conn.queue+"/worker/"+conn.offer.Name+"/"+rand.Text()[:8]
	taking, stopTaking := context.WithCancel(ctx)
	listening, stopListening := context.WithCancel(context.Background())
	defer stopListening()
	go func() {
		for listening.Err() == nil {
			if token, lease, ok := w.poll(listening, w.inbox); ok {
				w.resumeLease(token, lease)
			}
		}
	}()

	var working sync.WaitGroup
	serve := func(agent string, room slots) {
		working.Go(func() {
			for room.await(taking) {
				token, lease, ok := w.poll(taking, queueFor(conn.queue, agent))
				if ok && !room.take() { // another queue's poll has filled the last slot
					w.handBack(token, "")
				} else if ok {
					working.Go(func() {
						defer room.free()
						if failed := w.runLease(ctx, token, lease); failed {
							_ = wake.Sleep(taking, restAfterError)
						}
					})
				}
			}
		})
	}
	turns := make(slots, conn.offer.Slots)
	for _, agent := range conn.offer.Agents {
		serve(agent, turns)
	}
	serve("", make(slots, conn.offer.CheckSlots))

	select {
	case <-stop:
	case <-ctx.Done():
	}
	stopTaking()
	working.Wait()
}

// poll waits for an activity, and returns its task token.
func (w *Worker) poll(ctx context.Context, queue string) (token []byte, lease fleet.Lease, ok bool) {
	polling, cancel := context.WithTimeout(ctx, longPoll)
	defer cancel()
	service := w.conn.client.WorkflowService()
	task, err := service.PollActivityTaskQueue(polling, &workflowservice.PollActivityTaskQueueRequest{
		Namespace: w.conn.namespace, TaskQueue: &taskqueue.TaskQueue{Name: queue}, Identity: w.conn.offer.Name,
	})
	if polling.Err() == nil {
		w.noteAnswer(err)
	}
	if err != nil {
		_ = wake.Sleep(ctx, pollAgainAfter)
	}
	if token = task.GetTaskToken(); len(token) == 0 {
		return nil, lease, false
	}
	err = converter.GetDefaultDataConverter().FromPayloads(task.GetInput(), &lease)
	if err == nil && lease.Protocol != fleet.Protocol {
		err = fmt.Errorf("it speaks protocol %d and the build speaks %d; install one release on both",
			fleet.Protocol, lease.Protocol)
	}
	if err != nil {
		w.Say("refused a job: %v", err)
		w.handBack(token, err.Error())
		_ = wake.Sleep(ctx, restAfterError)
	}
	return token, lease, err == nil
}

func (w *Worker) complete(token []byte, result fleet.Result) error {
	ctx, cancel := context.WithTimeout(context.Background(), callLimit)
	defer cancel()
	return w.conn.client.CompleteActivity(ctx, token, result, nil)
}

// handBack ends a lease under which nothing was done. If that fails, the lease times out.
func (w *Worker) handBack(token []byte, problem string) {
	_ = w.complete(token, fleet.Result{Worker: w.conn.offer.Name, Error: problem})
}

// resumeLease gives a lease that is held here the activity that goes on with it.
func (w *Worker) resumeLease(token []byte, lease fleet.Lease) {
	if h, ok := w.held.Load(lease.LeaseRef(lease.Token)); ok {
		h.(*heldLease).token.Store(&token)
	} else {
		w.handBack(token, "")
	}
}

// noteAnswer says once that the server is gone, and once that it is back.
func (w *Worker) noteAnswer(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil && !w.down {
		w.Say("Temporal does not answer; running jobs go on: %v", err)
	} else if err == nil && w.down {
		w.Say("Temporal answers again")
	}
	w.down = err != nil
}

// slots are shared by several queues.
type slots chan struct{}

// await waits until one is free, and does not reserve it.
func (s slots) await(ctx context.Context) bool {
	select {
	case s <- struct{}{}:
		s.free()
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (s slots) take() bool {
	select {
	case s <- struct{}{}:
		return true
	default:
		return false
	}
}

func (s slots) free() { <-s }
