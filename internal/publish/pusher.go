package publish

import (
	"context"
	"errors"
	"time"

	"ralph/internal/remote"
	"ralph/internal/retry"
)

// Pusher pushes beside a run, so that a slow remote holds up no landing.
type Pusher struct {
	// Asked says that there has been a request.
	Asked bool

	requests chan struct{}
	outcome  chan error
}

// StartPusher returns one that calls failed whenever it gives up on a push.
func StartPusher(ctx context.Context, push func(context.Context) error, failed func()) *Pusher {
	p := &Pusher{requests: make(chan struct{}, 1), outcome: make(chan error, 1)}
	policy := retry.Policy{
		First: 250 * time.Millisecond, Longest: time.Second, Tries: 4,
		Worth: func(err error) bool {
			return !errors.Is(err, ErrRefused) && !errors.Is(err, remote.ErrHook) && !errors.Is(err, remote.ErrUnpushed)
		},
	}
	go func() {
		var err error
		for range p.requests {
			if errors.Is(err, ErrRefused) {
				continue
			}
			if err = policy.Do(ctx, func() error { return push(ctx) }); err != nil && ctx.Err() == nil {
				failed()
			}
		}
		p.outcome <- err
	}()
	return p
}

// Request asks for a push, and returns at once.
func (p *Pusher) Request() {
	p.Asked = true
	select {
	case p.requests <- struct{}{}:
	default: // the push that is waiting will take this commit too
	}
}

// Finish waits for the last push, and returns how it went.
func (p *Pusher) Finish() error {
	close(p.requests)
	return <-p.outcome
}
