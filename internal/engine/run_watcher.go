package engine

import (
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// watcher tells the loop that something changed in a folder, so that a waiting
// run needs no CPU. Where file events cannot be had, it says so every second.
type watcher struct {
	stirred chan struct{}
	events  *fsnotify.Watcher // nil if the system has none to spare
	folders map[string]bool
	poll    sync.Once
	done    chan struct{}
}

func newWatcher() *watcher {
	w := &watcher{stirred: make(chan struct{}, 1), folders: map[string]bool{}, done: make(chan struct{})}
	var err error
	if w.events, err = fsnotify.NewWatcher(); err != nil {
		w.events = nil
		return w
	}
	go func() {
		for open := true; open; w.stir() {
			select {
			case _, open = <-w.events.Events:
			case _, open = <-w.events.Errors:
			}
		}
	}()
	return w
}

// watch adds folders, and reports whether any was new.
func (w *watcher) watch(folders []string) (fresh bool) {
	for _, folder := range folders {
		fresh = fresh || !w.folders[folder]
		w.folders[folder] = true
		// Added each time, since a folder that was deleted and made again has lost its watch.
		err := errors.ErrUnsupported
		if w.events != nil {
			err = w.events.Add(folder)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			w.poll.Do(func() { go w.tick() })
		}
	}
	return fresh
}

func (w *watcher) tick() {
	for ticks := time.Tick(time.Second); ; w.stir() {
		select {
		case <-ticks:
		case <-w.done:
			return
		}
	}
}

func (w *watcher) stir() {
	select {
	case w.stirred <- struct{}{}:
	default:
	}
}

func (w *watcher) close() {
	close(w.done)
	if w.events != nil {
		go func() { _ = w.events.Close() }() // the kernel takes many milliseconds over it
	}
}
