package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ralph/internal/work"
)

// Money is a cost in dollars, or empty if it is not known.
func Money(cost *float64) string {
	if cost == nil {
		return ""
	}
	return fmt.Sprintf("$%.2f", *cost)
}

// Cost is Money, marked if it is a list price that a subscription does not charge, or only part of the whole.
func Cost(u work.Usage) string {
	cost := Money(u.Cost)
	if cost != "" && u.Partial {
		cost = "at least " + cost
	}
	if cost != "" && u.Estimate {
		cost += " (estimate)"
	}
	return cost
}

// Spent lists the tokens and cost, as far as they are known.
func Spent(u work.Usage) string {
	if u.Input+u.Output == 0 {
		return Cost(u)
	}
	return Commas(Thousands(u.Input)+" tokens in", Thousands(u.Output)+" out", Cost(u))
}

// Thousands abbreviates a large number.
func Thousands(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}

// Took is a duration, as exact as a person cares to know.
func Took(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Commas joins the parts that are not empty.
func Commas(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), ", ")
}

// Short abbreviates a commit.
func Short(commit string) string { return commit[:min(7, len(commit))] }
