package retry_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"ralph/internal/retry"
)

func TestDo(t *testing.T) {
	busy, broken := errors.New("busy"), errors.New("broken")
	for name, c := range map[string]struct {
		policy  retry.Policy
		timeout time.Duration
		answers []error // the last goes on for ever
		want    string
	}{
		"at once": {retry.Policy{Within: time.Hour}, time.Hour, []error{nil}, "[0s] <nil>, told 0"},
		"at the third try": {
			retry.Policy{Within: time.Hour}, time.Hour, []error{busy, busy, nil}, "[0s 1s 3s] <nil>, told 1",
		},
		"not worth another": {retry.Policy{Within: time.Hour}, time.Hour, []error{busy, broken}, "[0s 1s] broken, told 1"},
		"so many tries": {
			retry.Policy{Longest: 2 * time.Second, Tries: 4}, time.Hour, []error{busy}, "[0s 1s 3s 5s] busy, told 1",
		},
		"for so long":       {retry.Policy{Within: 5 * time.Second}, time.Hour, []error{busy}, "[0s 1s 3s] busy, told 1"},
		"until it is ended": {retry.Policy{Within: time.Hour}, 2 * time.Second, []error{busy}, "[0s 1s] busy, told 1"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), c.timeout)
				defer cancel()
				p, began, told := c.policy, time.Now(), 0
				p.First = time.Second
				p.Worth = func(err error) bool { return errors.Is(err, busy) }
				p.Failed = func(error) { told++ }
				var tries []time.Duration
				err := p.Do(ctx, func() error {
					tries = append(tries, time.Since(began).Round(time.Millisecond))
					return c.answers[min(len(tries), len(c.answers))-1]
				})
				if got := fmt.Sprintf("%v %v, told %d", tries, err, told); got != c.want {
					t.Errorf("got %s, want %s", got, c.want)
				}
			})
		})
	}
}
