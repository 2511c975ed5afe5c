package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
)

var cancellation = core.Stopping{Cause: core.Aborted, Reason: "cancelled"}

// CancelJob ends a job, and returns once its processes are gone. Its work is
// kept, and a retry carries on from there.
func (p *Project) CancelJob(ctx context.Context, id string) error {
	b, err := p.jobBoard(id)
	if err := errors.Join(err, p.refuseInTurn()); err != nil {
		return err
	}
	for {
		if err := b.journal.Send(ctx, string(b.scope), cancellation); err != nil && !errors.Is(err, journal.ErrNoOwner) {
			return err
		}
		err := b.markJob(ctx, core.Skipped)
		if _, taken := errors.AsType[*journal.Holder](err); !taken {
			return err
		}
		if err := sleep(ctx, 20*time.Millisecond); err != nil {
			return err
		}
	}
}

// markJob closes or reopens a job that no process has, and frees its workspace.
func (b *Board) markJob(ctx context.Context, mark core.Mark) error {
	if _, err := b.finishLanding(ctx); err != nil {
		return err
	}
	owner, state, err := b.takeOver(ctx, b.scope, false)
	if err != nil {
		return err
	}
	defer owner.Close()
	spec := jobSpec(*b.job)
	spec.Mark = mark
	events := []core.Event{core.Planned{Specs: []core.Spec{spec}, Order: []string{spec.ID}}}
	switch it := state.Items[spec.ID]; {
	case it == nil:
	case it.Mark == core.Done:
		return fmt.Errorf("%s has already landed; to take it back: ralph undo %[1]s", spec.ID)
	case it.Step == core.StepTurn: // in a pane or with the operator, where it has outlived the job's process
		events = append(events, core.TurnEnded{On: core.On{Task: it.ID}, Outcome: core.Outcome{Ending: core.Interrupted}})
		if err := b.paneOf(b.scope, it.ID).Close(); err != nil {
			return err
		}
	}
	for _, e := range events {
		state.Apply(e)
	}
	if err := owner.Append(events...); err != nil {
		return err
	}
	if cfg, err := b.Config(nil); err == nil {
		b.sweep(RequestFolder(b.Repo.Checkout, cfg))
	}
	return b.vacate(ctx, b.scope, owner, state)
}

// finishLanding completes a landing that the job's process died in, and returns
// the job's item.
func (b *Board) finishLanding(ctx context.Context) (core.Item, error) {
	state, _, err := b.load()
	if err != nil {
		return core.Item{}, err
	}
	if it := state.Items[b.Path]; it.Step != core.StepLand || state.Live() {
		return *it, nil
	}
	own, err := b.runAlone(ctx, nil, core.Reread{})
	if err != nil {
		return core.Item{}, err
	}
	<-own.ended
	if state, _, err = b.load(); err != nil {
		return core.Item{}, err
	}
	return *state.Items[b.Path], own.err
}

// retryJob is Retry for a job, which may have been cancelled or killed.
func (b *Board) retryJob(ctx context.Context, retry core.Retry) error {
	state, _, err := b.load()
	if err := errors.Join(err, b.refuseInTurn()); err != nil {
		return err
	}
	switch it := state.Items[b.Path]; {
	case it.Step != "" && !state.Live(): // a landing or a turn in a pane, to be picked up
		return b.carryOn()
	case it.Mark == core.Skipped:
		if err := b.markJob(ctx, core.Open); err != nil {
			return err
		}
	}
	return b.Tell(ctx, retry)
}

// carryOn starts a job that is due a turn, since there is no later build that would.
func (b *Board) carryOn() error {
	if b.job == nil || b.Running() {
		return nil
	}
	return b.DetachJob(b.Path)
}
