package runner

import (
	"sync"
	"time"
)

const (
	// longestTick is the most that one sleep can take from a timeout.
	longestTick = 5 * time.Second
	// shortestSleep is how late a tick must be for more than load to explain it.
	shortestSleep = 30 * time.Second
)

// wallClock goes on while the machine sleeps.
var wallClock = func() time.Time { return time.Now().Round(0) }

// An alarm rings once ralph has been awake for its period, and never if that is
// zero. It counts ticks, so a machine that sleeps or a process that is stopped
// uses up only the one that is under way.
type alarm struct {
	C chan struct{}

	mu           sync.Mutex
	timer        *time.Timer
	period, left time.Duration
	ticked       time.Time
	overslept    bool
	stopped      bool
}

func newAlarm(period time.Duration) *alarm {
	a := &alarm{C: make(chan struct{}, 1), period: period, left: period, ticked: wallClock()}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.timer = time.AfterFunc(a.interval(), a.tick)
	return a
}

func (a *alarm) interval() time.Duration {
	if a.period == 0 {
		return longestTick
	}
	return min(longestTick, max(a.period/10, time.Millisecond))
}

func (a *alarm) tick() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stopped {
		return
	}
	a.overslept = a.overslept || a.isLate()
	a.ticked = wallClock()
	if a.left > 0 {
		a.left -= a.interval()
		if a.left <= 0 {
			a.C <- struct{}{}
		}
	}
	a.timer.Reset(a.interval())
}

func (a *alarm) isLate() bool { return wallClock().Sub(a.ticked) > a.interval()+shortestSleep }

// slept reports whether ralph has been asleep or stopped since the alarm was made.
func (a *alarm) slept() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.overslept || a.isLate()
}

// restart gives the alarm its whole period again, from the next tick.
func (a *alarm) restart() {
	a.mu.Lock()
	defer a.mu.Unlock()
	select {
	case <-a.C:
	default:
	}
	if a.period > 0 {
		a.left = a.period + a.interval()
	}
}

func (a *alarm) Stop() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stopped = true
	a.timer.Stop()
}
