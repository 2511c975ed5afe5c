package pulls

import (
	"cmp"
	"context"
	"errors"
	"time"

	"ralph/internal/forge"
	"ralph/internal/publish"
	"ralph/internal/remote"
	"ralph/internal/wake"
)

// finalError is one after which retry makes no second try, unless it is an outage.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

func final(err error) error {
	if err == nil {
		return nil
	}
	return finalError{err}
}

func isFinal(err error) bool {
	_, marked := errors.AsType[finalError](err)
	return marked || errors.Is(err, forge.ErrAccess) || errors.Is(err, publish.ErrRefused) ||
		errors.Is(err, remote.ErrHook) || errors.Is(err, remote.ErrUnpushed)
}

func isGitOutage(err error) bool {
	_, byForge := errors.AsType[*forge.Error](err)
	return !byForge && remote.IsOutage(err)
}

func (s *Site) tellOutage(err error) { s.Tell("waiting for the forge: " + err.Error()) }

// retry waits out any outage. Other failures get a few more tries, as most are
// races: with a person's push, or with a forge that has yet to take in ours.
func (s *Site) retry(ctx context.Context, try func() error) error {
	const mostTries, longestWait = 5, time.Minute
	tries, told := 1, false
	for wait := 250 * time.Millisecond; ; wait = min(2*wait, longestWait) {
		err := forge.Persist(ctx, forge.SystemClock{}, s.tellOutage, try)
		switch {
		case err == nil || ctx.Err() != nil:
			return err
		case isGitOutage(err):
			if !told {
				s.tellOutage(err)
			}
			told = true
		case isFinal(err) || tries == mostTries:
			return err
		default:
			tries++
		}
		if err := wake.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// retryOne is retry for one issue, which the others wait behind. A forge can fail for good on a single issue or
// pull request, so with --follow it gives up on an outage that lasts while the repository itself can be read.
func (s *Site) retryOne(ctx context.Context, try func() error) error {
	if !s.env.Flags.Follow {
		return s.retry(ctx, try)
	}
	const mostAlone = 30 // such failures in a row, which are a second apart
	var last error
	alone := 0
	err := s.retry(ctx, func() error {
		last = try()
		if !errors.Is(last, forge.ErrOutage) {
			return last
		}
		if _, err := s.forge.Repository(ctx); err != nil {
			alone = 0
			return err
		}
		alone++
		if alone == mostAlone {
			return nil
		}
		return last
	})
	return cmp.Or(err, last)
}
