package engine

import (
	"context"
	"errors"
	"os"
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
	if err == nil && p.isCopied(state) {
		state.Apply(core.Disowned{})
		// Those files name the original's tmux windows, and its jobs in the fleet.
		err = errors.Join(os.RemoveAll(p.panesDir(s)), os.RemoveAll(p.fleetSecretFile(s)), owner.Append(core.Disowned{}))
	}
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
		p.Checkout.UnlockRefs(s.refs())
		err = errors.Join(p.pool.Recover(), p.Checkout.Recover())
	}
	if err != nil {
		return nil, nil, errors.Join(err, owner.Close())
	}
	return owner, state, nil
}

// isCopied reports whether a state's last run was that of another repository, which this one is a copy of.
func (p *Project) isCopied(state *core.State) bool {
	if state.Run.Repository != "" {
		return p.pool.IsOriginal(state.Run.Repository)
	}
	for it := range state.Active() { // format 1 shows it only by its workspaces
		if it.Desk != nil && !it.Desk.Shared && p.pool.Foreign(it.Desk.Path) {
			return true
		}
	}
	return false
}
