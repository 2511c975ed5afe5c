package render

import (
	"slices"
	"sync/atomic"
)

// Backlog is a writer that never blocks, so that a reader who has stopped (a
// pager, or Ctrl-S) holds up no timeout or signal. It drops what does not fit.
type Backlog struct {
	pieces  chan []byte
	dropped atomic.Int64
	drained chan struct{}
}

// Unblocking returns the stream with a backlog in front of it.
func (s *Stream) Unblocking() (*Stream, *Backlog) {
	b := &Backlog{pieces: make(chan []byte, 4096), drained: make(chan struct{})}
	go func() {
		defer close(b.drained)
		for piece := range b.pieces {
			_, _ = s.Write(piece) // with the reader gone, the run goes on unseen
			if len(b.pieces) == 0 && b.dropped.Load() > 0 {
				s.Printf("(%d lines were not shown; `ralph logs` has them)\n", b.dropped.Swap(0))
			}
		}
	}()
	return s.Through(b), b
}

func (b *Backlog) Write(p []byte) (int, error) {
	select {
	case b.pieces <- slices.Clone(p):
	default:
		b.dropped.Add(1)
	}
	return len(p), nil
}

// Drain returns when all has been written.
func (b *Backlog) Drain() {
	close(b.pieces)
	<-b.drained
}
