package recovery

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/proc"
	"ralph/internal/project"
	"ralph/internal/runner"
	"ralph/internal/wake"
)

// Owned is a scope that this process owns. Close it afterwards.
type Owned struct {
	*journal.Owner
	State *core.State

	p     *project.Project
	scope project.Scope
}

// TakeOver makes this process a scope's owner, with whatever the last one left in
// flight ended. A build waits for a short command to finish. In all other cases
// a scope that is in use gives a *journal.Holder.
func TakeOver(ctx context.Context, p *project.Project, s project.Scope, build bool) (*Owned, error) {
	owner, err := own(ctx, p, s, build)
	if err != nil {
		return nil, err
	}
	o := &Owned{Owner: owner, p: p, scope: s}
	if err = o.mend(); err == nil && p.KindOf(s) == project.IssuesKind {
		err = vacateIssues(ctx, p)
	}
	if err != nil {
		return nil, errors.Join(err, owner.Close())
	}
	return o, nil
}

func own(ctx context.Context, p *project.Project, s project.Scope, build bool) (*journal.Owner, error) {
	for {
		owner, err := p.Journal.Own(string(s), build)
		holder, taken := errors.AsType[*journal.Holder](err)
		if !taken || !build || holder.Build {
			return owner, err
		}
		if err := wake.Sleep(ctx, 20*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// unlessTaken acts as a scope's owner. One that another process owns is left to that.
func unlessTaken(ctx context.Context, p *project.Project, s project.Scope, do func(*Owned) error) error {
	o, err := TakeOver(ctx, p, s, false)
	if IsTaken(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer o.Close()
	return do(o)
}

// IsTaken reports whether an error says that another process owns the scope.
func IsTaken(err error) bool {
	_, taken := errors.AsType[*journal.Holder](err)
	return taken
}

func (o *Owned) mend() (err error) {
	p := o.p
	if o.State, err = p.Load(o.scope); err != nil {
		return err
	}
	if p.IsCopied(o.State) { // these files name the original's tmux windows, and its jobs in the fleet
		err = errors.Join(os.RemoveAll(p.Panes(o.scope).Dir), os.RemoveAll(p.FleetSecretFile(o.scope)))
		err = errors.Join(err, o.Record(core.Disowned{}))
	}
	if err == nil && o.State.Live() {
		err = o.Record(o.endSteps())
	}
	if err != nil {
		return err
	}
	p.Checkout.UnlockRefs(o.scope.Refs())
	return errors.Join(p.Pool.Recover(), p.Checkout.Recover())
}

// endSteps kills what is left of a dead run's steps, and reads what its agents had used.
func (o *Owned) endSteps() (ended core.RunEnded) {
	for _, task := range slices.Sorted(maps.Keys(o.State.Tasks)) {
		step := o.State.Tasks[task].Step
		if step == nil || step.ID == "" || step.Outlives {
			continue
		}
		for _, id := range project.StepIDs(step.ID) {
			proc.Sweep(id) // in case its keeper was killed along with ralph
		}
		if step.LosesAgent() {
			cut := core.CutTurn{On: core.On{Task: task}}
			cut.Session, cut.Usage = runner.Recover(o.p.Logs(o.scope).Turn(step.ID))
			ended.Cut = append(ended.Cut, cut)
		}
	}
	return ended
}

// Record applies events, and stores them.
func (o *Owned) Record(events ...core.Event) error {
	for _, e := range events {
		o.State.Apply(e)
	}
	return o.Append(events...)
}
