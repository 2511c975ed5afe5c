package runner

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/proc"
	"ralph/internal/work"
)

// longestRefusal is how long an agent is left to retry a provider that turns it
// away. Some would do so for hours, unseen and with no fallback.
const longestRefusal = 3 * time.Minute

// watch decodes the agent's output until it exits or should be ended. It returns
// nil if the agent's own account of the turn stands.
func (r *turnRun) watch(
	ctx context.Context, x *agent.Exchange, output <-chan chunk, activity func() proc.Activity,
) *cutoff {
	idle, refused := newAlarm(r.Idle), newAlarm(longestRefusal)
	defer idle.Stop()
	defer refused.Stop()
	var exit grace
	var giveUp <-chan time.Time
	for {
		select {
		case piece, open := <-output:
			if !open {
				return nil
			}
			if _, _, stalled := x.Stalled(); !stalled {
				refused.restart()
			}
			r.decode(x, piece)
			idle.restart()
			switch phase := x.Phase(); {
			case phase == agent.Refused && !x.CountsAtExit():
				return nil
			case phase == agent.Refused:
				giveUp = cmp.Or(giveUp, time.After(x.Grace()))
			case phase != agent.Concluded && phase != agent.Waiting:
				exit = grace{}
			case exit.C == nil:
				exit = newGrace()
			}
		case <-giveUp:
			return nil
		case <-exit.C:
			if exit.over(x, activity()) {
				r.emit(notice(r.Agent.Name + " gave its result but did not exit, so it was ended"))
				return nil
			}
			if exit.waited == x.Grace() {
				r.emit(notice(r.Agent.Name + " gave its result, and the turn goes on while it has work running"))
			}
		case <-refused.C:
			if ending, reason, stalled := x.Stalled(); stalled {
				return r.timeOut(x, cutoff{ending, reason})
			}
		case <-idle.C:
			waits := x.Waits() || x.MayWaitForCommands() && !activity().Detached.IsZero()
			if !waits {
				return r.timeOut(x, r.timeout("no output for %s (idle_timeout)", r.Idle))
			}
			idle.restart()
		case <-r.deadline.C:
			return r.timeOut(x, r.timeout("still working after %s (turn_timeout)", r.Timeout))
		case <-ctx.Done():
			if x.Phase() == agent.Concluded {
				return nil
			}
			return &interrupted
		}
	}
}

// decode gives the agent's decoder a piece of output, and passes on what that changes.
func (r *turnRun) decode(x *agent.Exchange, piece chunk) {
	before := x.Windows()
	piece.writeTo(x.Stdout, x.Stderr)
	if x.Windows() != before && r.Measured != nil {
		r.Measured(x.Windows())
	}
	r.log.progress(x.Progress())
}

func (r *turnRun) timeout(format string, after time.Duration) cutoff {
	return cutoff{work.Errored, r.Agent.Name + " timed out: " + fmt.Sprintf(format, config.Duration(after))}
}

// timeOut says how a turn ends that has run out of time.
func (r *turnRun) timeOut(x *agent.Exchange, cut cutoff) *cutoff {
	ending, reason, stalled := x.Stalled()
	switch phase := x.Phase(); {
	case phase == agent.Refused, phase == agent.Concluded && !x.Succeeded():
		return nil
	case stalled:
		return &cutoff{ending, reason}
	case phase == agent.Concluded, phase == agent.Waiting: // for a server, say, which would never end
		r.emit(notice(cut.reason + "; it had given its result, which stands"))
		return nil
	}
	return &cut
}
