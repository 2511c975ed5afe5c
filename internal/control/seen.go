package control

import (
	"cmp"
	"fmt"

	"ralph/internal/core"
)

// ConfirmPlan refuses what was decided on the showing of another plan. An empty name binds nothing.
func (c Control) ConfirmPlan(shown string) error {
	if shown == "" || c.IsJob() || shown == c.Scope.Name() {
		return nil
	}
	return fmt.Errorf("the plan %w: it is now %s, not %s", core.ErrStale, c.Scope.Name(), shown)
}

// bind holds what a person has seen against the task and its workspace, and
// returns it in the form that the core can hold it to from then on. With
// orNewest, no version means the one that is there now.
func (c Control) bind(id string, seen core.Seen, orNewest bool) (core.Seen, error) {
	if err := c.RefuseInTurn(); err != nil {
		return seen, err
	}
	if seen == (core.Seen{}) && !orNewest {
		return seen, nil
	}
	_, t, err := c.Find(id)
	if err != nil {
		return seen, err
	}
	if seen.Work == "" && !orNewest {
		return seen, seen.Against(t, t.Version())
	}
	newest := c.Newest(t).Version
	seen = core.Seen{Work: cmp.Or(seen.Work, newest), Question: seen.Question}
	err = seen.Against(t, newest)
	seen.Over = t.Version()
	return seen, err
}
