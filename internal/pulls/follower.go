package pulls

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"ralph/internal/core"
	"ralph/internal/wake"
	"ralph/internal/work"
)

// Follower works beside a run, so that a slow forge holds up no task. Only the run's loop calls it.
type Follower interface {
	// Start begins the work. Wake has the run look at its source and its branch again, and ask Stays again.
	Start(ctx context.Context, wake func())
	// Offer shows it the run, whenever the journal has caught up.
	Offer(*core.State)
	// Stays reports whether a run with nothing to do should wait for it.
	Stays(*core.State) bool
	// Finish ends the work, and returns what kept it from being done.
	Finish(context.Context, *core.State) error
}

// lastLookLimit is how long the last push and post may outlast an order to stop.
const lastLookLimit = 10 * time.Second

// follower is that of one pull request. It looks whenever a task has landed or come to rest.
type follower struct {
	offers
	request *Request
	polls   bool // and stays, until the pull request is merged or closed

	cancel context.CancelFunc
	done   chan struct{}
	failed atomic.Bool
	looked string // the summary of the last look
	err    error  // and what it failed with
}

// Follower returns the request's, for one run.
func (r *Request) Follower(polls bool) Follower {
	return &follower{offers: newOffers(), request: r, polls: polls, done: make(chan struct{})}
}

func (f *follower) Stays(state *core.State) bool {
	return f.stays(state, f.polls && !f.failed.Load() && f.request.Pull().IsOpen())
}

func (f *follower) Start(ctx context.Context, wake func()) {
	ctx, f.cancel = context.WithCancel(ctx)
	f.wake = wake
	go func() {
		defer close(f.done)
		var poll <-chan time.Time
		for {
			select {
			case <-f.offered:
			case <-poll:
			case <-ctx.Done():
				return
			}
			poll = nil
			if err := f.look(ctx); err == nil && f.polls {
				poll = time.After(f.request.site.nextPoll())
			}
		}
	}()
}

func (f *follower) look(ctx context.Context) error {
	r := f.request
	before, tip := r.saved.Load(), r.tip
	var summary string
	l := look{Request: r}
	err := r.site.retry(ctx, func() error {
		l.state, summary = f.begin()
		return l.run(ctx)
	})
	leftOpen := func(id string) bool {
		return l.state.Tasks[id].Mark == work.Open && !followsUp(r.pull, id) && id != work.FinalChecks
	}
	if r.pull.Ended != "" && slices.ContainsFunc(l.state.Order, leftOpen) {
		l.send(ctx, core.Stopping{Cause: core.Aborted, Reason: "the pull request was " + r.pull.Ended})
	}
	if err != nil && f.err == nil && ctx.Err() == nil && !settled(l.state, r.pull) { // or the run ends, and says it
		r.site.Tell("the pull request is not up to date: " + err.Error())
	}
	f.looked, f.err = summary, err
	f.failed.Store(err != nil)
	f.end(summary, before != r.saved.Load() || tip != r.tip)
	return err
}

func (f *follower) Finish(ctx context.Context, state *core.State) error {
	f.cancel()
	<-f.done
	r := f.request
	behind := f.looked != summarize(state, state.Order) || !settled(state, r.pull)
	cutShort := state.Run.Stop != nil && f.err != nil
	if behind || cutShort {
		ctx, cancel := wake.Linger(ctx, lastLookLimit)
		defer cancel()
		f.err = (&look{Request: r, state: state, last: true}).run(ctx)
	}
	if f.err == nil && r.pull.Number == 0 {
		r.site.Tell(r.pull.Branch + " has no commit of its own, so there is no pull request to open")
	}
	return f.err
}
