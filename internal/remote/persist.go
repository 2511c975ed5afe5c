package remote

import (
	"context"
	"errors"
	"time"

	"ralph/internal/retry"
	"ralph/internal/text"
)

// refusal matches what git and the forges say of a protected branch, or of a user
// who may not write. A hook that declines with no such reason may just be having a bad moment.
var refusal = text.Regexp(`(?i)protected|GH0(06|13)|rule violation|not allowed|not permitted|prohibited|` +
	`permission to .* denied|error: 403|deny updating|branch is currently checked out`)

// IsRefusal reports whether git's words are an answer that asking again would not change.
func IsRefusal(said string) bool { return refusal().MatchString(said) }

// Persist repeats a transfer while a remote is out of reach, and tells of the first failure.
func Persist(ctx context.Context, tell func(string), transfer func() error) error {
	return retry.Policy{
		First: 250 * time.Millisecond, Longest: 15 * time.Second, Within: 5 * time.Minute,
		Worth: func(err error) bool {
			return !IsRefusal(err.Error()) && !errors.Is(err, ErrNoRef) && !errors.Is(err, ErrHook)
		},
		Failed: func(err error) { tell("trying the remote again: " + err.Error()) },
	}.Do(ctx, transfer)
}
