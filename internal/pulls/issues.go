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
	"ralph/internal/forge"
	"ralph/internal/project"
	"ralph/internal/pulls/claim"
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
	done   chan struct{}

	// What the run sees. It changes only between visits.
	showing sync.Mutex
	shown   map[int]project.Pull
	ready   map[string]bool // by branch

	// The rest is its goroutine's.
	site       *Site
	label      string
	issues     map[int]*issue
	claims     *claim.Claims
	since      time.Time    // of the latest change that has been seen, by the forge's clock
	earlyReads int          // that this poll has left
	visited    bool         // an issue has been, since the run was last told
	setback    core.Setback // the last that was told of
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
		offers: newOffers(), wanted: make(chan wanted), done: make(chan struct{}),
		shown: map[int]project.Pull{}, ready: map[string]bool{},
		site: s, label: s.env.Flags.Label, issues: map[int]*issue{}, claims: claim.On(s.env, s.push),
		since: time.Now().Add(-clockSkew),
	}
	return d, d.addKept()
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
	d.shown[i.number()] = *i.copy()
	if i.ready {
		d.ready[i.pull.Branch] = true
	}
}

// hideLongGone keeps a build that runs for months from holding every issue that it has had.
func (d *Issues) hideLongGone() {
	d.showing.Lock()
	defer d.showing.Unlock()
	maps.DeleteFunc(d.shown, func(_ int, pull project.Pull) bool { return pull.Issue.LongGone() })
}

// addKept adds the issues that have been kept, and the follow-ups that people have left for them.
func (d *Issues) addKept() error {
	pulls := d.site.env.Pulls
	kept, err := pulls.Under(d.site.env.Scope)
	pulls.Prune(kept)
	for _, pull := range kept {
		switch i := d.issues[pull.Issue.Number]; {
		case i == nil && !pull.Issue.LongGone():
			err = errors.Join(err, d.add(forge.Issue{Number: pull.Issue.Number}))
		case i != nil && pulls.AddFollowUps(&i.pull):
			i.news = true
		}
	}
	return err
}

// add takes on an issue, with whatever an earlier build has kept of it.
func (d *Issues) add(one forge.Issue) error {
	env := d.site.env
	r, err := d.site.Open(env.Pulls.OfIssue(one.Number))
	if err != nil {
		return err
	}
	known := &r.pull.Issue
	if known.Number == 0 {
		*known = project.Issue{Number: one.Number, URL: one.URL, Title: project.Title(one.Title), Label: d.label}
	}
	if former := project.IssuesName(known.Label); former != project.IssuesName(d.label) {
		if known.Left.IsZero() && env.Owned(env.ScopeOf(project.IssuesKind, former)) {
			return nil // it has two labels, and the other's build has it
		}
		known.Former, known.Label = known.Label, d.label
		known.Seen = time.Time{}
	}
	known.Elsewhere = false
	known.Trouble = ""
	i := &issue{Request: r, news: true, changed: time.Now()}
	d.issues[one.Number] = i
	d.show(i)
	return nil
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
		defer close(d.done)
		if err := d.follow(ctx); ctx.Err() == nil {
			d.err = err
			d.site.send(ctx, core.Stopping{Cause: core.Fault, Reason: err.Error()})
		}
	}()
}

// Stays is that of Follower.
func (d *Issues) Stays(state *core.State) bool { return d.stays(state, d.site.env.Flags.Follow) }

// Finish pushes and posts what a stop has left, and returns what ended the build, or what single issues failed with.
func (d *Issues) Finish(ctx context.Context, state *core.State) error {
	d.cancel()
	<-d.done
	ctx, cancel := wake.Linger(ctx, lastLookLimit)
	defer cancel()
	problems := []error{d.err}
	for _, i := range d.inOrder() {
		if i.ready && d.err == nil && i.summary != i.summaryIn(state) {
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
	s := d.site
	if err := os.MkdirAll(s.env.Pulls.FollowUpsDir(), 0o700); err != nil {
		return err
	}
	followUps := wake.NewWatcher()
	defer followUps.Close()
	followUps.Watch(s.env.Pulls.FollowUpsDir())
	followUps.Wake() // one may have come before the watch began
	select {
	case <-d.offered: // until then there is no state to go by
	case <-ctx.Done():
	}
	for next := time.Now(); ctx.Err() == nil; {
		run, summary := d.begin()
		d.tellSetback(core.SetbackOf(run))
		if !time.Now().Before(next) {
			if err := s.retry(ctx, func() error { return d.poll(ctx, run) }); err != nil {
				return err
			}
			next = time.Now().Add(s.nextPoll())
		}
		d.visitAll(ctx)
		d.end(summary, d.visited)
		d.visited = false
		select {
		case <-d.offered:
		case <-time.After(time.Until(next)):
		case <-followUps.Changed:
			if err := d.addKept(); err != nil {
				return err
			}
		case w := <-d.wanted:
			d.serve(ctx, w)
		case <-ctx.Done():
		}
	}
	return nil
}

func (d *Issues) tellSetback(now core.Setback) {
	if now != d.setback && now.Task != "" {
		d.site.Tell("new work " + now.Reason)
	}
	d.setback = now
}
