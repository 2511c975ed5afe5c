package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"ralph/internal/config"
	"ralph/internal/delegate"
	"ralph/internal/work"
)

// RequestFolder is where requests to the operator go, with these settings.
func RequestFolder(top string, cfg config.Config) delegate.Folder {
	return delegate.Folder{Top: top, Project: cmp.Or(cfg.Delegation.Project, filepath.Base(top))}
}

// RequestID is the same in every run, so that one can pick up another's request.
func (s Scope) RequestID(turn string) string { return delegate.IDOf(string(s) + "\n" + turn) }

// SweepRequests removes the files that no process waits on and no run will pick up.
func (p *Project) SweepRequests(folder delegate.Folder) {
	inFlight := sync.OnceValues(func() (ids []string, err error) {
		scopes, err := p.Scopes()
		for _, s := range scopes {
			state, err := p.Load(s)
			if err != nil {
				return nil, err
			}
			for t := range state.Active() {
				if t.Doing() == work.StepTurn {
					ids = append(ids, s.RequestID(t.Turn.ID))
				}
			}
		}
		return ids, err
	})
	folder.Sweep(func(id string) bool {
		ids, err := inFlight()
		return err != nil || slices.Contains(ids, id)
	})
}
