package pulls

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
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
	request *Request
	polls   bool // and stays, until the pull request is merged or closed

	wake    func()
	cancel  context.CancelFunc
	offered chan struct{}
	over    chan struct{}

	mu          sync.Mutex
	state       *core.State
	gist        string
	owed, woken bool // a look is due or going on; one has ended since Stays was asked
	looked      string
	err         error
}

// Follower returns the request's, for one run.
func (r *Request) Follower(polls bool) Follower {
	return &follower{request: r, polls: polls, offered: make(chan struct{}, 1), over: make(chan struct{})}
}

// gistOf is all of a state that the forge is told of.
func gistOf(state *core.State) string {
	var gist strings.Builder
	gist.WriteString(state.Tip + "\n")
	for _, id := range state.Order {
		t := state.Tasks[id]
		if gist.WriteString(id + string(t.Mark) + t.Commit()); rests(state, t) {
			fmt.Fprint(&gist, state.Standing(t), t.Attempts, t.QuestionID())
		} else if moving(state, t) {
			gist.WriteString(" moves")
		}
	}
	return gist.String()
}

func (f *follower) Offer(state *core.State) {
	gist := gistOf(state)
	f.mu.Lock()
	defer f.mu.Unlock()
	if gist != f.gist {
		f.state, f.gist, f.owed = state.Clone(), gist, true
		nudge(f.offered)
	}
}

func nudge(waiter chan<- struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}

func (f *follower) Stays(state *core.State) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.woken { // the run may have read its source just before that look ended
		f.woken = false
		f.wake()
		return true
	}
	pull := f.request.Pull()
	return state.Run.Stop == nil && state.Result() != core.OverLimit &&
		(f.owed || f.polls && f.err == nil && pull.Number != 0 && pull.Ended == "")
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
	l.send = func(intent core.Intent) error { return r.site.env.Journal.Send(ctx, string(r.scope), intent) }
	err := r.site.patiently(ctx, func() error {
		f.mu.Lock()
		l.state, gist, f.owed = f.state, f.gist, true
		f.mu.Unlock()
		return l.run(ctx)
	})
	leftOpen := func(id string) bool {
		return l.state.Tasks[id].Mark == work.Open && !r.followsUp(id) && id != work.FinalChecks
	}
	if r.pull.Ended != "" && r.pull.Issue.Number == 0 && slices.ContainsFunc(l.state.Order, leftOpen) {
		l.hand(core.Stopping{Cause: core.Aborted, Reason: "the pull request was " + r.pull.Ended})
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil && f.err == nil && ctx.Err() == nil && !r.settled(l.state) { // or the run ends, and says it
		r.site.Tell("the pull request is not up to date: " + err.Error())
	}
	f.owed, f.looked, f.err = f.gist != gist, gist, err
	f.woken = f.woken || before != r.saved.Load() || tip != r.tip
	f.wake()
	return err
}

func (f *follower) Finish(ctx context.Context, state *core.State) error {
	f.cancel()
	<-f.over
	r := f.request
	if f.looked != gistOf(state) || !r.settled(state) || state.Run.Stop != nil && f.err != nil {
		ctx, cancel := wake.Linger(ctx, lastLookLimit)
		defer cancel()
		f.err = (&look{Request: r, state: state, last: true}).run(ctx)
	}
	if f.err == nil && r.pull.Number == 0 && r.pull.Issue.Number == 0 {
		r.site.Tell(r.pull.Branch + " has no commit of its own, so there is no pull request to open")
	}
	return f.err
}
