package tui

import (
	"context"
	"sync"
	"time"

	"ralph/internal/control"
	"ralph/internal/status"
)

// feed does all that takes time, away from the screen. What the screen has yet
// to take is bounded, and nothing here waits for it.
type feed struct {
	mu     sync.Mutex
	news   news
	posted chan struct{}

	acting  context.Context
	giveUp  context.CancelFunc
	lastAct chan struct{} // closes when that one is over, so that actions keep their order
}

// news is what has come since the screen last looked.
type news struct {
	reading *reading
	notices []notice
	replies []reply

	// Of the chosen task.
	log, checks scroll
	newChecks   bool // checks is the start of another run of them
	diff        []string
	version     string // of the work in diff, unless that could not be read
}

type reading struct {
	view *status.View
	status.Overview
	err error
}

type notice struct {
	at    time.Time
	words string
}

type reply struct {
	control.Action
	words string
	err   error
}

func newFeed() *feed {
	f := &feed{posted: make(chan struct{}, 1), lastAct: make(chan struct{})}
	close(f.lastAct)
	f.acting, f.giveUp = context.WithCancel(context.Background())
	return f
}

func (f *feed) post(add func(*news)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	add(&f.news)
	nudge(f.posted)
}

// postOn is post for a task that may no longer be the chosen one.
func (f *feed) postOn(ctx context.Context, add func(*news)) {
	f.post(func(n *news) {
		if ctx.Err() == nil {
			add(n)
		}
	})
}

func (f *feed) take() (n news) {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, f.news = f.news, news{}
	return n
}

// nudge wakes whoever waits on a channel, and never blocks.
func nudge(waiter chan<- struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}

func (f *feed) act(view *status.View, action control.Action) {
	before, over := f.lastAct, make(chan struct{})
	f.lastAct = over
	go func() {
		defer close(over)
		<-before
		words, err := control.Of(view).Act(f.acting, action)
		f.post(func(n *news) { n.replies = append(n.replies, reply{action, words, err}) })
	}()
}

// finish gives an action that was asked for just before leaving the time to be heard.
func (f *feed) finish() {
	defer time.AfterFunc(5*time.Second, f.giveUp).Stop()
	<-f.lastAct
}
