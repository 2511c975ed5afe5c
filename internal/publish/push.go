// Package publish pushes a run's branch, and opens its pull request. Nothing here happens unless the user asks.
package publish

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"ralph/internal/git"
	"ralph/internal/remote"
	"ralph/internal/retry"
	"ralph/internal/runner"
	"ralph/internal/text"
)

const pushTimeout = 5 * time.Minute

// ErrRefused is a remote's answer that asking again would not change.
var ErrRefused = errors.New("refuses pushes to")

// Push pushes a branch once.
func Push(ctx context.Context, repo *git.Repo, name, branch string) error {
	if err := remote.PushLargeFiles(ctx, repo, name, git.Heads+branch); err != nil {
		return fmt.Errorf("pushing %s to %s: %w", branch, name, err)
	}
	command := runner.Command{ID: "push-" + rand.Text(), Dir: repo.Checkout, Timeout: pushTimeout}
	command.Argv, command.Env = remote.PushCommand(name, branch)
	result, err := runner.RunCommand(ctx, command, nil)
	switch said := text.Tail(strings.TrimSpace(result.Tail), 1500); {
	case err != nil:
		return fmt.Errorf("pushing %s to %s: %w", branch, name, err)
	case result.TimedOut:
		return fmt.Errorf("pushing %s to %s took over %s", branch, name, pushTimeout)
	case !result.OK() && remote.IsRefusal(result.Tail):
		return fmt.Errorf("%s %w %s:\n%s", name, ErrRefused, branch, said)
	case !result.OK():
		return fmt.Errorf("pushing %s to %s failed:\n%s", branch, name, said)
	}
	return nil
}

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
		Worth: func(err error) bool { return !errors.Is(err, ErrRefused) },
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
