package fleet

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"ralph/internal/agent"
	"ralph/internal/text"
)

// Temporal keeps only the latest heartbeat, so each repeats the recent events.
const (
	windowSize  = 16 << 10
	windowAge   = 10 * time.Second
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

// Seal is a key that travels with the order, through git. An agent may print
// anything, so its events pass through Temporal only encrypted.
type Seal []byte

func (s Seal) cipher() (cipher.AEAD, error) {
	block, err := aes.NewCipher(s)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (s Seal) close(w Window) []byte {
	aead, err := s.cipher()
	if err != nil || len(w.Events) == 0 {
		return nil
	}
	plain, _ := json.Marshal(w) // it is only strings
	return aead.Seal(nil, nil, plain, nil)
}

// Open returns the window in a heartbeat, which is empty if it cannot be read.
func (s Seal) Open(sealed []byte) (w Window) {
	if aead, err := s.cipher(); err == nil {
		plain, _ := aead.Open(nil, nil, sealed, nil)
		_ = json.Unmarshal(plain, &w)
	}
	return w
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
	p.Saved, p.Live = f.saved, f.seal.close(f.window)
	return p
}
