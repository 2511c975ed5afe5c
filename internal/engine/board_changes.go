package engine

import (
	"context"
	"path/filepath"
	"time"

	"ralph/internal/config"
	"ralph/internal/wake"
)

const (
	burst      = 20 * time.Millisecond // what comes this close together is one change
	changesGap = 80 * time.Millisecond // the least time between two
)

// Changes receives after any process has changed the journal, the plan or the
// config, and when the run's owner has gone, even by kill -9. Call it before the
// first reading, so that nothing falls in between. It is closed when ctx ends.
func (b *Board) Changes(ctx context.Context) <-chan struct{} {
	folders := []string{b.journal.NewsFolder(), b.Repo.GitDir, filepath.Dir(b.path(b.Path)), filepath.Dir(b.path(config.File))}
	w, changes := wake.NewWatcher(), make(chan struct{}, 1)
	w.Watch(folders...)
	var released <-chan struct{} // nil while there is no owner
	watchOwner := func() {
		if released == nil && b.Running() {
			released = b.journal.Released(string(b.scope))
		}
	}
	watchOwner()
	go func() {
		defer close(changes)
		defer w.Close()
		for {
			select {
			case <-w.Changed:
			case <-released:
				released = nil
			case <-ctx.Done():
			}
			if sleep(ctx, burst) != nil {
				return
			}
			select {
			case <-w.Changed:
			default:
			}
			w.Watch(folders...)
			watchOwner()
			select {
			case changes <- struct{}{}:
			default:
			}
			_ = sleep(ctx, changesGap) // the next round sees that ctx has ended
		}
	}()
	return changes
}

// Track receives a board at once and after each change. That is the first one,
// until open returns another: a new build may take up another plan. It is closed
// when ctx ends.
func Track(ctx context.Context, first *Board, open func() (*Board, error)) <-chan *Board {
	boards := make(chan *Board)
	follow := func(b *Board) (next *Board) {
		watching, leave := context.WithCancel(ctx)
		defer leave()
		for changes := b.Changes(watching); ctx.Err() == nil; <-changes {
			if next, err := open(); err == nil && next.scope != b.scope {
				return next
			}
			select {
			case boards <- b:
			case <-ctx.Done():
			}
		}
		return nil
	}
	go func() {
		defer close(boards)
		for b := first; b != nil; {
			b = follow(b)
		}
	}()
	return boards
}
