package agent

import (
	"cmp"
	"time"

	"ralph/internal/work"
)

const usualGrace = 3 * time.Second

// Phase is how far a turn has come, as far as the agent's output shows.
type Phase int

// The phases of a turn.
const (
	Thinking  Phase = iota
	UsingTool       // silence is to be expected
	Concluded       // the agent gave its terminal event, and should exit soon
	Waiting         // it gave a result, and goes on when its work in the background ends
	Refused         // it has no login, credit or model, and would only retry
)

// CountsAtExit reports whether the agent records its tokens only as it exits, which a signal would cut short.
func (x *Exchange) CountsAtExit() bool { return x.format.countsAtExit }

// Phase says how far the turn has come.
func (x *Exchange) Phase() Phase {
	switch t := x.turn; {
	case t.conclusion.hopeless():
		return Refused
	case t.conclusion != nil && (!t.goesOn || t.conclusion.ending != work.Finished):
		return Concluded
	case len(t.tools) > 0:
		return UsingTool
	case t.conclusion != nil:
		return Waiting
	default:
		return Thinking
	}
}

// Stalled reports whether the provider is turning the agent away, and if so how
// the turn ends when it is cut short.
func (x *Exchange) Stalled() (ending work.Ending, reason string, stalled bool) {
	if v := x.turn.retrying; v != nil && v.ending.TurnedAway() {
		return v.ending, x.describe(v), true
	}
	return "", "", false
}

// Succeeded reports whether the agent's latest word is a result that says so.
func (x *Exchange) Succeeded() bool {
	return x.turn.conclusion != nil && x.turn.conclusion.ending == work.Finished
}

// Waits reports whether the agent is known to wait for something: a tool, a sub-agent or a time.
func (x *Exchange) Waits() bool { return x.Phase() == UsingTool || x.turn.waits }

// MayWaitForCommands reports whether the agent could be waiting for a command that Waits does not know of.
func (x *Exchange) MayWaitForCommands() bool { return x.format.hidesTools || x.turn.goesOn }

// Windows returns what the agent has said so far of its subscription's use.
func (x *Exchange) Windows() work.Windows { return x.turn.windows }

// HooksAtExit reports whether a process that the agent starts after its result is a hook, for which it waits.
func (x *Exchange) HooksAtExit() bool { return x.format.hooksAtExit }

// Grace is how long the agent may live on after its terminal event with no sign of work.
func (x *Exchange) Grace() time.Duration {
	if !x.Succeeded() {
		return usualGrace
	}
	return cmp.Or(x.format.grace, usualGrace)
}

// Progress is what is known of a turn that has not ended. With it, one that dies with ralph can be counted and resumed.
type Progress struct {
	Format  string     `json:"format"`
	Started time.Time  `json:"started"`
	Session string     `json:"session,omitempty"`
	Usage   work.Usage `json:"usage,omitzero"`
	Before  work.Usage `json:"before,omitzero"` // what the conversation had used
}

// Progress returns the turn's.
func (x *Exchange) Progress() Progress {
	t := x.turn
	p := Progress{Format: x.agent.Format, Started: t.started, Session: t.session, Usage: t.usage, Before: t.spentBefore()}
	if p.Session == "" || len(p.Session) > maxGist {
		p.Session, p.Before = t.request.Session, t.request.Spent
	}
	return p
}

// Used returns the least that a dead turn used, by its output and the agent's own records.
func (p Progress) Used() work.Usage {
	t := &turn{started: p.Started, session: p.Session, usage: p.Usage}
	t.request = Request{Session: p.Session, Spent: p.Before}
	programFor(p.Format).complete(t)
	return t.usage
}

func (p *program) complete(t *turn) {
	if p != nil && p.account != nil && t.session != "" {
		p.account(t)
	}
}
