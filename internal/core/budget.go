package core

import "fmt"

// keepBudget stops a run that has spent what it may. The engine, which has the
// clock, does the same for time.
func (s *State) keepBudget() {
	rules, used := s.Run.Rules, s.Run.Usage
	if rules.MaxCost > 0 && used.Cost != nil && s.costLeft() == 0 {
		s.stop(Stopping{AtLimit, fmt.Sprintf("spent $%.2f, and --max-cost is $%.2f", *used.Cost, rules.MaxCost)})
	}
	if tokens := used.Input + used.Output; rules.MaxTokens > 0 && tokens >= rules.MaxTokens {
		s.stop(Stopping{AtLimit, fmt.Sprintf("used %d tokens, and --max-tokens is %d", tokens, rules.MaxTokens)})
	}
}

// roundingError is a part of the cap, so that a cap of any size leaves something to spend.
func (s *State) roundingError() float64 { return s.Run.Rules.MaxCost * 1e-9 }

// costLeft returns the dollars that the run may yet spend, or 0 if it has no cap.
func (s *State) costLeft() float64 {
	left := s.Run.Rules.MaxCost
	if spent := s.Run.Usage.Cost; spent != nil {
		left -= *spent
	}
	if left < s.roundingError() {
		return 0
	}
	return left
}

// The turns and reviews in flight each hold a share of what is left, so that
// together they keep to the cap.

func (it *Item) spending() bool { return it.Step == StepTurn || it.Step == StepReview }

// unshared returns the dollars that are neither spent nor held.
func (s *State) unshared() float64 {
	left := s.costLeft()
	for it := range s.Active() {
		if it.spending() {
			left -= it.Share
		}
	}
	return left
}

// hasShare reports whether the cap has anything for one more agent.
func (s *State) hasShare() bool { return s.Run.Rules.MaxCost == 0 || s.unshared() > s.roundingError() }

// shareFor splits what is unshared evenly between the item and those that could
// start beside it. It is 0 if the run has no cap.
func (s *State) shareFor(it *Item) float64 {
	rules := s.Run.Rules
	if rules.MaxCost == 0 {
		return 0
	}
	slots, takers := rules.MaxParallelTurns, 1
	if rules.Reviewer != "" {
		slots += rules.MaxParallelChecks
	}
	for _, other := range s.Items {
		if other.spending() {
			slots--
		} else if other != it && s.movable(other) && s.automatic(other) && !other.awaitsApproval() {
			takers++
		}
	}
	return s.unshared() / float64(max(1, min(slots, takers)))
}
