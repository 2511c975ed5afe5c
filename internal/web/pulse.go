package web

import (
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"ralph/internal/project"
)

// pulse lets a page ask often, and at next to no cost, whether anything has changed.
type pulse struct {
	changes atomic.Int64

	mu      sync.Mutex
	seen    int64           // the changes when running was listed
	running []project.Scope // a job or a planning that is killed leaves no event
}

func (s *Server) beat(*http.Request) (_ any, err error) {
	p := &s.pulse
	p.mu.Lock()
	defer p.mu.Unlock()
	if changes := p.changes.Load(); changes != p.seen {
		p.seen = changes
		p.running, err = s.project.Scopes()
	}
	p.running = slices.DeleteFunc(p.running, func(scope project.Scope) bool { return !s.project.Owned(scope) })
	return map[string]any{"changes": p.seen, "running": len(p.running)}, err
}
