package fleet

import (
	"slices"
	"sync"
	"time"

	"ralph/internal/agent"
	"ralph/internal/text"
)

// Temporal keeps only the latest heartbeat, so each repeats the recent events.
const (
	windowSize  = 16 << 10
	windowAge   = 3 * slowestBeat
	liveTextMax = 2 << 10
)

// Window is the latest of a turn's events.
type Window struct {
	Skipped int           `json:"skipped,omitempty"` // came before them
	Events  []agent.Event `json:"events,omitempty"`
}

// After returns the events that follow the first seen, and how many that makes.
func (w Window) After(seen int) ([]agent.Event, int) {
	return w.Events[min(max(0, seen-w.Skipped), len(w.Events)):], max(seen, w.Skipped+len(w.Events))
}

// Feed gathers what a job's heartbeats tell. The zero value is ready.
type Feed struct {
	mu     sync.Mutex
	seal   Seal
	saved  Receipt
	window Window
	times  []time.Time
	size   int
}

// SealWith lets events into the heartbeats.
func (f *Feed) SealWith(seal Seal) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seal = seal
}

// Save notes a snapshot that has been pushed.
func (f *Feed) Save(r Receipt) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.saved = r
}

// Add notes an event.
func (f *Feed) Add(e agent.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	e.Text, e.Tool = text.Head(e.Text, liveTextMax), text.Head(e.Tool, 200)
	f.window.Events, f.times, f.size = append(f.window.Events, e), append(f.times, time.Now()), f.size+sizeOf(e)
	f.trim()
}

func sizeOf(e agent.Event) int { return len(e.Text) + len(e.Tool) + 40 }

func (f *Feed) trim() {
	for len(f.times) > 0 && (f.size > windowSize || time.Since(f.times[0]) > windowAge) {
		f.size -= sizeOf(f.window.Events[0])
		f.window, f.times = Window{f.window.Skipped + 1, f.window.Events[1:]}, f.times[1:]
	}
}

// Window returns the latest events.
func (f *Feed) Window() Window {
	f.mu.Lock()
	defer f.mu.Unlock()
	return Window{f.window.Skipped, slices.Clone(f.window.Events)}
}

// Fill completes a heartbeat.
func (f *Feed) Fill(p Progress) Progress {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.trim()
	if p.Saved = f.saved; len(f.window.Events) > 0 {
		p.Live = Close(f.seal, f.window)
	}
	return p
}
