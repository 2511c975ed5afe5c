package core

import (
	"slices"
	"time"

	"ralph/internal/core/pause"
	"ralph/internal/work"
)

// Paused says that an agent's provider turned it away, so that none of its turns
// starts until Resumed. The step then ends with no verdict, and at no attempt.
type Paused struct {
	Agent   string      `json:"agent"`
	Ending  work.Ending `json:"ending"`
	Reason  string      `json:"reason"`
	At      time.Time   `json:"at"`
	ResetAt time.Time   `json:"reset_at,omitzero"` // if the provider named one
	// Used is set if ralph pauses the agent for the reserve: the percentage of its window that is gone.
	Used float64 `json:"used,omitempty"`
}

// PauseAfter is the event that follows an outcome that was TurnedAway.
func PauseAfter(agent string, o work.Outcome, now time.Time) Paused {
	return Paused{Agent: agent, Ending: o.Ending, Reason: o.Error, At: now.Round(0), ResetAt: o.ResetAt}
}

func (e Paused) apply(s *State) {
	p, known := s.Pauses[e.Agent]
	if !known {
		p.Since = e.At
	}
	p.Extend(e.Ending, e.At, e.ResetAt)
	p.Reason, p.Used = e.Reason, e.Used
	if s.Pauses == nil {
		s.Pauses = pause.ByAgent{}
	}
	s.Pauses[e.Agent] = p
	if rules := s.Run.Rules; len(rules.Fallback) == 0 && (rules.MaxLimitWait == 0 || e.Ending == work.NoCredit) {
		cause := AtLimit
		if e.Ending != work.Limited {
			cause = Fault
		}
		s.Run.stop(Stopping{cause, e.Reason + "\n" + e.Advice()})
	}
}

// Measured changes nothing. It keeps what an agent says of its windows in the course of a turn, for any later run.
type Measured struct {
	Agent   string       `json:"agent"`
	Windows work.Windows `json:"windows"`
}

func (Measured) apply(*State) {}

// Reserves reports whether an agent that has used this percentage of a window must leave the rest.
func (r Rules) Reserves(used float64) bool { return r.Reserve > 0 && used >= float64(100-r.Reserve) }

// Advice is for a person whose run does not wait.
func (e Paused) Advice() string {
	switch {
	case e.ResetAt.After(e.At):
		return "The limit resets at " + Clock(e.ResetAt) + ". Try again then, or use another agent."
	case e.Ending == work.NoCredit:
		return "Add credit to its account, or use another agent."
	case e.Ending == work.Limited:
		return "It names no reset time. Try again later, or use another agent."
	}
	return "Try again when the network or the provider is back."
}

// Clock is the time at which a pause ends, as messages give it.
func Clock(t time.Time) string { return t.Local().Format("Jan 2 15:04:05") }

// Resumed gives a paused agent another try.
type Resumed struct {
	Agent string `json:"agent"`
}

func (e Resumed) apply(s *State) { s.Pauses.Resume(e.Agent) }

// PausedOn returns the agent whose return the task waits for, if it waits for one.
func (s *State) PausedOn(of *work.Task) (agent string, waits bool) {
	return s.Pauses.FirstBack(s.pausedFor(of))
}

// pausedFor returns the agents of which the task needs one to go on, if all are paused.
func (s *State) pausedFor(of *work.Task) (agents []string) {
	switch t := (Task{of, s}); {
	case len(s.Pauses) == 0 || t.Step != nil:
	case t.affordsTurn():
		agents = t.Agents()
	case s.AwaitsReader(of) && s.Run.Stop == nil:
		agents = t.Readers()
	}
	if len(agents) == 0 || slices.ContainsFunc(agents, s.Pauses.Available) {
		return nil
	}
	return agents
}

// AwaitsOnlyCredit reports whether every agent that work waits for has none.
func (s *State) AwaitsOnlyCredit() bool {
	returns := func(agent string) bool { return s.Pauses[agent].Ending != work.NoCredit }
	return !slices.ContainsFunc(s.Ranking().tasks, func(t Task) bool {
		return slices.ContainsFunc(s.pausedFor(t.Task), returns)
	})
}

// AwaitedAgent returns the first to return of the agents that work waits for.
func (s *State) AwaitedAgent() (agent string, waits bool) {
	if len(s.Pauses) == 0 {
		return "", false
	}
	var agents []string
	for _, t := range s.Ranking().tasks {
		agents = append(agents, s.pausedFor(t.Task)...)
	}
	return s.Pauses.FirstBack(agents)
}
