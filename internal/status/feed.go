package status

import (
	"ralph/internal/journal"
	"ralph/internal/project"
)

// feedBatch bounds how long the journal is read at a time, and what a reader holds.
const feedBatch = 200

// News is an event of one of the checkout's plans, loops or jobs.
type News struct {
	journal.Stored
	Plan string `json:"plan"` // or the job's id
}

// Feed visits the news after seq, in order, and returns the number to go on from.
// The journal is not open while visit runs, so that may take as long as it likes.
func (p *Reader) Feed(seq int64, visit func(News) error) (int64, error) {
	for {
		events, err := p.Journal.After(seq, feedBatch)
		if err != nil || len(events) == 0 {
			return seq, err
		}
		for _, e := range events {
			if s := project.Scope(e.Scope); p.IsBuild(s) || p.KindOf(s) == project.JobKind {
				if err := visit(News{e, s.Name()}); err != nil {
					return seq, err
				}
			}
			seq = e.Seq
		}
	}
}
