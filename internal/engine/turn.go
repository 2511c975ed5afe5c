package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/runner"
)

// turn runs the item's agent once, in the workspace that open laid out.
func (r *Run) turn(ctx context.Context, j job) core.Event {
	ended := core.TurnEnded{On: j.On, Agent: cmp.Or(j.def.agent, r.Agent)}
	unstartable := func(err error) core.Event {
		ended.Outcome = core.Outcome{Ending: core.Unstartable, Error: err.Error()}
		return ended
	}
	if j.err != nil {
		return unstartable(j.err)
	}
	program, err := r.readyAgent(r.cfg, ended.Agent)
	if err != nil {
		return unstartable(err)
	}
	w, err := r.pool.Open(j.it.Desk.Path)
	if err != nil {
		return unstartable(err)
	}
	defer w.Close()

	request := agent.Request{Prompt: j.prompt, Model: j.def.model, Permissions: r.cfg.Permissions, ReadOnly: j.it.ReadOnly}
	if ended.Agent == r.Agent { // the run's model may mean nothing to another agent
		request.Model = cmp.Or(request.Model, r.cfg.Model)
	}
	if last := j.it.Turn; last.Agent == ended.Agent && !j.def.round {
		request.Session, request.Spent = last.Session, last.Spent
	}
	_ = r.makeLogDir() // in case it was deleted; a turn can do without its log
	ended.Outcome = runner.RunTurn(ctx, runner.Turn{
		ID: j.ID, Dir: w.Path, Log: r.logPath(r.scope, j.ID, turnLog),
		Agent: program, Request: request, Env: r.environment(j, w, j.it.Desk.Base),
		Timeout: r.cfg.TurnTimeout, Idle: r.cfg.IdleTimeout,
	}, w.Lock, func(e agent.Event) { r.observer.Agent(j.Task, e) })

	box := takeOutbox(w.Path)
	ended.Question, ended.Subject = box.question, box.subject
	ended.Final = j.def.round && os.Remove(filepath.Join(w.Path, completionFile)) == nil
	r.heed(j.Task, box)
	return ended
}
