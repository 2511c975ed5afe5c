package engine

import (
	"context"
	"sync"

	"ralph/internal/core"
	"ralph/internal/workspace"
)

// warming makes the workspaces that checks will need, and those of the turns that
// start while the last ones' work is checked.
type warming struct {
	stop context.CancelFunc
	done sync.WaitGroup
}

// warmPool acts once, when every slot has an agent at work.
func (r *Run) warmPool() {
	if r.warming != nil || r.rules.Shared || r.rules.Unchecked {
		return
	}
	turns := 0
	for it := range r.state.Active() {
		if it.Step == core.StepTurn {
			turns++
		}
	}
	if turns < r.rules.MaxParallelTurns {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	r.warming = &warming{stop: stop}
	if waves := r.state.Waves(); len(waves) > 0 {
		tasks, checks, layout := len(waves[0]), min(turns, r.rules.MaxParallelChecks), workspace.Layout{Commit: r.state.Tip}
		r.warming.done.Go(func() {
			if !r.rules.Fleet {
				r.pool.Warm(ctx, workspace.ForChecks, checks, layout)
			}
			r.pool.Warm(ctx, workspace.ForTurns, min(tasks, turns+checks), layout)
		})
	}
}

// stopWarming waits only for the workspace that is being made.
func (r *Run) stopWarming() {
	if r.warming != nil {
		r.warming.stop()
		r.warming.done.Wait()
	}
}
