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
)

const (
	longPoll = 70 * time.Second // the server answers after a minute
	// restAfterError keeps a broken worker from taking every try that a job has.
	restAfterError = 5 * time.Second
)

// Worker takes jobs from a fleet's queues.
//
// It polls by itself, since the SDK's worker reserves a slot for each poll, so
// that one queue starves the others, and cancels an activity whose heartbeat
// cannot be delivered, which would end every agent when the server restarts.
type Worker struct {
	Agents            []string
	Slots, CheckSlots int
	// Do does a job. Holds asks the server whether the lease still stands.
	Do  func(ctx context.Context, lease fleet.Lease, feed *fleet.Feed, holds func() bool) fleet.Result
	Say func(format string, args ...any)

	conn    *Conn
	inbox   string
	tenures sync.Map // by the lease's ref
	outage  outage
}

// Serve works until stop is closed and its jobs are done. When ctx ends, it saves
// them and hands them back.
func (w *Worker) Serve(ctx context.Context, stop <-chan struct{}, conn *Conn) {
	w.conn, w.inbox = conn, conn.queue+"/worker/"+conn.identity+"/"+rand.Text()[:8]
	taking, stopTaking := context.WithCancel(ctx)
	listening, stopListening := context.WithCancel(context.Background())
	defer stopListening()
	go func() {
		for listening.Err() == nil {
			if token, lease, ok := w.poll(listening, w.inbox); ok {
				w.rejoin(token, lease)
			}
		}
	}()

	var working sync.WaitGroup
	serve := func(agent string, room *slots) {
		working.Go(func() {
			for room.await(taking) {
				token, lease, ok := w.poll(taking, queueFor(conn.queue, agent))
				if ok && !room.take() { // another queue's poll has filled the last slot
					_ = w.complete(token, fleet.Result{Worker: conn.identity})
				} else if ok {
					working.Go(func() {
						defer room.free()
						if failed := w.hold(ctx, token, lease); failed {
							pause(taking, restAfterError)
						}
					})
				}
			}
		})
	}
	turns := newSlots(w.Slots)
	for _, agent := range w.Agents {
		serve(agent, turns)
	}
	serve("", newSlots(w.CheckSlots))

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
	task, err := w.conn.client.WorkflowService().PollActivityTaskQueue(polling, &workflowservice.PollActivityTaskQueueRequest{
		Namespace: w.conn.namespace, TaskQueue: &taskqueue.TaskQueue{Name: queue}, Identity: w.conn.identity,
	})
	if polling.Err() == nil {
		w.outage.note(w, err)
	}
	if err != nil {
		pause(ctx, beat/4)
	}
	if token = task.GetTaskToken(); len(token) == 0 {
		return nil, lease, false
	}
	err = converter.GetDefaultDataConverter().FromPayloads(task.GetInput(), &lease)
	if err == nil && lease.Protocol != fleet.Protocol {
		err = fmt.Errorf("it speaks protocol %d and the build speaks %d; install one release on both", fleet.Protocol, lease.Protocol)
	}
	if err != nil {
		w.Say("refused a job: %v", err)
		_ = w.complete(token, fleet.Result{Worker: w.conn.identity, Error: err.Error()})
		pause(ctx, restAfterError)
	}
	return token, lease, err == nil
}

func (w *Worker) complete(token []byte, result fleet.Result) error {
	ctx, cancel := context.WithTimeout(context.Background(), callLimit)
	defer cancel()
	return w.conn.client.CompleteActivity(ctx, token, result, nil)
}

// rejoin gives a lease that is held here the activity that goes on with it.
func (w *Worker) rejoin(token []byte, lease fleet.Lease) {
	if held, ok := w.tenures.Load(lease.LeaseRef(lease.Token)); ok {
		held.(*tenure).token.Store(&token)
	} else {
		_ = w.complete(token, fleet.Result{Worker: w.conn.identity})
	}
}

// outage says once that the server is gone, and once that it is back.
type outage struct {
	mu   sync.Mutex
	down bool
}

func (o *outage) note(w *Worker, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err != nil && !o.down {
		w.Say("Temporal does not answer; running jobs go on: %v", err)
	} else if err == nil && o.down {
		w.Say("Temporal answers again")
	}
	o.down = err != nil
}

// slots are shared by several queues. Waiting for one does not reserve it.
type slots struct {
	mu    sync.Mutex
	left  int
	freed chan struct{}
}

func newSlots(n int) *slots { return &slots{left: n, freed: make(chan struct{})} }

func (s *slots) await(ctx context.Context) bool {
	for ctx.Err() == nil {
		s.mu.Lock()
		left, freed := s.left, s.freed
		s.mu.Unlock()
		if left > 0 {
			return true
		}
		select {
		case <-freed:
		case <-ctx.Done():
		}
	}
	return false
}

func (s *slots) take() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.left == 0 {
		return false
	}
	s.left--
	return true
}

func (s *slots) free() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.left++
	close(s.freed)
	s.freed = make(chan struct{})
}
