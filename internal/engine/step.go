package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"ralph/internal/core"
	"ralph/internal/work"
)

// actionOf copies all that a task's step in flight needs.
func (e *Engine) actionOf(id string) work.Action {
	a := e.state.ActionOn(id, *cmp.Or(e.defs[e.state.Tasks[id].OwnID()], &work.Definition{}))
	if a.Kind == work.StepOpen || a.Kind == work.StepRead {
		for t := range e.state.Active() {
			if t.Turn != nil && t.Mark == work.Open && !t.Failed() && t.Doing() != work.StepLand {
				a.Spare = append(a.Spare, t.Turn.Workspace)
			}
		}
	}
	return a
}

// launch does a step beside the loop.
func (e *Engine) launch(a work.Action) {
	// A step is cancelled when core no longer wants it. Landings and snapshots use Saving instead.
	ctx, cancel := context.WithCancel(context.Background())
	e.inFlight[a.Task.ID] = cancel
	on, started := core.On{Task: a.Task.ID}, func() {}
	if a.Kind == work.StepTurn {
		e.intents.starting.Add(1)
		started = sync.OnceFunc(func() {
			e.intents.starting.Add(-1)
			e.watcher.Wake()
		})
	}
	a.Updates = func(update work.Update) {
		switch u := update.(type) {
		case work.Started:
			started()
		case work.Placed:
			e.reports <- report{event: core.Placed{On: on, Placed: u}}
		case work.Windows:
			e.reports <- report{event: core.Measured{Agent: a.Agent, Windows: u}}
		case work.Snapshot:
			e.reports <- report{event: core.Collected{On: on, Snapshot: u}}
		case work.Failure:
			e.reports <- report{event: core.VerdictGiven{On: on, Step: a.Kind, Verdict: work.SendBackIf(&u), Early: true}}
		}
	}
	go func() {
		defer cancel()
		event, err := e.perform(ctx, on, a)
		switch started(); {
		case err == nil:
		case ctx.Err() != nil, e.Saving.Err() != nil, errors.Is(err, work.ErrMoved):
			event = core.StepAbandoned{On: on}
		default:
			event = core.StepAbandoned{On: on, Error: err.Error()}
		}
		e.reports <- report{event, true}
	}()
}

// perform does a step, and returns the event that ends it.
func (e *Engine) perform(ctx context.Context, on core.On, a work.Action) (core.Event, error) {
	switch a.Kind {
	case work.StepBranch:
		return core.Branched{On: on}, e.Target.(work.Branches).Prepare(ctx, a)
	case work.StepOpen:
		workspace, err := e.Workspaces.Open(ctx, a)
		return core.Opened{On: on, Workspace: workspace}, err
	case work.StepTurn:
		result := e.turn(ctx, a)
		e.pauseAfter(a.Agent, result.Outcome)
		return core.TurnEnded{On: on, Agent: a.Agent, TurnResult: result, Outbox: e.Dialogue.Outbox(a)}, nil
	case work.StepCollect:
		snapshot, err := e.Workspaces.Collect(e.Saving, a.Task)
		return core.Collected{On: on, Snapshot: snapshot}, err
	case work.StepRelease:
		return core.Released{On: on}, e.Workspaces.Release(e.Saving, a.Task)
	case work.StepMerge:
		candidate, err := e.merge(ctx, a)
		return core.Merged{On: on, Candidate: candidate}, err
	case work.StepLand:
		err := e.Target.Deliver(e.Saving, a)
		if hold, held := errors.AsType[*work.Hold](err); held {
			return core.Held{On: on, Hold: *hold}, nil
		}
		return core.Landed{On: on, Commit: a.Task.Candidate.Commit}, err
	}
	given := core.VerdictGiven{On: on, Step: a.Kind, Agent: a.Agent, Judged: a.Task.Judged()}
	var err error
	if given.Verdict, err = e.judge(ctx, a); err == nil && given.Verdict.Turn != nil {
		e.pauseAfter(a.Agent, *given.Verdict.Turn)
	}
	return given, err
}

func (e *Engine) turn(ctx context.Context, a work.Action) (result work.TurnResult) {
	at := slices.IndexFunc(e.Executors, func(x work.Executor) bool { return x.Name() == a.Executor })
	if at < 0 { // another build of ralph began it
		return work.TurnResult{Outcome: work.Outcome{Ending: work.Interrupted}}
	}
	if !a.Resumed { // one that is under way has all that it needs
		var err error
		if a.Prompt, err = e.Dialogue.Prompt(a); err != nil {
			return work.TurnResult{Outcome: work.CannotStart(err)}
		}
	}
	return e.Executors[at].Run(ctx, a)
}

func (e *Engine) pauseAfter(agent string, o work.Outcome) {
	if o.Ending.TurnedAway() {
		e.reports <- report{event: core.PauseAfter(agent, o, time.Now())}
	}
}

// merge builds a task's candidate, and has it judged as far as that is quick.
func (e *Engine) merge(ctx context.Context, a work.Action) (work.Candidate, error) {
	if amended := a.Task.Verdicts.Amended; amended != nil && amended.Failure != nil && !a.Task.Undoing() {
		return work.Candidate{Onto: a.Onto, Failure: amended.Failure}, nil
	}
	c, err := e.Target.Candidate(a)
	if err != nil || c.Failure != nil {
		return c, err
	}
	a.Task.Candidate = &c
	v, err := e.judge(ctx, a)
	if err == nil && v.Decision == work.CouldNotRun { // asking again at once would be no use
		err = errors.New(cmp.Or(v.Failure, &work.Failure{Summary: "a judge could not run"}).Summary)
	}
	c.Failure, c.Findings, c.Secrets = v.Failure, v.Findings, v.Secrets
	return c, err
}

// judge asks a step's judges in order, until one does not let the work through.
// Each sees what those before it have amended, and their findings add up.
func (e *Engine) judge(ctx context.Context, a work.Action) (work.Verdict, error) {
	var started sync.WaitGroup
	defer started.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var asks []func() (work.Verdict, error)
	for _, j := range e.Judges {
		if j.Step() != a.Kind {
			continue
		}
		ask := func() (work.Verdict, error) { return j.Judge(ctx, a) }
		if c, ok := j.(work.Concurrent); ok && c.Concurrent(a) {
			unamended := a
			ask = sync.OnceValues(func() (work.Verdict, error) { return j.Judge(ctx, unamended) })
			started.Go(func() { _, _ = ask() }) // its answer is taken below, if it is still wanted
		}
		asks = append(asks, ask)
	}
	all := work.Verdict{Decision: work.Pass}
	for _, ask := range asks {
		v, err := ask()
		if all = all.Then(v); err != nil || v.Decision == work.SendBack || v.Decision == work.CouldNotRun {
			return all, err
		}
		a.Task.Work = cmp.Or(v.Work, a.Task.Work)
	}
	return all, nil
}
