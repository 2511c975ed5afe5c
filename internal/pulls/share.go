package pulls

import (
	"cmp"
	"fmt"

	"ralph/internal/core"
	"ralph/internal/project"
)

// Share is a run's part of a build's budget. Zero is no limit.
type Share struct {
	Cost   float64
	Tokens int64
	Turns  int
}

func usedBy(run core.Run) Share {
	return Share{*cmp.Or(run.Usage.Cost, new(0.0)), run.Usage.Input + run.Usage.Output, run.Turns - run.TurnedAway}
}

// leastCost is less than any turn takes, and more than a rounding error.
const leastCost = 1e-9

func (s Share) isUsedUp(run core.Run) bool {
	used := usedBy(run)
	return s.Cost > 0 && s.Cost-used.Cost < leastCost || s.Tokens > 0 && used.Tokens >= s.Tokens
}

func budgetOf(env *project.Env) Share {
	return Share{env.Config.MaxCost, env.Flags.Budget.MaxTokens, env.Flags.MaxIterations}
}

// share splits what is neither spent nor held evenly between the issues that could start now.
func (d *Issues) share() (share Share, affords bool) {
	limit, used, takers := budgetOf(d.site.env), usedBy(d.Spent), 0
	if limit == (Share{}) {
		return share, true
	}
	for _, i := range d.issues {
		if c := i.running; c != nil {
			used = Share{used.Cost + c.share.Cost, used.Tokens + c.share.Tokens, used.Turns + c.share.Turns}
		} else if i.wants || i.isFree() || i.news && len(i.pull.Tasks) == 0 {
			takers++
		}
	}
	takers = max(1, min(takers, d.site.env.Config.MaxParallelTurns-d.running))
	share = Share{
		max(0, limit.Cost-used.Cost) / float64(takers),
		(max(0, limit.Tokens-used.Tokens) + int64(takers) - 1) / int64(takers),
		(max(0, limit.Turns-used.Turns) + takers - 1) / takers,
	}
	return share, (limit.Cost == 0 || share.Cost >= leastCost) && (limit.Tokens == 0 || share.Tokens > 0) &&
		(limit.Turns == 0 || share.Turns > 0)
}

func (d *Issues) spentAll() string {
	switch limit, used := budgetOf(d.site.env), usedBy(d.Spent); {
	case limit.Turns > 0 && used.Turns >= limit.Turns:
		return fmt.Sprintf("took %d turns, the limit of --max-iterations", used.Turns)
	case limit.Tokens > 0 && used.Tokens >= limit.Tokens:
		return fmt.Sprintf("used %d tokens, and --max-tokens is %d", used.Tokens, limit.Tokens)
	default:
		return fmt.Sprintf("spent $%.2f, and --max-cost is $%.2f", used.Cost, limit.Cost)
	}
}
