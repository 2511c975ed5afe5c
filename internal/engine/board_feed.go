package engine

import "ralph/internal/journal"

// feedBatch bounds how long the journal is read at a time, and what a reader holds.
const feedBatch = 200

// News is an event of one of the checkout's plans, loops or jobs.
type News struct {
	journal.Stored
	Plan string `json:"plan"` // or the job's id
}

// Feed visits the news after seq, in order, and returns the number to go on from.
// The journal is not open while visit runs, so that may take as long as it likes.
func (p *Project) Feed(seq int64, visit func(News) error) (int64, error) {
	for {
		events, err := p.journal.After(seq, feedBatch)
		if err != nil || len(events) == 0 {
			return seq, err
		}
		for _, e := range events {
			if s := scope(e.Scope); p.builds(s) || s == p.scopeOf(jobKind, s.name()) {
				if err := visit(News{e, s.name()}); err != nil {
					return seq, err
				}
			}
			seq = e.Seq
		}
	}
}

// Latest returns the number of the journal's newest event.
func (p *Project) Latest() (int64, error) { return p.journal.Latest() }

// builds reports whether a scope is one of the checkout's plans or loops.
func (p *Project) builds(s scope) bool {
	return s.untagged() == p.scopeOf(planKind, s.name()) || s == p.scopeOf(loopKind, s.name())
}
