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
	if !waits || s.Busy() {
		return nil
	}
	if s.AwaitsOnlyCredit() {
		return core.Stopping{Cause: core.Fault, Reason: p.Reason + "\n" + core.Paused{Ending: p.Ending}.Advice()}
	}
	if min(p.Until.Sub(p.Since), p.Until.Sub(s.Run.At)) <= s.Run.Rules.MaxLimitWait {
		return nil
	}
	const format = "%s is paused until %s, a longer wait than max_limit_wait allows: %s"
	return core.Stopping{Cause: core.AtLimit, Reason: fmt.Sprintf(format, agent, core.Clock(p.Until), p.Reason)}
}

// Heard returns what an event says of an agent's windows, which may be nothing.
func Heard(event core.Event) (heard core.Measured) {
	switch e := event.(type) {
	case core.Measured:
		return e
	case core.TurnEnded:
		return core.Measured{Agent: e.Agent, Windows: e.Windows}
	case core.VerdictGiven:
		if e.Verdict.Turn != nil {
			return core.Measured{Agent: e.Agent, Windows: e.Verdict.Turn.Windows}
		}
	}
	return heard
}

// Reserve returns the pause of an agent that has reached the reserve, unless it is paused for as long already.
func Reserve(s *core.State, heard core.Measured, now time.Time) (pause core.Paused, due bool) {
	rules, paused := s.Run.Rules, s.Pauses[heard.Agent]
	pause = core.Paused{Agent: heard.Agent, Ending: work.Limited, At: now.Round(0), ResetAt: now}
	windows := work.Windows{}.Then(heard.Windows, pause.At)
	for _, w := range []struct {
		work.Window
		name string
	}{{windows.FiveHour, "5-hour"}, {windows.SevenDay, "7-day"}} {
		if rules.Reserves(w.Used) && w.ResetAt.After(pause.ResetAt) {
			const format = "%s has used %.0f%% of its %s window, and reserve leaves %d%% for you"
			pause.Reason = fmt.Sprintf(format, pause.Agent, math.Floor(w.Used), w.name, rules.Reserve)
			pause.ResetAt, pause.Used = w.ResetAt, w.Used
		}
	}
	return pause, pause.Used > 0 && pause.ResetAt.After(paused.Until) &&
		(paused.Until.IsZero() || paused.Used != pause.Used) // a window that names no reset seems to move
}
