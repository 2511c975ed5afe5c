package core

import "fmt"

// keepBudget stops a run that has spent what it may. The engine, which has the
// clock, does the same for time.
func (s *State) keepBudget() {
	rules, used := s.Run.Rules, s.Run.Usage
	if rules.MaxCost > 0 && s.CostLeft() == 0 {
		s.stop(Stopping{AtLimit, fmt.Sprintf("spent $%.2f, and --max-cost is $%.2f", *used.Cost, rules.MaxCost)})
	}
	if tokens := used.Input + used.Output; rules.MaxTokens > 0 && tokens >= rules.MaxTokens {
		s.stop(Stopping{AtLimit, fmt.Sprintf("used %d tokens, and --max-tokens is %d", tokens, rules.MaxTokens)})
	}
}

// CostLeft returns the dollars that the run may yet spend, or 0 if it has no cap.
func (s *State) CostLeft() float64 {
	const roundingError = 1e-9
	left := s.Run.Rules.MaxCost
	if spent := s.Run.Usage.Cost; spent != nil {
		left -= *spent
	}
	if left < roundingError {
		return 0
	}
	return left
}
