package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/project"
	"ralph/internal/recovery"
	"ralph/internal/status"
	"ralph/internal/wake"
	"ralph/internal/work"
)

// CancelJob ends a job, and returns once its processes are gone. Its work is kept, and a retry carries on from there.
func CancelJob(ctx context.Context, p *status.Reader, id string) error {
	v, err := p.Job(id)
	if err := errors.Join(err, p.RefuseInTurn()); err != nil {
		return err
	}
	for {
		err := p.Journal.Send(ctx, string(v.Scope), status.Cancellation)
		if err == nil || errors.Is(err, journal.ErrNoOwner) {
			err = markJob(ctx, Of(v), work.Skipped)
		}
		if !recovery.IsTaken(err) {
			return err
		}
		if err := wake.Sleep(ctx, 20*time.Millisecond); err != nil {
			return err
		}
	}
}

// markJob closes or reopens a job that no process has, and frees its workspace.
func markJob(ctx context.Context, c Control, mark work.Mark) error {
	if _, err := finishLanding(ctx, c); err != nil {
		return err
	}
	owned, err := recovery.TakeOver(ctx, c.Project, c.Scope, false)
	if err != nil {
		return err
	}
	defer owned.Close()
	spec := c.DefineJob(*c.Asked).Spec
	spec.Mark = mark
	events := []core.Event{core.Planned{Specs: []work.Spec{spec}, Order: []string{spec.ID}}}
	switch t := owned.State.Tasks[spec.ID]; {
	case t == nil:
	case t.Mark == work.Done:
		return fmt.Errorf("%s has already landed; to take it back: ralph undo %[1]s", spec.ID)
	case t.Doing() == work.StepTurn: // in a pane or with the operator, where it has outlived the job's process
		ended := core.TurnEnded{On: core.On{Task: t.ID}}
		ended.Ending = work.Interrupted
		if err := c.Panes(c.Scope).Of(t.ID).Close(); err != nil {
			return err
		}
		events = append(events, ended)
	}
	if err := owned.Record(events...); err != nil {
		return err
	}
	if cfg, err := c.LoadConfig(nil); err == nil {
		c.SweepRequests(project.RequestFolder(c.Repo.Checkout, cfg))
	}
	return owned.Vacate(ctx)
}

// finishLanding completes a landing that the job's process died in, and returns the job's task.
func finishLanding(ctx context.Context, c Control) (*work.Task, error) {
	now, t, err := c.Find(c.Path)
	if err != nil || t.Doing() != work.StepLand || now.Live() {
		return t, err
	}
	own, err := c.runAlone(ctx, nil, core.Reread{})
	if err != nil {
		return nil, err
	}
	<-own.ended
	_, t, err = c.Find(c.Path)
	return t, cmp.Or(err, own.err)
}

// carryOn starts a job that is due a turn, since there is no later build that would.
func (c Control) carryOn() error {
	if !c.IsJob() || c.Running() {
		return nil
	}
	return c.DetachJob(c.Path)
}
