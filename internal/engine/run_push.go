package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"ralph/internal/git"
	"ralph/internal/remote"
	"ralph/internal/runner"
	"ralph/internal/text"
)

const (
	pushRetries = 3
	pushTimeout = 5 * time.Minute
	// pushGrace is how long a run that pushes its work may outlast an order to
	// stop: the machine may be about to go.
	pushGrace = 20 * time.Second
)

// pusher pushes beside the run, so that a slow remote holds up no
// landing. A nil pusher does nothing.
type pusher struct {
	requests chan struct{}
	asked    bool
	outcome  chan error
}

// startPushing returns the function that waits for the last push, and says how it went.
func (r *Run) startPushing(ctx context.Context) (finish func() error) {
	if r.Remote == "" {
		return func() error { return nil }
	}
	if r.PushesWork {
		lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
		context.AfterFunc(ctx, func() { time.AfterFunc(pushGrace, cancel) })
		ctx, r.courier = lasting, r.startCourier(lasting)
	}
	pushBranch := func(ctx context.Context) error { return r.Push(ctx, r.Remote, r.Branch) }
	r.pusher = r.startPusher(ctx, pushBranch, "the push failed; the commits are safe on "+r.Branch)
	return func() error {
		err := r.pusher.finish(!r.rules.Passive)
		return errors.Join(err, r.courier.finish(ctx, r.state, r.planFile, err == nil && r.pusher.asked))
	}
}

func (r *Run) startPusher(ctx context.Context, push func(context.Context) error, ifFailed string) *pusher {
	p := &pusher{requests: make(chan struct{}, 1), outcome: make(chan error, 1)}
	go func() {
		var err error
		for range p.requests {
			if errors.Is(err, ErrPushRefused) {
				continue
			}
			err = push(ctx)
			for retry := 0; err != nil && !errors.Is(err, ErrPushRefused) && retry < pushRetries && sleep(ctx, 250*time.Millisecond<<retry) == nil; retry++ {
				err = push(ctx)
			}
			if err != nil && ctx.Err() == nil {
				r.observer.Notice(ifFailed)
			}
		}
		p.outcome <- err
	}()
	return p
}

func (p *pusher) request() {
	if p == nil {
		return
	}
	p.asked = true
	select {
	case p.requests <- struct{}{}:
	default: // the push that is waiting will take this commit too
	}
}

// finish returns how the last push went. With anyway, a run that landed nothing
// pushes too, which makes good an earlier run's failure.
func (p *pusher) finish(anyway bool) error {
	if anyway && !p.asked {
		p.request()
	}
	close(p.requests)
	return <-p.outcome
}

// ErrPushRefused is a remote's answer that asking again would not change.
var ErrPushRefused = errors.New("refuses pushes to")

// refusedForGood matches what git and the forges say of a protected branch, or
// of a user who may not write. A hook that declines with no such reason may
// just be having a bad moment.
var refusedForGood = text.Regexp(`(?i)protected|GH0(06|13)|rule violation|not allowed|not permitted|prohibited|permission to .* denied|error: 403|deny updating|branch is currently checked out`)

// Push pushes a branch once.
func (p *Project) Push(ctx context.Context, name, branch string) error {
	if err := remote.PushLargeFiles(ctx, p.Repo, name, git.Heads+branch); err != nil {
		return fmt.Errorf("pushing %s to %s: %w", branch, name, err)
	}
	argv, env := remote.PushCommand(name, branch)
	result, err := runner.RunCommand(ctx, runner.Command{ID: "push-" + rand.Text(), Dir: p.Repo.Checkout, Argv: argv, Env: env, Timeout: pushTimeout}, nil)
	switch {
	case err != nil:
		return fmt.Errorf("pushing %s to %s: %w", branch, name, err)
	case result.TimedOut:
		return fmt.Errorf("pushing %s to %s took over %s", branch, name, pushTimeout)
	case !result.OK() && refusedForGood().MatchString(result.Tail):
		return fmt.Errorf("%s %w %s:\n%s", name, ErrPushRefused, branch, text.Tail(strings.TrimSpace(result.Tail), 1500))
	case !result.OK():
		return fmt.Errorf("pushing %s to %s failed:\n%s", branch, name, text.Tail(strings.TrimSpace(result.Tail), 1500))
	}
	return nil
}
