package engine

import (
	"sync"

	"ralph/internal/core"
	"ralph/internal/git"
)

// warming makes worktrees ahead of need. A slot is refilled while its last turn's
// work is still being saved, so a plan with more ready tasks than slots will use them.
type warming struct {
	considered bool
	busy       sync.RWMutex
}

// warmPool acts once, when every slot has an agent at work.
func (r *Run) warmPool() {
	if r.warming.considered || r.rules.Shared {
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
	r.warming.considered = true
	waves := r.state.Waves()
	if len(waves) == 0 {
		return
	}
	size, tip := min(len(waves[0]), turns+r.rules.MaxParallelChecks, 2*turns), r.state.Tip
	r.warming.busy.Lock()
	go func() {
		defer r.warming.busy.Unlock()
		r.pool.Warm(size, tip)
	}()
}

// workAhead uses the time that a run spends waiting for its only step. A wrong
// guess costs nothing but that work: a turn still starts on the tip, whatever it is by then.
func (r *Run) workAhead(only job) {
	switch {
	case only.Step == core.StepTurn && r.planFile != nil:
		r.planFile.foresee(tickFor(only.it))
	case only.Step == core.StepLand && !r.rules.Shared && r.state.Unblocks(&only.it) && r.warming.busy.TryRLock():
		defer r.warming.busy.RUnlock()
		commit := only.it.Candidate.Commit
		r.pool.ResetAhead(r.withKept(git.Layout{Commit: commit}, commit), r.spareWorktrees(), r.poolSize())
	}
}

// await keeps a step from making one more worktree beside those being made.
func (w *warming) await() {
	w.busy.RLock()
	defer w.busy.RUnlock()
}
