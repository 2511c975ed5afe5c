package forge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ralph/internal/wake"
)

// The kinds of Error, for errors.Is.
var (
	ErrOutage   = errors.New("the forge is out of reach") // or limits our rate: wait, and try again
	ErrAccess   = errors.New("the token does not allow it")
	ErrNotFound = errors.New("the forge has no such thing")
	ErrRefused  = errors.New("the forge refuses it") // asking again would not change that
)

// Error is a request that failed. Its message names the cause and the way out.
type Error struct {
	Kind    error
	Status  int           // of HTTP; 0 if there was no answer
	Wait    time.Duration // before the next try, in an outage
	message string
}

func (e *Error) Error() string { return e.message }
func (e *Error) Unwrap() error { return e.Kind }

func failure(kind error, format string, args ...any) *Error {
	e := &Error{Kind: kind, message: fmt.Sprintf(format, args...)}
	if errors.Is(kind, ErrOutage) {
		e.Wait = time.Second
	}
	return e
}

func hasStatus(err error, status int) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Status == status
}

// Clock is the passing of time, which tests replace.
type Clock interface {
	Now() time.Time
	Sleep(ctx context.Context, d time.Duration) error
}

// SystemClock is the real one.
type SystemClock struct{}

// Now returns the time.
func (SystemClock) Now() time.Time { return time.Now() }

// Sleep waits, unless ctx ends first.
func (SystemClock) Sleep(ctx context.Context, d time.Duration) error { return wake.Sleep(ctx, d) }

// Persist repeats calls of a Forge for as long as an outage lasts, and tells of the first failure.
func Persist(ctx context.Context, clock Clock, tell func(error), calls func() error) error {
	for first := true; ; first = false {
		err := calls()
		outage, ok := errors.AsType[*Error](err)
		if !ok || !errors.Is(outage, ErrOutage) {
			return err
		}
		if first {
			tell(err)
		}
		if err := clock.Sleep(ctx, outage.Wait); err != nil {
			return err
		}
	}
}
