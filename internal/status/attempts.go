package status

import (
	"slices"

	"ralph/internal/core"
	"ralph/internal/work"
)

// Attempt is a turn on a task, and what came of it.
type Attempt struct {
	// Steps are in order. Tail has their prompts and output, under the same ids.
	Steps   []Span        `json:"steps"`
	Failure *work.Failure `json:"failure,omitempty"`
	Commit  string        `json:"commit,omitempty"` // as landed
}

// Attempts returns all of a task's turns, oldest first, whether or not they
// counted against it.
func (v *View) Attempts(id string) ([]Attempt, error) {
	// The history comes first, so that the spans cover it.
	records, err := v.history(id, 0)
	if err != nil {
		return nil, err
	}
	o, err := v.Overview()
	if err != nil {
		return nil, err
	}
	spans := slices.DeleteFunc(o.Spans, func(s Span) bool { return s.Task != id })

	attempts := []Attempt{}
	var setup []Span // belongs with the step that it prepares
	current := func() *Attempt {
		if len(attempts) == 0 {
			attempts = append(attempts, Attempt{Steps: []Span{}})
		}
		return &attempts[len(attempts)-1]
	}
	add := func(step Span) {
		if at := slices.IndexFunc(spans, func(s Span) bool { return s.ID == step.ID }); at >= 0 {
			step = spans[at]
		}
		if step.Step == work.StepTurn {
			attempts = append(attempts, Attempt{})
		}
		attempt := current()
		attempt.Steps, setup = append(append(attempt.Steps, setup...), step), nil
	}
	for _, r := range records {
		switch e := r.Event.(type) {
		case core.Began:
			step := Span{Task: id, Step: e.Kind, ID: e.ID, Start: r.Time, End: r.Time}
			if e.Kind == work.StepOpen {
				setup = []Span{step}
			} else if e.ID != "" {
				add(step)
			}
		case core.Talked:
			add(Span{
				Task: id, Step: work.StepTurn, ID: e.ID, Agent: e.Agent, Start: r.Time, End: r.Time, Verdict: string(e.Ending),
			})
		case core.FailureNoted:
			current().Failure = &e.Failure
		case core.Landed:
			current().Commit, current().Failure = e.Commit, nil
		}
	}
	return attempts, nil
}
