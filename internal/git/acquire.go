package git

import (
	"context"
	"errors"
	"slices"
)

// Acquire locks a worktree that nobody has a claim on. It takes the preferred
// one if it can, and spares the others named until the pool has reached size.
// While it waits for its turn to make one, it takes any that falls vacant.
func (p *Pool) Acquire(ctx context.Context, preferred string, spare []string, size int) (*Worktree, error) {
	for {
		vacancy := p.vacancy.Next()
		if w, err := p.takeMade(preferred, spare); w != nil || err != nil {
			return w, err
		}
		select {
		case p.makers <- struct{}{}:
			w, err := p.takeAny(preferred, spare, size)
			if err != nil || w.GitDir != "" {
				<-p.makers
				return w, err
			}
			w.making = true
			return w, nil
		case <-vacancy:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// takeMade returns nil if every worktree that exists is in use or to be spared.
func (p *Pool) takeMade(preferred string, spare []string) (*Worktree, error) {
	wanted, _ := p.rank(preferred, spare, 0)
	return p.takeFirst(slices.DeleteFunc(wanted, func(path string) bool { return !exists(path + ".json") }))
}

func (p *Pool) takeAny(preferred string, spare []string, size int) (*Worktree, error) {
	order := slices.Concat(p.rank(preferred, spare, size))
	for slot := len(order) + 1; ; slot++ {
		if w, err := p.takeFirst(order); w != nil || err != nil {
			return w, err
		}
		order = []string{p.path(slot)}
	}
}

// rank lists the pool's slots, at least size of them, with the preferred one first.
func (p *Pool) rank(preferred string, spare []string, size int) (wanted, spared []string) {
	for slot := 1; slot <= size || exists(p.path(slot)+".lock"); slot++ {
		switch path := p.path(slot); {
		case path == preferred:
			wanted = slices.Insert(wanted, 0, path)
		case slices.Contains(spare, path):
			spared = append(spared, path)
		default:
			wanted = append(wanted, path)
		}
	}
	return wanted, spared
}

func (p *Pool) takeFirst(paths []string) (*Worktree, error) {
	for _, path := range paths {
		w, err := p.TryOpen(path)
		switch {
		case errors.Is(err, ErrInUse), errors.Is(err, errUnreadable):
		case err != nil:
			return nil, err
		case w.Claim == nil:
			return w, nil
		default:
			w.Close()
		}
	}
	return nil, nil
}

// Warm grows the pool to size, one worktree after another, with a commit checked
// out in each. Whoever takes one that failed makes it anew, and reports the fault.
func (p *Pool) Warm(ctx context.Context, size int, commit string) {
	for slot := 1; slot <= size; slot++ {
		select {
		case p.makers <- struct{}{}:
		case <-ctx.Done():
			return
		}
		if path := p.path(slot); !exists(path+".json") && ctx.Err() == nil {
			if w, _ := p.takeFirst([]string{path}); w != nil {
				_ = w.Reset(Layout{Commit: commit})
				w.Close()
			}
		}
		<-p.makers
	}
}

// doneMaking lets the next worktree be made.
func (w *Worktree) doneMaking() {
	if w.making {
		w.making = false
		<-w.pool.makers
	}
}
