package status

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
func (v *View) Changes(ctx context.Context) <-chan struct{} {
	folders := []string{
		v.Journal.NewsFolder(), v.Repo.GitDir, v.Pulls.Dir, v.Pulls.FollowUpsDir(),
		filepath.Dir(v.Project.Path(v.Path)), filepath.Dir(v.Project.Path(config.File)),
	}
	w, changes := wake.NewWatcher(), make(chan struct{}, 1)
	w.Watch(folders...)
	var released <-chan struct{} // nil while there is no owner
	watchOwner := func() {
		if released == nil && v.Running() {
			released = v.Journal.Released(string(v.Scope))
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
			if wake.Sleep(ctx, burst) != nil {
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
			_ = wake.Sleep(ctx, changesGap) // the next round sees that ctx has ended
		}
	}()
	return changes
}

// Track receives a view at once and after each change. That is the first one,
// until open returns another: a new build may take up another plan. It is closed
// when ctx ends.
func Track(ctx context.Context, first *View, open func() (*View, error)) <-chan *View {
	views := make(chan *View)
	follow := func(v *View) (next *View) {
		watching, leave := context.WithCancel(ctx)
		defer leave()
		for changes := v.Changes(watching); ctx.Err() == nil; <-changes {
			if next, err := open(); err == nil && next.Scope != v.Scope {
				return next
			}
			select {
			case views <- v:
			case <-ctx.Done():
			}
		}
		return nil
	}
	go func() {
		defer close(views)
		for v := first; v != nil; {
			v = follow(v)
		}
	}()
	return views
}
