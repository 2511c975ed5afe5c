package runner

import (
	"cmp"
	"context"
	"os"
	"time"

	"ralph/internal/agent"
	"ralph/internal/proc"
	"ralph/internal/work"
)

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
	cut := r.watch(ctx, x, c.output, c.Activity)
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
