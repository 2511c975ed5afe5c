package wake

import (
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Watcher tells a loop that a file or a folder has changed, so that a waiting
// run needs no CPU. Where file events cannot be had, it says so every second.
type Watcher struct {
	// Changed receives once for any number of changes.
	Changed chan struct{}
	events  *fsnotify.Watcher // nil if the system has none to spare
	paths   map[string]bool
	poll    sync.Once
	done    chan struct{}
}

// NewWatcher returns one that watches nothing yet. Close it afterwards.
func NewWatcher() *Watcher {
	w := &Watcher{Changed: make(chan struct{}, 1), paths: map[string]bool{}, done: make(chan struct{})}
	if w.events, _ = fsnotify.NewWatcher(); w.events == nil { // Watch then polls
		return w
	}
	go func() {
		for open := true; open; w.Wake() {
			select {
			case _, open = <-w.events.Events:
			case _, open = <-w.events.Errors:
			}
		}
	}()
	return w
}

// Watch adds paths, and reports whether any was new.
func (w *Watcher) Watch(paths ...string) (fresh bool) {
	for _, path := range paths {
		fresh = fresh || !w.paths[path]
		w.paths[path] = true
		// Added each time, since a folder that was deleted and made again has lost its watch.
		err := errors.ErrUnsupported
		if w.events != nil {
			err = w.events.Add(path)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			w.poll.Do(func() { go w.tick() })
		}
	}
	return fresh
}

func (w *Watcher) tick() {
	for ticks := time.Tick(time.Second); ; w.Wake() {
		select {
		case <-ticks:
		case <-w.done:
			return
		}
	}
}

// Wake acts as a change would.
func (w *Watcher) Wake() {
	select {
	case w.Changed <- struct{}{}:
	default:
	}
}

// Close ends the watching.
func (w *Watcher) Close() {
	close(w.done)
	if w.events != nil {
		go func() { _ = w.events.Close() }() // the kernel takes many milliseconds over it
	}
}
