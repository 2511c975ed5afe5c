package app

import (
	"maps"
	"slices"

	"ralph/internal/agent"
)

// chooseReaders settles who reviews. With no reviewer named, another agent comes before the author.
func chooseReaders(r *Run) {
	cfg, agents := r.env.Config, r.env.OwnAgents()
	r.Reviewer = cfg.Reviewer()
	if r.Reviewer != "" {
		r.readers = slices.DeleteFunc(slices.Clone(r.Fallback), agents.IsOperator)
		return
	}
	unable := func(name string) bool { return !agents.CanReview(name) }
	r.selfReaders = slices.DeleteFunc(slices.Concat(agent.Builtins(), slices.Sorted(maps.Keys(cfg.Agents))), unable)
	r.readers = slices.DeleteFunc(append(slices.Clone(cfg.Fallback), r.Agent), func(name string) bool {
		return unable(name) || r.ready(name) != nil
	})
	for _, name := range slices.Backward(r.readers) {
		if name != r.Agent || r.DoubtsReader == "" {
			r.DoubtsReader = name
		}
	}
}
