package engine

import "ralph/internal/core"

// errandBoard returns the board of the latest errand that has an item by that
// id, so that its logs can be read and its agent's question answered.
func (p *Project) errandBoard(id string) *Board {
	scopes, _ := p.journal.Scopes() // without them there is no such errand
	for _, name := range scopes {
		if s := scope(name); s == p.scopeOf(errandKind, s.name()) {
			if state, _, err := p.journal.Load(name); err == nil && state.Items[id] != nil && state.Items[id].Mark != core.Removed {
				return &Board{Project: p, Path: s.name(), scope: s}
			}
		}
	}
	return nil
}

func (b *Board) isErrand() bool { return b.scope == b.scopeOf(errandKind, b.Path) }
