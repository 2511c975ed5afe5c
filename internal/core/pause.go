package core

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// The wait after a refusal that names no reset time doubles between these.
const (
	firstBackOff   = 2 * time.Second
	longestBackOff = 10 * time.Minute
)

// Paused says that an agent's provider turned it away, so that none of its turns
// starts until Resumed. State.Pauses then says until when.
//
// Any step that runs an agent reports a limit in the same way. If the outcome's
// Ending is TurnedAway, it sends PauseAfter(agent, outcome, time.Now()) as
// progress, and then ends with no verdict and at no attempt. Core starts such a
// step only while State.Available(agent), and lists the agent in awaited, so
// that the run waits for it.
type Paused struct {
	Agent   string    `json:"agent"`
	Ending  Ending    `json:"ending"`
	Reason  string    `json:"reason"`
	At      time.Time `json:"at"`
	ResetAt time.Time `json:"reset_at,omitzero"` // if the provider named one
}

// PauseAfter is the event that follows an outcome that was TurnedAway.
func PauseAfter(agent string, o Outcome, now time.Time) Paused {
	return Paused{Agent: agent, Ending: o.Ending, Reason: o.Error, At: now.Round(0), ResetAt: o.ResetAt}
}

// Pause is a spell in which a provider has turned an agent away at each try.
type Pause struct {
	Ending  Ending        `json:"ending"`
	Reason  string        `json:"reason"`
	Since   time.Time     `json:"since"`
	Until   time.Time     `json:"until,omitzero"` // zero while the agent has another try
	BackOff time.Duration `json:"back_off"`
}

func (e Paused) apply(s *State) {
	p, known := s.Pauses[e.Agent]
	if !known {
		p.Since = e.At
	}
	if p.Until.IsZero() { // turns that ran side by side were one try
		p.BackOff = min(max(2*p.BackOff, firstBackOff), longestBackOff)
	}
	p.Ending, p.Reason, p.Until = e.Ending, e.Reason, latest(p.Until, e.ResetAt, e.At.Add(p.BackOff))
	if s.Pauses == nil {
		s.Pauses = map[string]Pause{}
	}
	s.Pauses[e.Agent] = p
	if rules := s.Run.Rules; rules.MaxLimitWait == 0 && len(rules.Fallback) == 0 {
		s.stop(Stopping{p.stopCause(), e.Reason + "\n" + e.Advice()})
	}
}

// Advice is for a person whose run does not wait.
func (e Paused) Advice() string {
	switch {
	case e.ResetAt.After(e.At):
		return "The limit resets at " + clock(e.ResetAt) + ". Try again then, or use another agent."
	case e.Ending == Limited:
		return "It names no reset time. Try again later, or use another agent."
	}
	return "Try again when the network or the provider is back."
}

func clock(t time.Time) string { return t.Local().Format("Jan 2 15:04:05") }

func (p Pause) stopCause() StopCause {
	if p.Ending == Unavailable {
		return Fault
	}
	return AtLimit
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// Resumed gives a paused agent another try.
type Resumed struct {
	Agent string `json:"agent"`
}

func (e Resumed) apply(s *State) {
	if p, known := s.Pauses[e.Agent]; known {
		p.Until = time.Time{}
		s.Pauses[e.Agent] = p
	}
}

// served ends the spell of an agent that has got through, unless a turn beside
// that one has been turned away since.
func (s *State) served(agent string) {
	if s.Available(agent) {
		delete(s.Pauses, agent)
	}
}

// Available reports whether the agent may be started.
func (s *State) Available(agent string) bool { return s.Pauses[agent].Until.IsZero() }

// OwnAgent returns the agent that the item has unless a fallback stands in.
func (s *State) OwnAgent(it *Item) string { return cmp.Or(it.Agent, s.Run.Rules.Agent) }

// agentsFor lists who may take the item's next turn, best first. Those that got
// stuck on it come last.
func (s *State) agentsFor(it *Item) []string {
	agents := append([]string{s.OwnAgent(it)}, s.Run.Rules.Fallback...)
	slices.SortStableFunc(agents, func(a, b string) int { return slices.Index(it.Stumped, a) - slices.Index(it.Stumped, b) })
	return agents
}

// agentFor chooses the agent for the item's next turn, which mayStart.
func (s *State) agentFor(it *Item) string { return s.firstAvailable(s.agentsFor(it)) }

func (s *State) firstAvailable(agents []string) string {
	return agents[slices.IndexFunc(agents, s.Available)]
}

// awaited returns the agents of which the item needs one to go on.
func (s *State) awaited(it *Item) []string {
	switch {
	case s.affordsTurn(it):
		return s.agentsFor(it)
	case s.AwaitsReviewer(it) && s.Run.Stop == nil:
		return s.reviewersFor(it)
	}
	return nil
}

// PausedOn returns the agent whose return the item waits for, if it waits for one.
func (s *State) PausedOn(it *Item) (agent string, waits bool) {
	if len(s.Pauses) == 0 || it.Step != "" {
		return "", false
	}
	agents := s.awaited(it)
	if len(agents) == 0 || slices.ContainsFunc(agents, s.Available) {
		return "", false
	}
	return slices.MinFunc(agents, s.byReturn), true
}

func (s *State) byReturn(a, b string) int { return s.Pauses[a].Until.Compare(s.Pauses[b].Until) }

// AwaitedAgent returns the first to return of the agents that work waits for.
func (s *State) AwaitedAgent() (agent string, waits bool) {
	if len(s.Pauses) == 0 {
		return "", false
	}
	for _, it := range s.byPriority() {
		if next, ok := s.PausedOn(it); ok && (!waits || s.byReturn(next, agent) < 0) {
			agent, waits = next, true
		}
	}
	return agent, waits
}

// giveUpWaiting stops a run that could only wait, and for longer than it may.
func (s *State) giveUpWaiting() Event {
	agent, waits := s.AwaitedAgent()
	if !waits || s.Busy() {
		return nil
	}
	p := s.Pauses[agent]
	if p.Until.Sub(latest(p.Since, s.Run.At)) <= s.Run.Rules.MaxLimitWait {
		return nil
	}
	return Stopping{AtLimit, fmt.Sprintf("%s is paused until %s, a longer wait than max_limit_wait allows: %s", agent, clock(p.Until), p.Reason)}
}
