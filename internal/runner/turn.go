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

// exitGrace is how long an agent may live on after its terminal event, and wakeGrace how long one that may go on.
var exitGrace, wakeGrace = 3 * time.Second, 10 * time.Second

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
	return Record(t, func(log func(agent.Event)) work.Outcome {
		live := newThrottle(emit)
		defer live.flush()
		r := &turnRun{Turn: t, hold: hold, deadline: newAlarm(t.Timeout), emit: func(e agent.Event) {
			log(e)
			live.pass(e)
		}}
		defer r.deadline.Stop()
		return r.run(ctx)
	})
}

type turnRun struct {
	Turn
	hold     *os.File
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
	var grace, giveUp <-chan time.Time
	for {
		var cut cutoff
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
			idle.restart()
			switch phase := x.Phase(); {
			case phase == agent.Refused && !x.CountsAtExit():
				return nil
			case phase == agent.Refused:
				giveUp = cmp.Or(giveUp, time.After(exitGrace))
			case phase != agent.Concluded:
				grace = nil
			case grace == nil && x.MayGoOn():
				grace = time.After(wakeGrace)
			case grace == nil:
				grace = time.After(exitGrace)
			}
			continue
		case <-giveUp:
			return nil
		case <-grace:
			r.emit(notice(r.Agent.Name + " gave its result but did not exit, so it was ended"))
			return nil
		case <-refused.C:
			if _, _, stalled := x.Stalled(); !stalled {
				continue
			}
		case <-idle.C:
			if x.Phase() == agent.Waiting { // for a server, say, which would never end
				r.emit(notice(r.Agent.Name + " gave its result, and what it left running was silent, so it was ended"))
				return nil
			}
			if x.Phase() != agent.Thinking || x.HidesTools() && c.HasDetached() {
				idle.restart()
				continue
			}
			why := fmt.Sprintf("%s timed out: no output for %s (idle_timeout)", r.Agent.Name, short(r.Idle))
			cut = cutoff{work.Errored, why}
		case <-r.deadline.C:
			why := fmt.Sprintf("%s timed out: still working after %s (turn_timeout)", r.Agent.Name, short(r.Timeout))
			cut = cutoff{work.Errored, why}
		case <-ctx.Done():
			cut = interrupted
		}
		if x.Phase() == agent.Concluded {
			return nil
		}
		if ending, reason, stalled := x.Stalled(); stalled && cut != interrupted {
			cut = cutoff{ending, reason}
		}
		return &cut
	}
}
