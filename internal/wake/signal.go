// Package wake tells any number of goroutines that something has changed.
package wake

import "sync"

// Signal wakes all who wait for it, and waits for none of them.
type Signal struct {
	mu      sync.Mutex
	waiting chan struct{}
}

// Next is closed at the next Send.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == nil {
		s.waiting = make(chan struct{})
	}
	return s.waiting
}

// Send closes the channel that Next last gave.
func (s *Signal) Send() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting != nil {
		close(s.waiting)
		s.waiting = nil
	}
}
