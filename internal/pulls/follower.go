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
	over   chan struct{}
	failed atomic.Bool
	looked string // the gist of the last look
	err    error  // and what it failed with
}

// Follower returns the request's, for one run.
func (r *Request) Follower(polls bool) Follower {
	return &follower{offers: newOffers(), request: r, polls: polls, over: make(chan struct{})}
}

func (f *follower) Stays(state *core.State) bool {
	pull := f.request.Pull()
	return f.stays(state, f.polls && !f.failed.Load() && pull.Number != 0 && pull.Ended == "")
}

func (f *follower) Start(ctx context.Context, wake func()) {
	ctx, f.cancel = context.WithCancel(ctx)
	f.wake = wake
	go func() {
		defer close(f.over)
		for poll, s := (<-chan time.Time)(nil), f.request.site; ; {
			select {
			case <-f.offered:
			case <-poll:
			case <-ctx.Done():
				return
			}
			if poll = nil; f.look(ctx) == nil && f.polls {
				poll = time.After(s.forge.Pause(s.env.Config.Forge.Poll))
			}
		}
	}()
}

func (f *follower) look(ctx context.Context) error {
	r, gist := f.request, ""
	before, tip := r.saved.Load(), r.tip
	l := look{Request: r}
	err := r.site.patiently(ctx, func() error {
		l.state, gist = f.begin()
		return l.run(ctx)
	})
	leftOpen := func(id string) bool {
		return l.state.Tasks[id].Mark == work.Open && !r.followsUp(id) && id != work.FinalChecks
	}
	if r.pull.Ended != "" && slices.ContainsFunc(l.state.Order, leftOpen) {
		l.hand(ctx, core.Stopping{Cause: core.Aborted, Reason: "the pull request was " + r.pull.Ended})
	}
	if err != nil && f.err == nil && ctx.Err() == nil && !r.settled(l.state) { // or the run ends, and says it
		r.site.Tell("the pull request is not up to date: " + err.Error())
	}
	f.looked, f.err = gist, err
	f.failed.Store(err != nil)
	f.end(gist, before != r.saved.Load() || tip != r.tip)
	return err
}

func (f *follower) Finish(ctx context.Context, state *core.State) error {
	f.cancel()
	<-f.over
	r := f.request
	if f.looked != gistOf(state, state.Order) || !r.settled(state) || state.Run.Stop != nil && f.err != nil {
		ctx, cancel := wake.Linger(ctx, lastLookLimit)
		defer cancel()
		f.err = (&look{Request: r, state: state, last: true}).run(ctx)
	}
	if f.err == nil && r.pull.Number == 0 {
		r.site.Tell(r.pull.Branch + " has no commit of its own, so there is no pull request to open")
	}
	return f.err
}
