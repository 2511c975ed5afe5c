package cli

import (
	"time"

	"github.com/spf13/pflag"

	"ralph/internal/cli/exit"
	"ralph/internal/project"
)

// budgetFlags adds the caps on a build, and returns what reads them.
func budgetFlags(flags *pflag.FlagSet) func() (project.Budget, error) {
	var budget project.Budget
	flags.Float64("max-cost", 0, "start no more turns once this run has cost `USD`")
	flags.Int64Var(&budget.MaxTokens, "max-tokens", 0, "start no more turns once this run has used `N` tokens")
	flags.DurationVar(&budget.MaxTime, "max-time", 0,
		"start no more turns after a `DURATION` such as 8h, waiting included")
	until := flags.String("until", "", "start no more turns after the next `HH:MM`, local time")

	return func() (project.Budget, error) {
		switch {
		case flags.Changed("max-tokens") && budget.MaxTokens < 1:
			return budget, exit.Usagef("--max-tokens must be 1 or more")
		case flags.Changed("max-time") && budget.MaxTime <= 0:
			return budget, exit.Usagef("--max-time must be above zero, such as 90m or 8h")
		case flags.Changed("until"):
			clock, err := time.Parse("15:04", *until)
			if err != nil {
				return budget, exit.Usagef("--until takes a time of day such as 06:00, not %q", *until)
			}
			budget.Until = nextTime(clock, time.Now())
		}
		return budget, nil
	}
}

// nextTime returns the first moment after now with that hour and minute.
func nextTime(clock, now time.Time) time.Time {
	at := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), 0, 0, now.Location())
	if !at.After(now) {
		return at.AddDate(0, 0, 1)
	}
	return at
}
