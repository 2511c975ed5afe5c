package engine

import (
	"context"
	"sync"

	"ralph/internal/core"
	"ralph/internal/git"
)

// warming makes the worktrees that checks will need, since a slot is refilled
// while its last turn's work is checked.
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
		size, tip := min(len(waves[0]), turns+r.rules.MaxParallelChecks, 2*turns), r.state.Tip
		r.warming.done.Go(func() { r.pool.Warm(ctx, size, tip) })
	}
}

// stopWarming waits only for the worktree that is being made.
func (r *Run) stopWarming() {
	if r.warming != nil {
		r.warming.stop()
		r.warming.done.Wait()
	}
}

// workAhead uses the time that a run spends waiting for its only step. A wrong
// guess costs nothing but that work: a turn still starts on the tip, whatever it is by then.
func (r *Run) workAhead(only job) {
	switch {
	case only.Step == core.StepTurn && r.planFile != nil:
		r.planFile.foresee(tickFor(only.it))
	case only.Step == core.StepLand && !r.rules.Shared && r.state.Unblocks(&only.it):
		commit := only.it.Candidate.Commit
		r.pool.ResetAhead(r.withKept(git.Layout{Commit: commit}, commit), r.spareWorktrees())
	}
}
