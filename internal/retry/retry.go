// Package retry repeats what may work the next time.
package retry

import (
	"cmp"
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Policy says how. The wait starts at First, and doubles.
type Policy struct {
	First, Longest time.Duration // of one wait
	Within         time.Duration // after which no try starts
	Tries          uint          // 0: as many as there is time for
	Worth          func(error) bool
	Failed         func(error) // if set, hears of the first failure that is tried again
}

// Do returns the error of the last try.
func (p Policy) Do(ctx context.Context, try func() error) (last error) {
	waits := &backoff.ExponentialBackOff{InitialInterval: p.First, MaxInterval: cmp.Or(p.Longest, p.Within), Multiplier: 2}
	_, _ = backoff.Retry(ctx, func() (any, error) {
		if last = try(); last != nil && !p.Worth(last) {
			return nil, backoff.Permanent(last)
		}
		return nil, last
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(p.Within), backoff.WithMaxTries(p.Tries),
		backoff.WithNotify(func(err error, wait time.Duration) {
			if p.Failed != nil && wait <= p.First+1 {
				p.Failed(err)
			}
		}))
	return last
}
