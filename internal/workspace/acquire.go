package workspace

import (
	"context"
	"errors"
	"slices"
)

// Role is what a workspace is for. It never changes, so that nothing which a
// turn wrote can reach a check.
type Role string

// The roles.
const (
	ForTurns  Role = "turns"
	ForChecks Role = "checks"
)

// Request says which workspace would suit.
type Request struct {
	Role      Role
	Preferred string
	Spare     []string // are left to others, until the role has Size workspaces
	Size      int
}

// Acquire locks a workspace that nobody has a claim on. While it waits
// to make one, it takes any that falls vacant.
func (p *Pool) Acquire(ctx context.Context, want Request) (*Workspace, error) {
	for {
		vacancy := p.vacancy.Next()
		if w, err := p.takeMade(want); w != nil || err != nil {
			return w, err
		}
		select {
		case p.makers <- struct{}{}:
			w, err := p.takeMade(want)
			if w == nil && err == nil {
				w, err = p.takeNew(want.Role)
			}
			if err != nil || w.Tree != "" {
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

// withRole lists the workspaces that have a role.
func (p *Pool) withRole(role Role) []string {
	return slices.DeleteFunc(p.Paths(), func(path string) bool {
		rec, _ := readRecord(path)
		return rec.Role != role
	})
}

// takeMade returns nil if every workspace of the role is in use or to be spared.
func (p *Pool) takeMade(want Request) (*Workspace, error) {
	var wanted, spared []string
	for _, path := range p.withRole(want.Role) {
		switch {
		case path == want.Preferred:
			wanted = slices.Insert(wanted, 0, path)
		case slices.Contains(want.Spare, path):
			spared = append(spared, path)
		default:
			wanted = append(wanted, path)
		}
	}
	if len(wanted)+len(spared) >= want.Size {
		wanted = append(wanted, spared...)
	}
	for _, path := range wanted {
		if w, err := p.take(path, want.Role); w != nil || err != nil {
			return w, err
		}
	}
	return nil, nil
}

func (p *Pool) takeNew(role Role) (*Workspace, error) {
	for slot := 1; ; slot++ {
		if rec, _ := readRecord(p.path(slot)); rec.Checkout != "" { // locking it would make others think it busy
			continue
		}
		w, err := p.take(p.path(slot), "")
		if w != nil {
			w.Role = role
			if err = errors.Join(w.removeFiles(), w.save()); err != nil {
				w.Close()
			}
		}
		if w != nil || err != nil {
			return w, err
		}
	}
}

// take returns nil unless the workspace is free, and has the role.
func (p *Pool) take(path string, role Role) (*Workspace, error) {
	w, err := p.TryOpen(path)
	switch {
	case errors.Is(err, ErrInUse), errors.Is(err, errUnreadable):
		return nil, nil
	case err != nil:
		return nil, err
	case w.Claim != nil || w.Role != role || w.Obsolete():
		_ = w.Lock.Close()
		return nil, nil
	}
	return w, nil
}

// Warm makes workspaces, one after another, until the role has so many. Whoever
// takes one that failed makes it anew, and reports the fault.
func (p *Pool) Warm(ctx context.Context, role Role, size int, prepare func(*Workspace)) {
	for more := true; more; <-p.makers {
		select {
		case p.makers <- struct{}{}:
		case <-ctx.Done():
			return
		}
		if more = ctx.Err() == nil && len(p.withRole(role)) < size; more {
			w, err := p.takeNew(role)
			if more = err == nil; more {
				prepare(w)
				w.Close()
			}
		}
	}
}

// doneMaking lets the next workspace be made.
func (w *Workspace) doneMaking() {
	if w.making {
		w.making = false
		<-w.pool.makers
	}
}
