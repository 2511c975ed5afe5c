package runner

import (
	"strings"
	"time"
)

// An alarm is a timer that never rings if its period is zero.
type alarm struct {
	*time.Timer
	period time.Duration
}

func newAlarm(period time.Duration) alarm {
	a := alarm{time.NewTimer(time.Hour), period}
	a.restart()
	return a
}

func (a alarm) restart() {
	if a.Stop(); a.period > 0 {
		a.Reset(a.period)
	}
}

// sleptSince reports whether the machine has been asleep. The clock that timers
// go by stands still then, so sleep uses up no timeout.
func sleptSince(t time.Time) bool {
	now := time.Now()
	return now.Round(0).Sub(t.Round(0))-now.Sub(t) > 30*time.Second
}

// short writes a duration as a config file would: 30m, not 30m0s.
func short(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
