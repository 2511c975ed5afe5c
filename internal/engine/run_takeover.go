package engine

import (
	"context"
	"errors"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/proc"
)

// takeOver makes this process a scope's owner, and returns the scope's state
// with whatever the last owner left in flight ended, and what its git
// left half done mended. It waits for a short command to finish, but returns a
// *journal.Holder for a build.
func (p *Project) takeOver(ctx context.Context, s scope, build bool) (*journal.Owner, *core.State, error) {
	owner, err := p.journal.Own(string(s), build)
	for {
		if holder, taken := errors.AsType[*journal.Holder](err); !taken || holder.Build || !build {
			break
		}
		if err := sleep(ctx, 20*time.Millisecond); err != nil {
			return nil, nil, err
		}
		owner, err = p.journal.Own(string(s), build)
	}
	if err != nil {
		return nil, nil, err
	}
	state, _, err := p.journal.Load(string(s))
	if err == nil && state.Live() {
		for _, it := range state.Items {
			if it.Step != "" && it.StepID != "" && (it.Step != core.StepTurn || !it.Turn.Outlives()) {
				proc.Sweep(it.StepID) // in case its keeper was killed along with ralph
			}
		}
		state.Apply(core.RunEnded{})
		err = owner.Append(core.RunEnded{})
	}
	if err == nil {
		err = errors.Join(p.pool.Mend(), p.Repo.Mend(s.refs()))
	}
	if err != nil {
		return nil, nil, errors.Join(err, owner.Close())
	}
	return owner, state, nil
}
