package runner

import (
	"time"

	"ralph/internal/agent"
	"ralph/internal/text"
)

// A listener gets up to eventBurst events at once, and eventRate a second after that.
const (
	eventBurst = 500
	eventRate  = 50
)

// A throttle keeps a flood of events from a listener, and says what it held back.
type throttle struct {
	emit    func(agent.Event)
	credit  float64
	last    time.Time
	dropped int
}

func newThrottle(emit func(agent.Event)) *throttle {
	if emit == nil {
		emit = func(agent.Event) {}
	}
	return &throttle{emit: emit, credit: eventBurst, last: time.Now()}
}

func (t *throttle) pass(e agent.Event) {
	now := time.Now()
	t.credit = min(eventBurst, t.credit+now.Sub(t.last).Seconds()*eventRate)
	t.last = now
	// Once dropping, save up for a second, so that notices stay rare too.
	if t.credit < 1 || t.dropped > 0 && t.credit < eventRate {
		t.dropped++
		return
	}
	t.flush()
	t.credit -= 1 + float64(len(e.Text)>>10) // a long text counts as several
	t.emit(e.Clean())
}

func (t *throttle) flush() {
	if t.dropped > 0 {
		t.emit(notice("too much output: " + text.Count(t.dropped, "event") + " not shown"))
		t.dropped = 0
	}
}
