package exit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"ralph/internal/proc"
)

// The exit codes of the contract. Signals add 128 to their number.
const (
	OK      = 0 // Everything asked for is done.
	Failed  = 1 // A task, a check, the agent or a push failed.
	Usage   = 2 // Bad usage, config or plan, or the machine is not ready. No agent was started.
	Waiting = 3 // Work is left that waits for a person.
	Limit   = 4 // A budget, --max-iterations or max_limit_wait was reached with work left.

	Interrupted = 128 + int(syscall.SIGINT)  // Ended by SIGINT.
	Terminated  = 128 + int(syscall.SIGTERM) // Ended by SIGTERM or SIGHUP.
)

type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string {
	if e.cause == nil {
		return ""
	}
	return e.cause.Error()
}

// With ends a command with a code other than Usage, which every other error gets.
func With(code int, cause error) error { return exitError{code, cause} }

// Silently is With for a command that has already said why.
func Silently(code int) error { return exitError{code: code} }

// Code is the exit code for an error.
func Code(err error) int {
	if e, ok := errors.AsType[exitError](err); ok {
		return e.code
	}
	return Usage
}

// UsageError is a command line that makes no sense, whatever the project.
type UsageError struct{ error }

// Usagef formats a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Signals turns the first Ctrl-C into a request to stop, and the second, or a
// SIGTERM or SIGHUP, into an order.
type Signals struct {
	code atomic.Int32
	lent atomic.Bool
}

// Catch returns a context that ends on the order, and a channel that closes on
// the request.
func (s *Signals) Catch(ctx context.Context) (context.Context, <-chan struct{}) {
	caught := proc.CatchEnd()
	ctx, abort := context.WithCancel(ctx)
	stop := make(chan struct{})
	go func() {
		defer abort()
		for sig := range caught {
			if sig != os.Interrupt {
				s.code.Store(int32(Terminated))
				return
			}
			if s.lent.Load() {
				continue
			}
			if !s.code.CompareAndSwap(0, int32(Interrupted)) {
				return
			}
			close(stop)
		}
	}()
	return ctx, stop
}

// CatchAny returns a context that ends on the request too, for a command with no work to finish.
func (s *Signals) CatchAny(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := s.Catch(ctx)
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		<-stop
		cancel()
	}()
	return ctx, cancel
}

// Release ends every Catch, for a command that goes on after a run.
func (s *Signals) Release() { signal.Reset(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) }

// Lend says whether another program has the terminal, so that a Ctrl-C is meant for it.
func (s *Signals) Lend(lent bool) { s.lent.Store(lent) }

// LeaveSoon is for when all is saved: an order to stop then ends the process
// even if nobody reads its last words.
func (s *Signals) LeaveSoon(ctx context.Context) {
	context.AfterFunc(ctx, func() { time.AfterFunc(3*time.Second, func() { os.Exit(s.Code(Failed)) }) })
}

// Caught reports whether a signal has come.
func (s *Signals) Caught() bool { return s.code.Load() != 0 }

// Code is the signal's code if one came, and otherwise the given one.
func (s *Signals) Code(otherwise int) int {
	if code := s.code.Load(); code != 0 {
		return int(code)
	}
	return otherwise
}
