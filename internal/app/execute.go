package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/engine"
	"ralph/internal/notify"
	"ralph/internal/project"
	"ralph/internal/recovery"
	"ralph/internal/status"
	"ralph/internal/target/files"
	"ralph/internal/wake"
	"ralph/internal/work"
)

// Observer is told what happens in a run, and what its agents do. Its methods must be safe to call at the same time.
type Observer interface {
	engine.Observer
	Agent(task string, e agent.Event)
}

// Unobserved is for a run that is followed through the journal.
var Unobserved Observer = unobserved{}

type unobserved struct{}

func (unobserved) Event(*core.State, core.Event) {}
func (unobserved) Agent(string, agent.Event)     {}
func (unobserved) Notice(string)                 {}
func (unobserved) Waiting(*core.State)           {}

// Report is how a run ended.
type Report struct {
	core.Run
	Result    core.Result
	Took      time.Duration
	Status    status.Status
	Landed    []string             // in this run, in order
	Last      map[string]work.Turn // each task's last turn
	Flaky     []string             // checks that both failed and passed on one tree
	Changed   []string             // the files that were applied to the checkout
	Suggested []string             // tasks from the outbox, where there is no plan to add them to
	Push      error                // or the failure to open or follow a pull request
}

// savingLimit is how long a snapshot or a landing may go on once the run is to end at once.
const savingLimit = 10 * time.Second

// Execute does the work. Closing stop lets running turns finish; ending ctx
// ends them at once. Either way all work is saved before Execute returns.
func (r *Run) Execute(ctx context.Context, stop <-chan struct{}, observer Observer) (Report, error) {
	began, env, state := time.Now(), r.env, r.owned.State
	saving, stopSaving := wake.Linger(ctx, savingLimit)
	defer stopSaving()
	defer stayAwake()()
	env.Saving = saving
	env.Notice, env.Show = observer.Notice, observer.Agent
	h := &host{Observer: observer, run: r}
	r.parts.Host, r.parts.Observer = h, h
	e := engine.New(r.parts, r.owned.Owner, state)
	defer e.Close()
	e.Wait, e.Saving = r.Wait, saving
	e.Deadline, e.TimeUp = env.Flags.Budget.Deadline(began)
	if err := h.begin(ctx, e); err != nil {
		return Report{}, err
	}
	r.publisher.start(ctx)
	if len(env.Config.Notify) > 0 && !env.Passive() { // a command by hand has its person looking on
		h.notifier = notify.New(env, r.workspaces.Sandbox(), state)
	}
	r.forge.start(ctx, h, e)

	err := e.Run(ctx, stop)

	r.workspaces.Finish()
	pushErr := r.publisher.finish(state, r.plan, r.forge.finish(ctx, state))
	if err == nil {
		err = h.end(ctx, e)
	}
	report := h.report(state)
	report.Took, report.Push = time.Since(began), pushErr
	r.forge.link(&report.Status)
	if h.notifier != nil {
		h.notifier.Finish(ctx, report.Status.PullRequest, cmp.Or(err, report.Push))
	}
	return report, err
}

// begin records the run, and takes up what earlier runs and other clones have left.
func (h *host) begin(ctx context.Context, e *engine.Engine) error {
	r, env, state := h.run, h.run.env, h.run.owned.State
	flags, err := json.Marshal(env.Flags)
	if err := errors.Join(err, env.MakeLogDir(), r.fleet.Join(state.Run.ID == "")); err != nil {
		return err
	}
	r.fleet.Sweep(ctx, state.History())
	rules := r.rules()
	r.workspaces.Size = rules.MaxParallelTurns
	if !rules.Unchecked { // a task that is being checked may want its own back
		r.workspaces.Size += rules.MaxParallelChecks
	}
	e.Record(core.RunStarted{
		ID: project.NewID(), Branch: r.Branch, Repository: env.Repo.Common, Rules: rules, Flags: flags,
		At: time.Now().Round(0), Spent: env.Flags.Budget.Spent,
	})
	if err := e.RecallWindows(env.Journal, h.mayCall); err != nil {
		return err
	}
	for _, id := range state.Order { // with no plan, running the command again means `task retry`
		retry := core.Retry{On: core.On{Task: id}}
		if r.plan == nil && !env.Flags.PullRequest && !env.Passive() && state.Refusal(retry) == nil {
			e.Record(retry)
		}
	}
	if r.plan != nil && len(state.Queue) == 0 { // or else the landing is picked up
		if err := r.plan.SettleEarlier(); err != nil {
			return err
		}
	}
	env.SweepRequests(project.RequestFolder(env.Repo.Checkout, env.Config))
	r.owned.VacateWorktrees(ctx)
	if err := r.publisher.receive(ctx, e, state, r.plan); err != nil {
		return err
	}
	for _, problem := range r.owned.SaveStrays(env.Saving) {
		env.Notice(problem.Error())
	}
	if intent := env.Flags.ByHand; intent != nil {
		e.Look()
		if err := state.Refusal(intent); err != nil {
			return err // nothing is stored, so the last run is still the last
		}
		e.Record(intent)
	}
	if err := e.Flush(); err != nil || r.Began == nil {
		return err
	}
	r.Began()
	return nil
}

func (h *host) end(ctx context.Context, e *engine.Engine) error {
	r, env, state := h.run, h.run.env, h.run.owned.State
	env.Panes(env.Scope).CloseStray(state)
	e.Record(core.RunEnded{})
	// In this order, a build that is started once this one shows as over is never refused.
	if err := errors.Join(r.owned.EndBuild(), e.Flush()); err != nil {
		return err
	}
	r.fleet.Sweep(ctx, state.History())
	if env.Passive() || ctx.Err() != nil {
		return nil
	}
	if err := recovery.Expire(env.Project, env.Scope); err != nil {
		env.Notice("old logs and refs could not be removed: " + err.Error())
	}
	return nil
}

func (h *host) report(state *core.State) Report {
	r := h.run
	report := Report{
		Run: state.Run, Result: state.Result(), Status: status.Of(state, r.env.Scope, r.plan),
		Landed: h.landed, Last: map[string]work.Turn{}, Flaky: r.checks.Flaky(), Suggested: r.dialogue.Suggested(),
	}
	for _, id := range state.Order {
		if turn := state.Tasks[id].Turn; turn != nil {
			report.Last[id] = *turn
		}
	}
	if target, ok := r.parts.Target.(*files.Target); ok {
		report.Changed = target.Changed
	}
	return report
}
