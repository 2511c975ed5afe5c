package app

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"ralph/internal/core"
	"ralph/internal/engine"
	"ralph/internal/handover"
	"ralph/internal/project"
	"ralph/internal/publish"
	"ralph/internal/remote"
	"ralph/internal/source/planfile"
	"ralph/internal/wake"
)

// pushGrace is how long a run that pushes its work may outlast an order to stop: the machine may be about to go.
const pushGrace = 20 * time.Second

// publisher is a run's dealings with its remote: it pushes the branch and the
// unlanded work if it is asked to, and takes up the work of other clones.
type publisher struct {
	env        *project.Env
	remote     string // "" if nothing is pushed
	pushesWork bool
	heldBack   atomic.Bool // the last push would have taken commits of the user's

	store  *handover.Store
	found  handover.Listing // before the run
	pusher *publish.Pusher
	sender *handover.Sender
	ctx    context.Context
	cancel context.CancelFunc
}

// leavesBranch reports whether the branch is pushed by the follower of its pull request, which others push to as well.
func (p *publisher) leavesBranch() bool { return p.env.Flags.PullRequest && !p.env.Passive() }

func (p *publisher) preflight(ctx context.Context, hasPlan, hasOpenTasks bool) (err error) {
	env, cfg := p.env, p.env.Config
	if (cfg.Push || cfg.PushWork) && env.Branch != "" && !env.Trial {
		if p.remote, err = remote.For(env.Repo, env.Branch); err != nil {
			return err
		}
		// Each push looks again, which is enough where no turn is at stake. In a lent checkout, a commit may be an agent's.
		_, sends := env.Flags.ByHand.(core.Send)
		turnAtStake := !env.Passive() || sends && cfg.PushWork
		if turnAtStake && !env.Lent() && !p.leavesBranch() {
			if err := remote.Preflight(ctx, env.Repo, p.remote, env.Branch); err != nil {
				return err
			}
		}
	}
	fetches := hasPlan && hasOpenTasks && cfg.FetchWork && !env.Passive()
	p.pushesWork = hasPlan && cfg.PushWork
	if !fetches && !p.pushesWork {
		return nil
	}
	if p.store, err = handover.Open(env.Project, env.Scope, env.Branch); err != nil && !p.pushesWork {
		return nil
	}
	if err == nil && fetches {
		p.found, err = p.store.Look(ctx, p.pushesWork)
	}
	return err
}

// receive takes up what other clones have pushed, before any turn is paid for.
func (p *publisher) receive(ctx context.Context, e *engine.Engine, state *core.State, plan *planfile.File) error {
	if len(p.found) == 0 {
		return nil
	}
	e.Look()
	to := handover.Receiver{Tip: state.Tip, Trailer: plan.Trailer(), Record: func(received core.Received) error {
		e.Record(received)
		return e.Flush()
	}}
	for _, id := range state.Order {
		err := p.store.Receive(ctx, p.found, state, id, to)
		if err != nil && p.pushesWork { // it would do the task again, and push that over the work
			return fmt.Errorf("%w\nMend that, or do without the work: RALPH_FETCH_WORK=false", err)
		} else if err != nil {
			p.env.Notice(err.Error())
		}
	}
	return nil
}

func (p *publisher) start(ctx context.Context) {
	if p.remote == "" {
		return
	}
	env := p.env
	p.ctx, p.cancel = ctx, func() {}
	if p.pushesWork {
		p.ctx, p.cancel = wake.Linger(ctx, pushGrace)
		p.sender = handover.StartSender(p.ctx, env, p.store)
	}
	if p.leavesBranch() {
		return
	}
	push := func(ctx context.Context) error {
		err := publish.Push(ctx, env.Repo, p.remote, env.Branch)
		p.heldBack.Store(errors.Is(err, remote.ErrUnpushed))
		return err
	}
	failed := func() {
		if p.heldBack.Load() {
			env.Notice(env.Branch + " is not pushed, as it has commits of yours that " + p.remote + " lacks")
		} else {
			env.Notice("the push failed; the commits are safe on " + env.Branch)
		}
	}
	p.pusher = publish.StartPusher(p.ctx, push, failed)
}

// finish waits for the last push, and returns how it went. Followed is how the follower's did.
func (p *publisher) finish(state *core.State, plan *planfile.File, followed error) error {
	if p.remote == "" {
		return followed
	}
	defer p.cancel()
	err, pushed := followed, true
	if p.pusher != nil {
		// This makes good an earlier run's failure, or follows the user's own push.
		if !p.env.Passive() && !p.pusher.Asked || p.heldBack.Load() {
			p.pusher.Request()
		}
		err, pushed = p.pusher.Finish(), p.pusher.Asked
	}
	if p.sender == nil {
		return err
	}
	return errors.Join(err, p.sender.Finish(p.ctx, state, plan.Trailer(), err == nil && pushed))
}
