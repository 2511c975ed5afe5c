package render

import (
	"testing"

	"ralph/internal/work"
)

func TestAnUnknownCostIsNeverTakenForZero(t *testing.T) {
	priced, unpriced := work.Usage{Input: 1, Cost: new(0.5)}, work.Usage{Input: 1}
	for want, used := range map[string]work.Usage{
		"":               unpriced.Plus(unpriced),
		"$0.50":          priced.Plus(work.Usage{}),
		"at least $1.00": unpriced.Plus(priced).Plus(priced),
	} {
		if got := Cost(used); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
