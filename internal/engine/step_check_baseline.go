package engine

import (
	"slices"
	"sync"
)

// baselines remembers which checks fail on a commit before any work, so that
// each is found out once however many items ask.
type baselines struct {
	vouched sync.Map // commit → the commands that it must pass
	mu      sync.Mutex
	failing map[[2]string]bool
}

// vouch notes a candidate. A verdict on top of it counts only if it lands, and
// so only if it passes.
func (b *baselines) vouch(commit string, commands []string) { b.vouched.Store(commit, commands) }

func (b *baselines) fails(commit, command string, try func() (bool, error)) (bool, error) {
	if commands, ok := b.vouched.Load(commit); ok && slices.Contains(commands.([]string), command) {
		return false, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	key := [2]string{commit, command}
	if fails, known := b.failing[key]; known {
		return fails, nil
	}
	fails, err := try()
	if err == nil {
		if b.failing == nil {
			b.failing = map[[2]string]bool{}
		}
		b.failing[key] = fails
	}
	return fails, err
}
