package status

import (
	"cmp"
	"fmt"
	"strings"

	"ralph/internal/core"
	"ralph/internal/work"
)

// TryStatus is how one of a task's tries stands. Diff and Logs take its id.
type TryStatus struct {
	ID string `json:"id"`
	work.Author
	State    work.TryState  `json:"state"`
	Picked   bool           `json:"picked"` // the task took over its work
	Ref      *string        `json:"ref"`
	Evidence *work.Evidence `json:"evidence"`
	Doubts   []string       `json:"doubts"`
	Findings []string       `json:"findings"`
	Reviewed bool           `json:"reviewed"`
	Lines    int            `json:"lines"` // added and removed; 0 until it has been merged
	Cost     *float64       `json:"cost_usd"`
	Reason   string         `json:"reason"` // why it did not pass
}

// triesOf lists a task's tries: the best first, once one has been picked.
func triesOf(state *core.State, task *work.Task) (tries []TryStatus) {
	for _, id := range task.Tries.IDs {
		t := state.Tasks[id]
		proof := t.Proof()
		try := TryStatus{
			ID: id, Author: work.Author{Agent: t.Agent, Model: t.Model}, State: t.TryState(), Picked: id == task.Tries.Picked,
			Ref: orNull(t.Ref), Doubts: proof.Doubts(), Findings: append([]string{}, t.Verdicts.Shown...),
			Reviewed: t.Reviewed(proof), Lines: t.Verdicts.Size, Cost: t.Usage.Cost, Reason: cmp.Or(t.Question, t.GaveUp),
		}
		if t.Turn != nil { // a fallback may have stood in
			try.Author = t.Turn.Author()
		}
		if proof != nil && try.State == work.TryPassed {
			try.Evidence = &proof.Evidence
		}
		if t.Failure != nil {
			try.Reason = DescribeFailure(t.Failure)
		} else if t.Mark == work.Open {
			waits, _ := explainWait(state, t)
			try.Reason = cmp.Or(try.Reason, waits)
		}
		tries = append(tries, try)
	}
	return tries
}

// DescribeEffort tells of the start or the end of a task's tries, or of the end of its parts.
func DescribeEffort(event core.Event) string {
	switch e := event.(type) {
	case core.TriesBegan:
		authors := make([]string, len(e.Authors))
		for i, author := range e.Authors {
			authors[i] = author.String()
		}
		return fmt.Sprintf("%d tries, by %s", len(authors), strings.Join(authors, ", "))
	case core.Picked:
		return fmt.Sprintf("goes on with %s, the best of %d tries; see: ralph logs %[1]s", e.Ranked[0], len(e.Ranked))
	}
	return "its parts have landed, so the whole is checked"
}
