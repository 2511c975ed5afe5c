package core

import (
	"cmp"
	"slices"

	"ralph/internal/work"
)

// ladder lists who takes the task's attempts. The last takes all that are left.
// A task that starts with one of Escalate goes on from there, and never down.
func ladder(t Task) []work.Author {
	rules := t.State.Run.Rules
	first := rules.Author(cmp.Or(t.Agent, rules.Agent), t.Model)
	if t.IsTry() {
		return []work.Author{first}
	}
	var later []work.Author
	for _, a := range rules.Escalate {
		later = append(later, rules.Author(a.Agent, a.Model))
	}
	return append([]work.Author{first}, later[slices.Index(later, first)+1:]...)
}

// Author gives an agent a model. The run's may mean nothing to any agent but its own.
func (r Rules) Author(agent, model string) work.Author {
	if agent == r.Agent {
		model = cmp.Or(model, r.Model)
	}
	return work.Author{Agent: agent, Model: model}
}

// dueAuthor returns who should have the task's turn in flight or else its next, and whether that is an escalation.
func dueAuthor(t Task) (_ work.Author, escalates bool) {
	authors, failed := ladder(t), t.Attempts
	if t.Doing() == work.StepTurn {
		failed--
	}
	return authors[max(0, min(failed, len(authors)-1))], failed > 0 && failed < len(authors)
}

// OwnAgent returns the agent that the task has unless a fallback stands in.
func (s *State) OwnAgent(t *work.Task) string {
	due, _ := dueAuthor(Task{t, s})
	return due.Agent
}

// Agents lists who may take the task's next turn, best first. Those that got
// stuck on it come last, unless a stronger model is yet to have its attempt.
func (t Task) Agents() []string {
	due, escalates := dueAuthor(t)
	agents, stuck := append([]string{due.Agent}, t.State.Run.Rules.Fallback...), t.Repeats.Agents
	if !escalates {
		slices.SortStableFunc(agents, func(a, b string) int { return slices.Index(stuck, a) - slices.Index(stuck, b) })
	}
	return agents
}

// NextAuthor returns who takes the turn of a task that MayStart. A stand-in has other models.
func (t Task) NextAuthor() work.Author {
	due, _ := dueAuthor(t)
	if agent := t.State.Pauses.FirstAvailable(t.Agents()); agent != due.Agent {
		return t.State.Run.Rules.Author(agent, "")
	}
	return due
}
