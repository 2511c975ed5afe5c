package tui

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"ralph/internal/control"
	"ralph/internal/git"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/wake"
	"ralph/internal/work"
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
	log, checks, story scroll
	newChecks          bool // checks is the start of another run of them
	diff               []string
	version            string // of the work in diff, unless that could not be read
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
	asked time.Time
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
		asked := time.Now()
		words, err := control.Of(view).Act(f.acting, action)
		f.post(func(n *news) { n.replies = append(n.replies, reply{action, asked, words, err}) })
	}()
}

// finish gives an action that was asked for just before leaving the time to be heard.
func (f *feed) finish() {
	defer time.AfterFunc(5*time.Second, f.giveUp).Stop()
	<-f.lastAct
}

// followPlan reads the plan at each change, and now and then while agents are at
// work, for their latest doings. However large the plan, it rests four times as long as it reads.
func (f *feed) followPlan(ctx context.Context, view *status.View, open func() (*status.View, error)) {
	if open == nil {
		first := view
		open = func() (*status.View, error) { return first, nil }
	}
	var again <-chan time.Time
	views := status.Track(ctx, view, open)
	for {
		select {
		case view = <-views:
		case <-again:
		}
		if ctx.Err() != nil {
			return
		}
		began := time.Now()
		o, err := view.Overview()
		f.post(func(n *news) { n.reading = &reading{view, o, err} })
		again = nil
		if o.Running && slices.ContainsFunc(o.Tasks, busy) {
			again = time.After(2 * time.Second)
		}
		_ = wake.Sleep(ctx, min(4*time.Since(began), 2*time.Second))
	}
}

// readDelay is how long a task must stay chosen before its files are read.
const readDelay = 40 * time.Millisecond

func (f *feed) followLog(ctx context.Context, view *status.View, task string, out *render.Stream) {
	if wake.Sleep(ctx, readDelay) != nil {
		return
	}
	checks := "" // the id of their latest run
	err := view.Tail(ctx, task, func(e status.LogEntry) {
		if e.Prompt != "" || ctx.Err() != nil {
			return
		}
		begins := e.Step == work.StepTest || e.Step == work.StepAmend
		if begins {
			checks = e.ID
		}
		e.Output = text.Tail(e.Output, scrollSize)
		var drawn, told strings.Builder
		render.LogEntry(out.Through(&drawn), task, e)
		if e.Moment != nil {
			render.Moment(out.Through(&told), *e.Moment)
		}
		lines := splitStyled(drawn.String())
		f.postOn(ctx, func(n *news) {
			n.story.add(splitStyled(told.String()))
			n.log.add(lines)
			if begins {
				n.checks, n.newChecks = scroll{}, true
			}
			if e.ID == checks && checks != "" {
				n.checks.add(lines)
			}
		})
	})
	f.postOn(ctx, func(n *news) { n.log.add(splitStyled(out.Paint(render.Red, text.Clean(err.Error())))) })
}

// followDiff reads a task's diff, and again when it is stale. That has git read a
// whole workspace, so it rests ten times as long as it took.
func (f *feed) followDiff(
	ctx context.Context, view *status.View, task string, out *render.Stream, stale <-chan struct{},
) {
	for pause := readDelay; wake.Sleep(ctx, pause) == nil; {
		began := time.Now()
		lines, version := diffLines(view, task, out)
		f.postOn(ctx, func(n *news) { n.diff, n.version = lines, version })
		due := time.Now().Add(max(time.Second, 10*time.Since(began)))
		select {
		case <-stale:
		case <-ctx.Done():
		}
		pause = time.Until(due)
	}
}

func diffLines(view *status.View, task string, out *render.Stream) (lines []string, version string) {
	patch := text.HeadWriter{Limit: scrollSize}
	var drawn strings.Builder
	change, err := view.Change(task)
	var files []git.FileStat
	if err == nil {
		files, err = change.Files()
	}
	if err == nil {
		err = change.Patch(&patch)
	}
	if len(files) > 1 { // one file's heading says as much
		render.Stats(out.Through(&drawn), files)
		drawn.WriteString("\n")
	}
	_ = render.BriefPatch(out.Through(&drawn), string(patch.Kept)) // into memory
	switch {
	case err != nil:
		return splitStyled(drawn.String() + out.Paint(render.Red, text.Clean(err.Error()))), ""
	case patch.Cut:
		drawn.WriteString(out.Paint(render.Yellow, "This is only the start. For all of it: ralph diff "+text.Line(task, 0)))
	case len(patch.Kept) == 0:
		drawn.WriteString(out.Paint(render.Dim, "No changes."))
	}
	return splitStyled(drawn.String()), change.Version
}
