package pulls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ralph/internal/core"
	"ralph/internal/forge"
	"ralph/internal/work"
)

// Issues is the Follower of a build of issues, which has no task of its own. It starts a run for each issue that has
// work, as many at once as the build may have turns. An issue that waits has no run, and costs no more than its file.
type Issues struct {
	// Build runs an issue's tasks, one turn at a time, and returns when they have all come to rest.
	Build func(ctx context.Context, stop <-chan struct{}, r *Request, share Share) (core.Run, error)
	// Spent is what all its runs took. Read it after Finish.
	Spent core.Run

	site        *Site
	label       string
	issues      map[int]*issue
	claims      claims
	since       time.Time // of the latest change that has been seen, by the forge's clock
	journalSeen int64
	running     int
	earlyReads  int // that this poll has left
	err         error

	ended       chan *issue
	offered     chan struct{}
	over        chan struct{}
	done        atomic.Bool
	interactive atomic.Bool
	stop, abort func()
	stopping    chan struct{}
}

// child is a run for an issue.
type child struct {
	cancel    context.CancelFunc
	cancelled context.Context
	share     Share
	mode      core.Mode // that it has been given
	run       core.Run
	err       error
}

// Issues returns the follower of the issues with the flags' label.
func (s *Site) Issues() *Issues {
	const clockSkew = time.Hour
	return &Issues{
		site: s, label: s.env.Flags.Label, issues: map[int]*issue{}, claims: claims{site: s},
		since: time.Now().Add(-clockSkew), ended: make(chan *issue, s.env.Config.MaxParallelTurns),
		offered: make(chan struct{}, 1), over: make(chan struct{}), stopping: make(chan struct{}),
	}
}

// Start is that of Follower.
func (d *Issues) Start(ctx context.Context, wake func()) {
	ctx, d.abort = context.WithCancel(ctx)
	polling, stopPolling := context.WithCancel(ctx)
	d.stop = sync.OnceFunc(func() {
		close(d.stopping)
		stopPolling()
	})
	go func() {
		defer close(d.over)
		if err := d.follow(ctx, polling); err != nil && polling.Err() == nil {
			d.err = err
			d.stop()
		}
		for d.running > 0 {
			d.reap(ctx, <-d.ended)
		}
		d.done.Store(true)
		wake()
	}()
}

// Offer passes a stop or a switch of mode on to the runs.
func (d *Issues) Offer(state *core.State) {
	if state.Run.Stop != nil {
		d.stop()
	}
	if state.Run.Aborted() {
		d.abort()
	}
	d.interactive.Store(state.Mode == core.Interactive)
	nudge(d.offered)
}

// Stays is true until the last run has ended, and no other will start.
func (d *Issues) Stays(*core.State) bool { return !d.done.Load() }

// Finish returns what ended the build, or else what single issues failed with.
func (d *Issues) Finish(context.Context, *core.State) error {
	d.abort()
	<-d.over
	problems := []error{d.err}
	for _, i := range d.inOrder() {
		if i.problem != nil {
			problems = append(problems, fmt.Errorf("#%d: %w", i.number(), i.problem))
		}
	}
	return errors.Join(work.FirstFew(problems)...)
}

func (d *Issues) follow(ctx, polling context.Context) error {
	s := d.site
	kept, err := s.env.Pulls.Under(s.env.Scope)
	s.env.Pulls.Prune(kept)
	for _, pull := range kept {
		if pull.Issue.Left.IsZero() {
			err = errors.Join(err, d.meet(forge.Issue{Number: pull.Issue.Number}))
		}
	}
	select { // for the mode
	case <-d.offered:
	case <-polling.Done():
	}
	for next := time.Now(); err == nil && polling.Err() == nil; {
		if !time.Now().Before(next) {
			err = s.patiently(polling, func() error { return d.poll(polling) })
			next = time.Now().Add(s.forge.Pause(s.env.Config.Forge.Poll))
		}
		if err == nil {
			d.attend(ctx, polling)
		}
		if err != nil || d.running == 0 && !s.env.Flags.Follow {
			break
		}
		select {
		case i := <-d.ended:
			d.reap(ctx, i)
		case <-d.offered:
		case <-time.After(time.Until(next)):
		case <-polling.Done():
		}
	}
	return err
}

// inOrder puts the issues that have been begun first, and then the oldest.
func (d *Issues) inOrder() []*issue {
	order := func(i *issue) (unbegun, number int) {
		pull := i.Pull()
		return 1 - min(1, len(pull.Branch)), cmp.Or(pull.Issue.Number, i.listed.Number)
	}
	return slices.SortedFunc(maps.Values(d.issues), func(a, b *issue) int {
		x, m := order(a)
		y, n := order(b)
		return cmp.Or(x-y, m-n)
	})
}

// attend visits the issues that have news, and starts the runs that there is room for.
func (d *Issues) attend(ctx, polling context.Context) {
	env, mode := d.site.env, core.Auto
	if d.interactive.Load() {
		mode = core.Interactive
	}
	for _, i := range d.inOrder() {
		if c := i.running; c != nil {
			if c.mode != mode && env.Journal.Send(polling, string(i.scope), core.SetMode{Mode: mode}) == nil {
				c.mode = mode
			}
			continue
		}
		hasRoom := mode == core.Auto && d.running < env.Config.MaxParallelTurns
		if polling.Err() != nil || !i.news && (!hasRoom || !i.isFree() && !i.wants) || env.Owned(i.scope) {
			continue
		}
		share, affords := d.share()
		if i.news || i.isFree() && affords {
			d.settle(polling, i, d.site.patiently(polling, func() error { return d.visit(polling, i, hasRoom && affords) }))
		}
		switch {
		case !hasRoom || polling.Err() != nil || !i.wants && !i.isFree():
		case affords && i.wants:
			d.start(ctx, i, share)
		case !affords && d.running == 0:
			d.halt(ctx, core.Stopping{Cause: core.AtLimit, Reason: d.spentAll()})
		}
	}
}

// settle notes how a visit or a run went. One issue's trouble holds up no other, and is looked into again later.
func (d *Issues) settle(polling context.Context, i *issue, problem error) {
	if polling.Err() != nil {
		return
	}
	if problem != nil && (i.problem == nil || i.problem.Error() != problem.Error()) {
		d.site.Tell(fmt.Sprintf("#%d: %v", i.number(), problem))
	}
	if i.problem = problem; problem != nil {
		i.news, i.wants, i.soon, i.again = false, false, false, time.Now().Add(renewal)
	}
}

// visit brings an issue and the forge up to date with each other, and takes the issue if it is free and mayTake.
func (d *Issues) visit(ctx context.Context, i *issue, mayTake bool) (err error) {
	defer func() { err = errors.Join(err, i.save()) }()
	known, second := &i.pull.Issue, !i.again.IsZero()
	known.Elsewhere, i.news, i.wants = false, false, false
	if i.listed.Number == 0 && known.Gone == "" {
		err = i.leave(ctx)
	} else if i.listed.Number != 0 {
		i.list()
		changed := known.Gone != "" || !known.Seen.Equal(i.listed.Updated)
		waits := i.pull.Branch == "" && known.Halt() == "" // it is read when it is taken, so this is only sooner
		if second || mayTake && i.isFree() || changed && (!waits || d.earlyReads > 0) {
			d.earlyReads--
			err = i.read(ctx)
		}
	}
	if err != nil || !known.Left.IsZero() {
		return err
	}
	begun, refused := i.pull.Branch != "", known.Refused != "" && known.Refused != notAWriter && known.Gone == ""
	i.problem = nil
	if begun || mayTake && i.isFree() || refused && len(i.pull.Posted) == 0 {
		if err := d.lookAsHolder(ctx, i); err != nil {
			return err
		}
	}
	if known.Gone != "" && !i.wants {
		known.Left = time.Now().Round(0)
	}
	switch i.again = (time.Time{}); {
	case known.Elsewhere:
		i.again = time.Now().Add(renewal)
	case i.unsettled && (begun || refused):
		i.again = time.Now().Add(time.Second)
	}
	i.unsettled = false
	return nil
}

// lookAsHolder keeps the claim for as long as there may be more to do on the issue's branch.
func (d *Issues) lookAsHolder(ctx context.Context, i *issue) error {
	mine, err := d.claims.take(ctx, i.number())
	if i.pull.Issue.Elsewhere = err == nil && !mine; !mine {
		return err
	}
	if err = i.look(ctx); err != nil || i.pull.Branch != "" && i.pull.Issue.Gone != wasClosed {
		return err
	}
	return d.claims.release(ctx, i.number())
}

func (d *Issues) start(ctx context.Context, i *issue, share Share) {
	c := &child{share: share, mode: core.Auto}
	c.cancelled, c.cancel = context.WithCancel(ctx)
	i.running, i.wants = c, false
	d.running++
	go func() {
		c.run, c.err = d.Build(c.cancelled, d.stopping, i.Request, share)
		d.ended <- i
	}()
}

const mostIdleRuns = 3

// reap takes in a run that has ended. What has stopped it would mostly stop the next one too.
func (d *Issues) reap(ctx context.Context, i *issue) {
	c, spent := i.running, &d.Spent
	cancelled := c.cancelled.Err() != nil
	c.cancel()
	d.running--
	i.running, i.ciRead = nil, time.Time{}
	i.note()
	spent.Turns, spent.TurnedAway = spent.Turns+c.run.Turns, spent.TurnedAway+c.run.TurnedAway
	spent.Usage, spent.Reviews = spent.Usage.Plus(c.run.Usage), spent.Reviews.Plus(c.run.Reviews)
	if i.idleRuns++; c.run.Logs > 0 {
		i.idleRuns = 0
	}
	switch stop := c.run.Stop; {
	case cancelled:
	case c.err != nil:
		d.settle(ctx, i, c.err)
	case stop == nil && i.idleRuns > mostIdleRuns:
		d.settle(ctx, i, errors.New("its runs get nowhere; see: ralph status"))
	case stop == nil:
	case stop.Cause == core.AtLimit && c.share.isUsedUp(c.run): // it goes on with a new share, if any is left
	case stop.Cause == core.BrokenBase && i.pull.Number != 0: // only its own branch is
	default:
		d.halt(ctx, *stop)
	}
}

// halt stops the whole build, through its own journal.
func (d *Issues) halt(ctx context.Context, why core.Stopping) {
	select {
	case <-d.stopping:
	default:
		_ = d.site.env.Journal.Send(ctx, string(d.site.env.Scope), why) // it fails only if the build is ending anyway
		d.stop()
	}
}
