package schedule

import (
	"fmt"
	"math"
	"time"

	"ralph/internal/core"
	"ralph/internal/work"
)

// giveUpWaiting stops a run that could only wait, and for longer than it may.
func giveUpWaiting(s *core.State) core.Event {
	agent, waits := s.AwaitedAgent()
	p := s.Pauses[agent]
	if waits && !s.Busy() && s.AwaitsOnlyCredit() {
		return core.Stopping{Cause: core.Fault, Reason: p.Reason + "\n" + core.Paused{Ending: p.Ending}.Advice()}
	}
	if !waits || s.Busy() || min(p.Until.Sub(p.Since), p.Until.Sub(s.Run.At)) <= s.Run.Rules.MaxLimitWait {
		return nil
	}
	const format = "%s is paused until %s, a longer wait than max_limit_wait allows: %s"
	return core.Stopping{Cause: core.AtLimit, Reason: fmt.Sprintf(format, agent, core.Clock(p.Until), p.Reason)}
}

// Reserve returns the pause that goes before the end of a turn or a review, if its agent has reached the reserve.
func Reserve(rules core.Rules, ended core.Event, now time.Time) (pause core.Paused, due bool) {
	var o work.Outcome
	switch e := ended.(type) {
	case core.TurnEnded:
		pause.Agent, o = e.Agent, e.Outcome
	case core.VerdictGiven:
		if e.Verdict.Turn != nil {
			pause.Agent, o = e.Agent, *e.Verdict.Turn
		}
	}
	pause.Ending, pause.At, pause.ResetAt = work.Limited, now.Round(0), now
	for _, w := range []struct {
		work.Window
		name   string
		length time.Duration
	}{{o.Windows.FiveHour, "5-hour", 5 * time.Hour}, {o.Windows.SevenDay, "7-day", 7 * 24 * time.Hour}} {
		if w.ResetAt.IsZero() { // it resets within its own length
			w.ResetAt = pause.At.Add(w.length)
		}
		if rules.Reserves(w.Used) && w.ResetAt.After(pause.ResetAt) {
			const format = "%s has used %.0f%% of its %s window, and reserve leaves %d%% for you"
			pause.Reason = fmt.Sprintf(format, pause.Agent, math.Floor(w.Used), w.name, rules.Reserve)
			pause.ResetAt, pause.Used = w.ResetAt, w.Used
		}
	}
	return pause, pause.Used > 0 && !o.Ending.TurnedAway()
}
