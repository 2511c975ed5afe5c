package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"ralph/internal/agent"
	"ralph/internal/proc"
	"ralph/internal/work"
)

// longestRefusal is how long an agent is left to retry a provider that turns it
// away. Some would do so for hours, unseen and with no fallback.
var longestRefusal = 3 * time.Minute

// Turn is one unattended call of an agent. It is plain data.
type Turn struct {
	ID      string        `json:"id"`  // RALPH_TURN, unless Env sets that
	Dir     string        `json:"dir"` // absolute
	Log     string        `json:"log,omitempty"`
	Agent   agent.Agent   `json:"agent"`
	Request agent.Request `json:"request"`
	Env     []string      `json:"env,omitempty"`     // additions to agent.Environ
	Timeout time.Duration `json:"timeout,omitempty"` // 0 is no limit
	Idle    time.Duration `json:"idle,omitempty"`    // likewise
	Sandbox *proc.Sandbox `json:"sandbox,omitempty"`

	Started  func()             `json:"-"` // if set, called whenever the agent's program has started
	Measured func(work.Windows) `json:"-"` // likewise, whenever it reports another use of its windows
}

// RunTurn runs the turn, and returns when all its processes are dead. The keeper
// holds on to hold until then. Emit is called on the caller's goroutine and
// should not block. Either may be nil.
func RunTurn(ctx context.Context, t Turn, hold *os.File, emit func(agent.Event)) work.Outcome {
	return record(t, func(log *turnLog) work.Outcome {
		live := newThrottle(emit)
		defer live.flush()
		r := &turnRun{Turn: t, hold: hold, log: log, deadline: newAlarm(t.Timeout), emit: func(e agent.Event) {
			log.event(e)
			live.pass(e)
		}}
		defer r.deadline.Stop()
		return r.run(ctx)
	})
}

type turnRun struct {
	Turn
	hold     *os.File
	log      *turnLog
	emit     func(agent.Event)
	deadline *alarm
}

func (r *turnRun) run(ctx context.Context) work.Outcome {
	outcome, sessionLost := r.try(ctx)
	if sessionLost {
		r.emit(notice("cannot resume conversation " + r.Request.Session + ", so starting a new one"))
		r.Request.Session, r.Request.Spent = "", work.Usage{}
		outcome, _ = r.try(ctx)
	}
	if outcome.Ending == work.Errored && r.deadline.slept() { // its connections did not survive that
		outcome.Ending, outcome.Error = work.Unavailable, "the machine slept during the turn, and then "+outcome.Error
	}
	return outcome
}

// A cutoff is ralph's reason for ending an agent that had reached no conclusion.
type cutoff struct {
	ending work.Ending
	reason string
}

var interrupted = cutoff{work.Interrupted, "the turn was interrupted"}

// try starts the agent's program once.
func (r *turnRun) try(ctx context.Context) (outcome work.Outcome, sessionLost bool) {
	if ctx.Err() != nil {
		return work.Outcome{Ending: interrupted.ending, Error: interrupted.reason, Session: r.Request.Session}, false
	}
	x, err := r.Agent.Open(r.Request, r.Dir, r.emit)
	if err != nil {
		return work.CannotStart(err), false
	}
	defer x.Close()
	spec := specFor(r.ID, r.Dir, x.Argv, append(x.Env, r.Env...), r.hold)
	spec.Started, spec.Sandbox = r.Started, r.Sandbox
	c, err := startChild(spec, x.Input)
	if err != nil {
		return work.CannotStart(err), false
	}

	r.log.progress(x.Progress())
	cut := r.watch(ctx, c, x)
	x.Settle()
	c.Stop()
	for piece := range c.output {
		piece.writeTo(x.Stdout, x.Stderr) // an interrupted agent may still report its cost
	}
	if c.err != nil {
		return work.CannotStart(c.err), false
	}
	outcome = x.Outcome(c.exit)
	if cut == nil && ctx.Err() != nil && outcome.Ending == work.Errored {
		cut = &interrupted // a shutdown signals the agent as well as ralph
	}
	if cut != nil {
		outcome.Ending, outcome.Error, outcome.ResetAt = cut.ending, cut.reason, time.Time{}
		outcome.Session = cmp.Or(outcome.Session, r.Request.Session)
		return outcome, false
	}
	return outcome, outcome.Ending == work.Errored && x.LostSession()
}

// watch decodes the agent's output until it exits or should be ended. It returns
// nil if the agent's own account of the turn stands.
func (r *turnRun) watch(ctx context.Context, c *child, x *agent.Exchange) *cutoff {
	idle, refused := newAlarm(r.Idle), newAlarm(longestRefusal)
	defer idle.Stop()
	defer refused.Stop()
	var exit grace
	var giveUp <-chan time.Time
	for {
		select {
		case piece, open := <-c.output:
			if !open {
				return nil
			}
			if _, _, stalled := x.Stalled(); !stalled {
				refused.restart()
			}
			known := x.Windows()
			if piece.writeTo(x.Stdout, x.Stderr); x.Windows() != known && r.Measured != nil {
				r.Measured(x.Windows())
			}
			r.log.progress(x.Progress())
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
			if exit.over(x, c.Activity()) {
				r.emit(notice(r.Agent.Name + " gave its result but did not exit, so it was ended"))
				return nil
			} else if exit.waited == x.Grace() {
				r.emit(notice(r.Agent.Name + " gave its result, and the turn goes on while it has work running"))
			}
		case <-refused.C:
			if ending, reason, stalled := x.Stalled(); stalled {
				return r.timeOut(x, cutoff{ending, reason})
			}
		case <-idle.C:
			if !x.Waits() && (!x.MayWaitForCommands() || c.Activity().Detached.IsZero()) {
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

func (r *turnRun) timeout(format string, after time.Duration) cutoff {
	return cutoff{work.Errored, r.Agent.Name + " timed out: " + fmt.Sprintf(format, short(after))}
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
