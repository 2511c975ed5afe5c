package pulls

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/wake"
	"ralph/internal/work"
)

// Issues is the Follower of a build of issues, and supplies that run's source and target. It keeps the issues and the
// forge up to date with each other, and takes an issue when the run asks for it. Only the run decides what starts.
type Issues struct {
	// Rests is called, beside the loop, when an issue's tasks have come to rest. The state has only those.
	Rests func(state *core.State, pull project.Pull, failure error)

	offers
	wanted chan wanted
	cancel context.CancelFunc
	over   chan struct{}

	// What the run sees. It changes only between visits.
	showing sync.Mutex
	shown   map[int]project.Pull
	ready   map[string]bool // by branch

	// The rest is its goroutine's.
	site       *Site
	label      string
	issues     map[int]*issue
	claims     claims
	since      time.Time // of the latest change that has been seen, by the forge's clock
	earlyReads int       // that this poll has left
	visited    bool      // an issue has been, since the run was last told
	err        error
}

// wanted is the run's request for an issue.
type wanted struct {
	number int
	done   chan struct{}
}

// Issues returns the follower of the issues with the flags' label.
func (s *Site) Issues() (*Issues, error) {
	const clockSkew = time.Hour
	d := &Issues{
		offers: newOffers(), wanted: make(chan wanted), over: make(chan struct{}),
		shown: map[int]project.Pull{}, ready: map[string]bool{},
		site: s, label: s.env.Flags.Label, issues: map[int]*issue{}, claims: claims{site: s},
		since: time.Now().Add(-clockSkew),
	}
	return d, d.meetKept()
}

// Pulls returns the issues as they stand, oldest first.
func (d *Issues) Pulls() []project.Pull {
	d.showing.Lock()
	defer d.showing.Unlock()
	return slices.SortedFunc(maps.Values(d.shown), func(a, b project.Pull) int { return a.Issue.Number - b.Issue.Number })
}

// IsReady reports whether a branch is that of an issue which this ralph has claimed.
func (d *Issues) IsReady(branch string) bool {
	d.showing.Lock()
	defer d.showing.Unlock()
	return d.ready[branch]
}

// show has the run see an issue as it is now.
func (d *Issues) show(i *issue) {
	d.showing.Lock()
	defer d.showing.Unlock()
	delete(d.ready, d.shown[i.number()].Branch)
	if d.shown[i.number()] = *i.copy(); i.ready {
		d.ready[i.pull.Branch] = true
	}
}

// Take freezes the text of a task's issue, claims it and makes its branch. Pulls and IsReady say what came of that.
func (d *Issues) Take(ctx context.Context, task string) error {
	w := wanted{project.IssueOf(task), make(chan struct{})}
	select {
	case d.wanted <- w:
	case <-ctx.Done():
	}
	select {
	case <-w.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Start is that of Follower.
func (d *Issues) Start(ctx context.Context, wake func()) {
	ctx, d.cancel = context.WithCancel(ctx)
	d.wake = wake
	go func() {
		defer close(d.over)
		if err := d.follow(ctx); ctx.Err() == nil {
			d.err = err
			d.site.hand(ctx, core.Stopping{Cause: core.Fault, Reason: err.Error()})
		}
	}()
}

// Stays is that of Follower.
func (d *Issues) Stays(state *core.State) bool { return d.stays(state, d.site.env.Flags.Follow) }

// Finish pushes and posts what a stop has left, and returns what ended the build, or what single issues failed with.
func (d *Issues) Finish(ctx context.Context, state *core.State) error {
	d.cancel()
	<-d.over
	ctx, cancel := wake.Linger(ctx, lastLookLimit)
	defer cancel()
	problems := []error{d.err}
	for _, i := range d.inOrder() {
		if i.ready && d.err == nil && i.gist != i.gistIn(state) {
			i.problem = i.look(ctx, state, true)
			d.noteRest(i, state)
			d.show(i)
		}
		if i.problem != nil {
			problems = append(problems, fmt.Errorf("#%d: %w", i.number(), i.problem))
		}
	}
	return errors.Join(work.FirstFew(problems)...)
}

// follow returns when the forge's list cannot be read, or ctx ends.
func (d *Issues) follow(ctx context.Context) error {
	s, told := d.site, wake.NewWatcher()
	defer told.Close()
	err := os.MkdirAll(s.env.Pulls.FollowUpsDir(), 0o700)
	told.Watch(s.env.Pulls.FollowUpsDir())
	told.Wake()
	select {
	case <-d.offered:
	case <-ctx.Done():
	}
	for next := time.Now(); err == nil && ctx.Err() == nil; {
		_, gist := d.begin()
		if !time.Now().Before(next) {
			if err := s.patiently(ctx, func() error { return d.poll(ctx) }); err != nil {
				return err
			}
			next = time.Now().Add(s.forge.Pause(s.env.Config.Forge.Poll))
		}
		d.visitAll(ctx)
		d.end(gist, d.visited)
		d.visited = false
		select {
		case <-d.offered:
		case <-time.After(time.Until(next)):
		case <-told.Changed:
			err = d.meetKept()
		case w := <-d.wanted:
			d.serve(ctx, w)
		case <-ctx.Done():
		}
	}
	return err
}
