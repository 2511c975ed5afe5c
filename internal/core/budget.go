package core

import "fmt"

// keepBudget stops a run that has spent what it may. The engine, which has the
// clock, does the same for time.
func (r *Run) keepBudget() {
	rules, used := r.Rules, r.Usage
	if rules.MaxCost > 0 && used.Cost != nil && r.costLeft() == 0 {
		r.stop(Stopping{AtLimit, fmt.Sprintf("spent $%.2f, and --max-cost is $%.2f", *used.Cost, rules.MaxCost)})
	}
	if tokens := used.Input + used.Output; rules.MaxTokens > 0 && tokens >= rules.MaxTokens {
		r.stop(Stopping{AtLimit, fmt.Sprintf("used %d tokens, and --max-tokens is %d", tokens, rules.MaxTokens)})
	}
}

// roundingError is a part of the cap, so that a cap of any size leaves something to spend.
func (r *Run) roundingError() float64 { return r.Rules.MaxCost * 1e-9 }

// costLeft returns the dollars that the run may yet spend, or 0 if it has no cap.
func (r *Run) costLeft() float64 {
	left := r.Rules.MaxCost
	if r.Usage.Cost != nil {
		left -= *r.Usage.Cost
	}
	if left < r.roundingError() {
		return 0
	}
	return left
}

// TurnsTaken are those that count towards MaxTurns.
func (r *Run) TurnsTaken() int { return r.Turns - r.TurnedAway }

func (r *Run) outOfTurns() bool { return r.Rules.MaxTurns > 0 && r.TurnsTaken() >= r.Rules.MaxTurns }

// unshared returns the dollars that are neither spent nor held. Each agent at
// work holds a share of what is left, so that together they keep to the cap.
func unshared(s *State) float64 {
	left := s.Run.costLeft()
	for t := range s.Ranking().Active() {
		if t.spending() {
			left -= t.Step.Budget
		}
	}
	return left
}

// HasShare reports whether the cap has anything for one more agent.
func HasShare(s *State) bool { return s.Run.Rules.MaxCost == 0 || unshared(s) > s.Run.roundingError() }

// shareFor splits what is unshared evenly between the task and those that could
// start beside it. It is 0 if the run has no cap.
func shareFor(t Task) float64 {
	rules := t.State.Run.Rules
	if rules.MaxCost == 0 {
		return 0
	}
	slots, takers := rules.MaxParallelTurns, 1
	if rules.Reader != "" {
		slots += rules.MaxParallelChecks
	}
	for _, other := range t.State.Ranking().tasks {
		if other.spending() {
			slots--
		} else if other != t && other.movable() && other.automatic() && !other.awaitsApproval() && !other.Tries.Running {
			takers++
		}
	}
	return unshared(t.State) / float64(max(1, min(slots, takers)))
}
