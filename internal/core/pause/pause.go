// Package pause keeps track of the agents that their providers turn away. Only core changes it, as it applies an event.
package pause

import (
	"slices"
	"time"

	"ralph/internal/work"
)

// The wait after a refusal that names no reset time doubles between these.
const (
	firstBackOff   = 2 * time.Second
	longestBackOff = 10 * time.Minute
)

// Pause is a time in which a provider has turned an agent away at each try.
type Pause struct {
	Ending  work.Ending   `json:"ending"`
	Reason  string        `json:"reason"`
	Since   time.Time     `json:"since"`
	Until   time.Time     `json:"until,omitzero"` // zero while the agent has another try
	BackOff time.Duration `json:"back_off"`
	Used    float64       `json:"used,omitempty"` // as in core.Paused
}

// Extend takes in one more refusal. ResetAt is zero if the provider has named no time.
func (p *Pause) Extend(ending work.Ending, at, resetAt time.Time) {
	if p.Until.IsZero() { // turns that ran side by side were one try
		p.BackOff = min(max(2*p.BackOff, firstBackOff), longestBackOff)
	}
	if ending == work.NoCredit { // that does not pass by itself
		p.BackOff = longestBackOff
	}
	p.Ending = ending
	p.Until = slices.MaxFunc([]time.Time{p.Until, resetAt, at.Add(p.BackOff)}, time.Time.Compare)
}

// ByAgent has the pauses of a run's agents.
type ByAgent map[string]Pause

// Available reports whether the agent may be started.
func (p ByAgent) Available(agent string) bool { return p[agent].Until.IsZero() }

// FirstAvailable returns the first of some agents that may be started. There must be one.
func (p ByAgent) FirstAvailable(agents []string) string {
	return agents[slices.IndexFunc(agents, p.Available)]
}

// FirstBack returns the agent whose pause ends soonest, if there is any.
func (p ByAgent) FirstBack(agents []string) (agent string, found bool) {
	if len(agents) == 0 {
		return "", false
	}
	return slices.MinFunc(agents, func(a, b string) int { return p[a].Until.Compare(p[b].Until) }), true
}

// Resume gives an agent another try, if it is paused.
func (p ByAgent) Resume(agent string) {
	if pause, known := p[agent]; known {
		pause.Until = time.Time{}
		p[agent] = pause
	}
}
