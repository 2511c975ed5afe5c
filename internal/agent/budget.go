package agent

// BudgetCaveats says which of a run's caps cannot hold this agent, for want of figures.
func (a Agent) BudgetCaveats(maxCost float64, maxTokens int64) (caveats []string) {
	const offer = "; cap its use with --max-tokens"
	silent := a.Format == formatText || a.IsOperator()
	switch {
	case maxCost == 0, a.Format == claude.name:
	case silent:
		caveats = append(caveats, a.Name+" reports no cost, so --max-cost cannot hold it; "+
			"nor can --max-tokens, so use --max-time or --max-iterations")
	case a.Format == codex.name, a.Format == gemini.name:
		caveats = append(caveats, a.Name+" reports no cost, so --max-cost cannot hold it"+offer)
	default:
		caveats = append(caveats,
			a.Name+" reports a cost only if it knows the model's price, so --max-cost may not hold it"+offer)
	}
	if maxTokens > 0 && silent {
		caveats = append(caveats, a.Name+" reports no tokens, so --max-tokens cannot hold it")
	}
	return caveats
}
