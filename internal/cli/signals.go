package cli

import (
	"context"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"ralph/internal/proc"
)

// signals turns the first Ctrl-C into a request to stop, and the second, or a
// SIGTERM or SIGHUP, into an order.
type signals struct {
	code atomic.Int32
	lent atomic.Bool // another program has the terminal, and a Ctrl-C is meant for it
}

// catch returns a context that ends on the order, and a channel that closes on
// the request.
func (s *signals) catch(ctx context.Context) (context.Context, <-chan struct{}) {
	caught := proc.CatchEnd()
	ctx, abort := context.WithCancel(ctx)
	stop := make(chan struct{})
	go func() {
		defer abort()
		for sig := range caught {
			if sig != os.Interrupt {
				s.code.Store(128 + int32(syscall.SIGTERM))
				return
			}
			if s.lent.Load() {
				continue
			}
			if !s.code.CompareAndSwap(0, 128+int32(syscall.SIGINT)) {
				return
			}
			close(stop)
		}
	}()
	return ctx, stop
}

// leaveSoon is for when all is saved: an order to stop then ends the process
// even if nobody reads its last words.
func (s *signals) leaveSoon(ctx context.Context) {
	context.AfterFunc(ctx, func() { time.AfterFunc(3*time.Second, func() { os.Exit(s.exitCode(exitFailed)) }) })
}

// exitCode is the signal's code if one came, and otherwise the given one.
func (s *signals) exitCode(otherwise int) int {
	if code := s.code.Load(); code != 0 {
		return int(code)
	}
	return otherwise
}
