package show

import (
	"slices"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/status"
	"ralph/internal/work"
)

// AuthorRecord is how one agent and model has done, over all of a plan's runs.
type AuthorRecord struct {
	work.Author
	Tasks    int `json:"tasks"`     // that it had a turn on
	Landed   int `json:"landed"`    // with its turn as their last
	FirstTry int `json:"first_try"` // of those, the ones at their first attempt
	// Cost is that of all its turns, landed or not, and of no review.
	Cost          *float64 `json:"cost_usd"`
	CostPerLanded *float64 `json:"cost_per_landed_usd"`
}

// AuthorRecords returns the record of each agent and model, in the order of their first turns.
func AuthorRecords(v *status.View) ([]AuthorRecord, error) {
	all := authorRecords{}
	err := all.count(v)
	for i, r := range all {
		if r.Cost != nil && r.Landed > 0 {
			all[i].CostPerLanded = new(*r.Cost / float64(r.Landed))
		}
	}
	return all, err
}

type authorRecords []AuthorRecord

func (all *authorRecords) of(author work.Author) *AuthorRecord {
	at := slices.IndexFunc(*all, func(r AuthorRecord) bool { return r.Author == author })
	if at < 0 {
		at = len(*all)
		*all = append(*all, AuthorRecord{Author: author})
	}
	return &(*all)[at]
}

func (all *authorRecords) count(v *status.View) error {
	type assignment struct {
		author       work.Author
		task, digest string // a reworded task is another one
	}
	counted := map[assignment]bool{}
	state := core.New()
	return v.Journal.Since(string(v.Scope), 0, func(r journal.Record) {
		state.Apply(r.Event)
		t := state.Tasks[core.TaskOf(r.Event)]
		switch e := r.Event.(type) {
		case core.TurnEnded:
			if t.Turn == nil || e.Ending.TurnedAway() && e.Usage.Cost == nil {
				return
			}
			record := all.of(t.Turn.Author())
			record.Cost = work.Usage{Cost: record.Cost}.Plus(e.Usage).Cost
			if key := (assignment{record.Author, t.OwnID(), t.Digest}); !counted[key] {
				counted[key] = true
				record.Tasks++
			}
		case core.Landed:
			if t.Mark != work.Done || t.Turn == nil || t.DoneByParts() {
				return
			}
			record := all.of(t.Turn.Author())
			record.Landed++
			if t.Attempts <= 1 && len(t.Tried) == 0 {
				record.FirstTry++
			}
		}
	})
}
