// Package wake tells any number of goroutines that something has changed.
package wake

import "sync"

// Bell wakes all who wait for it, and waits for none of them.
type Bell struct {
	mu      sync.Mutex
	waiting chan struct{}
}

// Next is closed at the next Ring.
func (b *Bell) Next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting == nil {
		b.waiting = make(chan struct{})
	}
	return b.waiting
}

// Ring closes the channel that Next last gave.
func (b *Bell) Ring() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting != nil {
		close(b.waiting)
		b.waiting = nil
	}
}
