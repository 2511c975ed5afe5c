package control

import (
	"context"
	"errors"
	"fmt"

	"ralph/internal/core"
	"ralph/internal/handover"
	"ralph/internal/mask"
	"ralph/internal/plan"
	"ralph/internal/project"
	"ralph/internal/source/planfile"
	"ralph/internal/work"
)

// Add appends a task to the plan, making the file if need be, and returns its id.
func (c Control) Add(ctx context.Context, draft plan.Draft) (id string, err error) {
	draft.Title, draft.Body = mask.Text(draft.Title), mask.Text(draft.Body) // a plan gets committed
	err = c.edit(ctx, func(file *planfile.File) (err error) {
		id, err = file.Add(draft)
		return err
	})
	return id, err
}

// Mark writes a task's mark in the plan, on the user's word.
func (c Control) Mark(ctx context.Context, id string, mark plan.Mark) error {
	return c.edit(ctx, func(file *planfile.File) error {
		return file.Change(func(data []byte) ([]byte, error) {
			if data == nil {
				return nil, fmt.Errorf("there is no plan at %s", c.Path)
			}
			if mark == plan.Skipped && plan.Marks(c.Path, data, file.Options)[id] == plan.Done {
				return nil, fmt.Errorf("%s is already done; to take it back: ralph undo %[1]s", id)
			}
			return plan.SetMark(c.Path, data, file.Options, id, mark)
		})
	})
}

// edit changes the plan file, and returns once a running build has seen that.
func (c Control) edit(ctx context.Context, change func(*planfile.File) error) error {
	if err := c.RefuseInTurn(); err != nil {
		return err
	}
	switch {
	case c.IsJob():
		return fmt.Errorf("%s is a job, which is in no plan; to give it up: ralph jobs cancel %[1]s", c.Path)
	case c.OfForge():
		return fmt.Errorf("%s comes from the forge, where a label starts and stops its work; "+
			"for a plan, name one with --plan FILE", c.Path)
	case c.Kind() == project.FilesKind:
		return errors.New("that task writes or judges a plan, and is not in one; list the plan's tasks with: ralph status")
	case c.Kind() != project.PlanKind:
		return fmt.Errorf("the last build was a loop over %s, which is no plan; name one with --plan FILE", c.Path)
	}
	state, err := c.Load(c.Scope)
	if err != nil {
		return err
	}
	if err := change(planfile.Open(c.Project, c.Path, "", c.Flags(state))); err != nil || !c.Running() {
		return err
	}
	return c.sendOr(ctx, core.Reread{}, func() error { return nil })
}

// Retry gives a task new attempts, reopening it if it was skipped.
func (c Control) Retry(ctx context.Context, retry core.Retry) error {
	now, t, err := c.Find(retry.Task)
	if err := errors.Join(err, c.RefuseInTurn()); err != nil {
		return err
	}
	skipped := now.Standing(t).Status == core.Skipped
	switch {
	case c.IsJob() && t.Step != nil && !now.Live(): // a landing or a turn in a pane, to be picked up
		return c.carryOn()
	case skipped && c.IsJob():
		if err := markJob(ctx, c, work.Open); err != nil {
			return err
		}
	case skipped:
		return reopen(ctx, c, retry)
	}
	return c.Tell(ctx, retry)
}

// reopen retries a task that the plan has as skipped.
func reopen(ctx context.Context, c Control, retry core.Retry) error {
	if retry.Message != "" { // first, since a running build starts the task as soon as it is open
		if err := c.Tell(ctx, core.Note{On: retry.On, Seen: retry.Seen, Text: retry.Message}); err != nil {
			return err
		}
	}
	if err := c.Mark(ctx, retry.Task, plan.Open); err != nil || c.Running() {
		return err
	}
	retry.Message = ""
	return c.Tell(ctx, retry)
}

// Receive takes up the work that another clone has pushed for a task, and returns
// the remote that it came from, if any came. Only with newer does that replace
// work which a person may have seen here.
func (c Control) Receive(ctx context.Context, id string, newer bool) (from string, err error) {
	now, t, err := c.Find(id)
	if err != nil || now.File == nil || c.RefuseInTurn() != nil {
		return "", nil // the command itself says what is wrong
	}
	cfg, _ := c.LoadConfig(c.Flags(now.State).Config)
	if _, begun := t.Handover(); !cfg.FetchWork || begun && !newer {
		return "", nil
	}
	store, err := handover.Open(c.Project, c.Scope, now.File.Branch)
	if err != nil || !store.Replaceable(now.State, t) {
		return "", nil
	}
	there, _ := store.Look(ctx, false)
	to := handover.Receiver{Tip: now.File.Tip(), Trailer: now.File.Trailer(), Record: func(e core.Received) error {
		now.Apply(e)
		from = e.From
		return c.Tell(ctx, e)
	}}
	err = store.Receive(ctx, there, now.State, id, to)
	return from, err
}
