package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/runner"
)

// gettingGoing is how long an agent's program is given to show that it has
// started, before a switch to interactive mode is confirmed.
const gettingGoing = 100 * time.Millisecond

// turn runs the item's agent once, in the workspace that open laid out.
func (r *Run) turn(ctx context.Context, j job) core.Event {
	defer j.underWay()
	ended := core.TurnEnded{On: j.On, Agent: cmp.Or(j.it.Turn.Agent, r.Agent)}
	turn, err := r.describeTurn(j, ended.Agent)
	if err != nil && !j.pickedUp { // one that is under way has all that it needs
		ended.Outcome = unstartable(err)
	} else {
		ended.Outcome = r.attend(ctx, j, turn, &ended)
	}

	if ended.Ending.TurnedAway() {
		r.results <- result{event: core.PauseAfter(ended.Agent, ended.Outcome, time.Now())}
	}

	box := takeOutbox(turn.Dir)
	ended.Question, ended.Subject, ended.Kept = box.question, box.subject, box.kept
	ended.Final = j.def.round && os.Remove(filepath.Join(turn.Dir, completionFile)) == nil
	r.heed(j.Task, box)
	return ended
}

// attend sees a turn through in its venue, which starts it by its id or, if an
// earlier run did that, attaches to it. The work is then in the item's desk.
func (r *Run) attend(ctx context.Context, j job, turn runner.Turn, ended *core.TurnEnded) core.Outcome {
	emit := func(e agent.Event) { r.observer.Agent(j.Task, e) }
	switch venue := j.it.Turn.Venue(); {
	case venue == core.Request:
		ended.Agent = agent.Operator
		return r.delegated(ctx, j, turn, r.askByFile)
	case turn.Agent.IsOperator() && !j.pickedUp:
		return r.delegated(ctx, j, turn, r.askByStdio)
	case venue == core.Fleet:
		return r.turnOnFleet(ctx, j, turn, ended)
	// A person who sends a turn from the pane itself is keeping its shell busy.
	case venue == core.Pane && (j.pickedUp || r.paneOf(r.scope, j.Task).Free()):
		return r.turnInPane(ctx, j, turn, emit)
	}
	return r.runTurn(ctx, turn, emit)
}

func unstartable(err error) core.Outcome {
	return core.Outcome{Ending: core.Unstartable, Error: err.Error()}
}

func (r *Run) describeTurn(j job, agentName string) (turn runner.Turn, err error) {
	desk := j.it.Desk
	turn = runner.Turn{
		ID: j.ID, Dir: desk.Path, Log: r.logPath(r.scope, j.ID, turnLog), Env: r.environment(j, desk.Path, desk.Base),
		Request: agent.Request{Prompt: j.prompt, Model: j.def.model, Permissions: r.cfg.Permissions, ReadOnly: j.it.ReadOnly, Budget: j.it.Share},
		Timeout: r.cfg.TurnTimeout, Idle: r.cfg.IdleTimeout,
		Started: func() { time.AfterFunc(gettingGoing, j.underWay) },
	}
	if agentName != cmp.Or(j.def.agent, r.Agent) { // a stand-in has other models
		turn.Request.Model = ""
	}
	if agentName == r.Agent { // the run's model may mean nothing to another agent
		turn.Request.Model = cmp.Or(turn.Request.Model, r.cfg.Model)
	}
	if last := j.it.Turn; last.Agent == agentName && !j.def.round {
		turn.Request.Session, turn.Request.Spent = last.Session, last.Spent
	}
	turn.Agent, err = r.readyAgent(r.cfg, agentName)
	if err == nil {
		err = r.confine(&turn)
	}
	return turn, cmp.Or(j.err, err)
}

// runTurn runs a turn as a child of this process, with its workspace locked.
func (p *Project) runTurn(ctx context.Context, turn runner.Turn, emit func(agent.Event)) core.Outcome {
	w, err := p.pool.Open(turn.Dir)
	if err != nil {
		return unstartable(err)
	}
	defer w.Close()
	_ = p.makeLogDir() // in case it was deleted; a turn can do without its log
	return runner.RunTurn(ctx, turn, w.Lock.File, emit)
}
