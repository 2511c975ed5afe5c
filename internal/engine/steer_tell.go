package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/plan"
)

// Tell has the plan's build take an intent, or records it for the next one.
func (b *Board) Tell(ctx context.Context, intent core.Intent) error {
	if err := b.admit(intent); err != nil {
		return err
	}
	err := b.sendOr(ctx, intent, func() error { return b.recordAlone(ctx, intent) })
	switch intent.(type) {
	case core.Retry, core.Reject:
		if err == nil {
			return b.carryOn()
		}
	}
	return err
}

// admit refuses an intent for what the core cannot see, before it is sent.
func (b *Board) admit(intent core.Intent) error {
	id := core.TaskOf(intent)
	if err := b.refuseInTurn(); err != nil || id == "" {
		return err
	}
	state, it, err := b.loadTask(id)
	if _, approves := intent.(core.Approve); err != nil || !approves || !b.holdsNothing(it) {
		return err
	}
	// With a workspace, the core would accept it, lift any failure, and only then find out.
	it.Desk = nil
	return state.Refusal(intent)
}

// holdsNothing reports whether an item has a workspace, and no work there or
// anywhere. One that cannot be read is left to the engine.
func (b *Board) holdsNothing(it *core.Item) bool {
	if it.Desk == nil || it.Work != nil {
		return false
	}
	base, now, _ := b.pool.Peek(context.Background(), it.Desk.Path)
	before, _ := b.Repo.TreeOf(base)
	return now != "" && now == before
}

// sendOr hands an intent to the plan's owner. While there is none it calls
// alone, which tries to become the owner.
func (b *Board) sendOr(ctx context.Context, intent core.Intent, alone func() error) error {
	for {
		if err := b.journal.Send(ctx, string(b.scope), intent); !errors.Is(err, journal.ErrNoOwner) {
			return err
		}
		err := alone()
		if _, taken := errors.AsType[*journal.Holder](err); !taken {
			return err
		}
		if err := sleep(ctx, 5*time.Millisecond); err != nil {
			return err
		}
	}
}

func (b *Board) recordAlone(ctx context.Context, intent core.Intent) error {
	owner, state, err := b.takeOver(ctx, b.scope, false)
	if err != nil {
		return err
	}
	defer owner.Close()
	var events []core.Event
	if core.TaskOf(intent) != "" {
		_, change, err := b.replan(state)
		if err != nil {
			return err
		}
		state.Apply(change)
		events = append(events, change)
	}
	if err := state.Refusal(intent); err != nil {
		return err
	}
	return owner.Append(append(events, intent)...)
}

// Add appends a task to the plan, making the file if need be, and returns its id.
func (b *Board) Add(ctx context.Context, draft plan.Draft) (id string, err error) {
	err = b.change(ctx, func(data []byte, options plan.Options) ([]byte, error) {
		added, given, err := plan.Add(b.Path, data, options, draft)
		if err == nil && b.trackerOf(b.Path) != nil {
			draft.ID = given // the export must give it the id that bd has
		}
		id = cmp.Or(given, id)
		return added, err
	})
	return id, err
}

// Mark writes a task's mark in the plan, on the user's word.
func (b *Board) Mark(ctx context.Context, id string, mark plan.Mark) error {
	return b.change(ctx, func(data []byte, options plan.Options) ([]byte, error) {
		if data == nil {
			return nil, fmt.Errorf("there is no plan at %s", b.Path)
		}
		if mark == plan.Skipped && plan.Marks(b.Path, data, options)[id] == plan.Done {
			return nil, fmt.Errorf("%s is already done; to take it back: ralph undo %[1]s", id)
		}
		return plan.SetMark(b.Path, data, options, id, mark)
	})
}

// change edits the plan file, and returns once a running build has seen the edit.
func (b *Board) change(ctx context.Context, edit func([]byte, plan.Options) ([]byte, error)) error {
	if err := b.refuseInTurn(); err != nil {
		return err
	}
	if b.job != nil {
		return fmt.Errorf("%s is a job, which is in no plan; to give it up: ralph jobs cancel %[1]s", b.Path)
	}
	if !b.hasPlan() {
		return fmt.Errorf("the last build was a loop over %s, which is no plan; name one with --plan FILE", b.Path)
	}
	file, err := b.planFile()
	if err == nil {
		err = file.change(func(data []byte) ([]byte, error) { return edit(data, file.options) })
	}
	if err != nil || !b.Running() {
		return err
	}
	return b.sendOr(ctx, core.Reread{}, func() error { return nil })
}

// Retry gives a task new attempts, reopening it if it was skipped.
func (b *Board) Retry(ctx context.Context, id, message string) error {
	retry := core.Retry{On: core.On{Task: id}, Message: message}
	if b.job != nil {
		return b.retryJob(ctx, retry)
	}
	task, err := b.Task(id)
	if err != nil {
		return err
	}
	if task.State == core.Status(core.Skipped) {
		if err := b.Mark(ctx, id, plan.Open); err != nil {
			return err
		}
	}
	return b.Tell(ctx, retry)
}
