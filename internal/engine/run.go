package engine

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/delegate"
	"ralph/internal/fleet"
	"ralph/internal/git"
	"ralph/internal/journal"
	"ralph/internal/toolchain"
)

// Observer is told what happens in a run. Its methods must be safe to call at
// the same time, and must not keep the state.
type Observer interface {
	Event(*core.State, core.Event)
	Agent(task string, e agent.Event)
	Notice(string)
	// Waiting is called when the run comes to rest, until a person acts.
	Waiting(*core.State)
}

// Run is one process's work on one plan or job, pinned to the configuration,
// checks and target that it started with.
type Run struct {
	Terms
	// Wait keeps the run alive while only a person can move it on.
	Wait bool
	// Began, if set, is called once the journal shows the run.
	Began func()
	// Stdio is where operator-stdio is asked, if the face can spare its streams.
	Stdio *delegate.Stdio

	*Project
	cfg      config.Config
	scope    scope
	source   source
	target   target
	rules    core.Rules
	flags    Flags
	checks   []check
	hooks    git.Hooks
	python   toolchain.Python
	checkEnv func() []string
	// saving ends some time after the run is aborted. It bounds the steps that are not cancelled.
	saving   context.Context
	standIns []string    // the checks of a task that has none at all
	trying   bool        // it is doctor's trial
	first    core.Intent // what a passive run is for
	planFile *planFile   // nil for a run with no plan

	observer Observer
	owner    *journal.Owner
	state    *core.State
	items    map[string]item
	loop
	baselines baselines
	commands  checkRecord
	warming   *warming // nil until it is considered
	link      fleetLink
	pusher    *pusher
	shelf     *shelf
	shelved   shelved // as the run found it
	courier   *courier
	notifier  *notifier
	suggested suggestions
}

// Terms are what a run tells the user before it starts.
type Terms struct {
	Plan        string   `json:"plan"` // or whatever else the run is of
	Branch      string   `json:"branch"`
	Agent       string   `json:"agent"`
	AgentChosen bool     `json:"-"` // by ralph, since none was set
	Model       string   `json:"model,omitempty"`
	Reviewer    string   `json:"review,omitempty"`
	Permissions string   `json:"permissions"`
	Sandbox     bool     `json:"sandbox,omitempty"`
	Checks      []string `json:"checks"`
	DetectedIn  []string `json:"detected_in,omitempty"`
	StandIn     string   `json:"-"` // the task whose checks stand in until the project has some
	Setup       []string `json:"setup,omitempty"`
	SetupFrom   []string `json:"-"`
	Imports     []string `json:"-"` // the folders that PYTHONPATH names in each workspace
	Final       []string `json:"verify_final,omitempty"`
	Parallel    int      `json:"max_parallel_turns"`
	Attempts    int      `json:"max_attempts"`
	Budget      []string `json:"budget,omitempty"`
	Fallback    []string `json:"fallback,omitempty"`
	Remote      string   `json:"push_to,omitempty"`
	PushesWork  bool     `json:"push_work,omitempty"`
	Warnings    []string `json:"warnings,omitempty"`

	Fleet   string        `json:"fleet,omitempty"`
	Workers []fleet.Offer `json:"workers,omitempty"`
}

// Report is how a run ended.
type Report struct {
	ID        string
	Result    core.Result
	Stop      *core.Stopping
	Turns     int
	Usage     core.Usage
	Took      time.Duration
	Landed    []string // in this run, in order
	Push      error    // or the failure to open a pull request
	Status    Status
	Last      map[string]core.Turn // each item's last turn
	Flaky     []string             // checks that both failed and passed on one tree
	Changed   []string             // the files that were applied to the checkout
	Suggested []string             // tasks from the outbox, where there is no plan to add them to

	PullRequest string // its address
}

// savingLimit is how long a snapshot or a landing may go on once the run is to end at once.
const savingLimit = 10 * time.Second

// Execute does the work. Closing stop lets running turns finish; ending ctx
// ends them at once. Either way all work is saved before Execute returns.
func (r *Run) Execute(ctx context.Context, stop <-chan struct{}, observer Observer) (Report, error) {
	began := time.Now()
	r.observer = observer
	r.loop = newLoop()
	defer r.watcher.Close()
	var stopSaving context.CancelFunc
	r.saving, stopSaving = lingering(ctx, savingLimit)
	defer stopSaving()
	defer stayAwake()()
	if err := r.joinFleet(ctx); err != nil {
		return Report{}, err
	}
	if err := r.begin(ctx); err != nil {
		return Report{}, err
	}
	finishPushing := r.startPushing(ctx)
	r.notifier = r.newNotifier()
	err := r.turnUntilDone(ctx, stop)
	r.stopWarming()
	if err := r.pool.ReleaseRefs(); err != nil {
		observer.Notice("old refs could not be removed: " + err.Error())
	}
	r.warnOfStrayInstall()
	report := Report{Push: finishPushing(), Landed: r.landed, Flaky: r.commands.flaky}
	if err == nil {
		r.closeStrayPanes(r.scope, r.state)
		r.record(core.RunEnded{})
		err = errors.Join(r.flush(), r.owner.Snapshot(r.state))
	}
	if err == nil {
		r.sweepFleet(ctx)
	}
	if err == nil && !r.rules.Passive && ctx.Err() == nil {
		if err := r.expire(r.scope); err != nil {
			observer.Notice("old logs and refs could not be removed: " + err.Error())
		}
	}
	run := r.state.Run
	report.ID, report.Stop, report.Turns, report.Usage = run.ID, run.Stop, run.Turns, run.Usage
	report.Result, report.Took = r.state.Result(), time.Since(began)
	report.Status, report.Suggested, report.Last = statusOf(r.state, r.scope, r.planFile), r.suggested.all(), map[string]core.Turn{}
	for _, id := range r.state.Order {
		if turn := r.state.Items[id].Turn; turn != nil {
			report.Last[id] = *turn
		}
	}
	if files, ok := r.target.(*checkoutTarget); ok {
		report.Changed = files.changed
	}
	if r.flags.PullRequest != nil && err == nil && report.Push == nil {
		report.PullRequest, report.Push = r.offerPullRequest(ctx, report.Status)
	}
	r.notifier.finish(ctx, report, err)
	return report, err
}

// Close gives up the run's ownership of its plan or job.
func (r *Run) Close() error {
	r.link.close()
	if r.owner == nil {
		return nil
	}
	defer func() { r.owner = nil }()
	return r.owner.Close()
}

func (r *Run) begin(ctx context.Context) error {
	flags, err := json.Marshal(r.flags)
	if err := errors.Join(err, r.makeLogDir()); err != nil {
		return err
	}
	id := fmt.Sprintf("%s-%.4s", time.Now().Format("20060102-150405"), rand.Text())
	r.rules.Agent, r.rules.Unchecked = r.Agent, r.checksNothing()
	r.record(core.RunStarted{ID: id, Branch: r.Branch, Repository: r.Repo.Common, Rules: r.rules, Flags: flags, At: time.Now().Round(0)})
	if r.planFile == nil && r.first == nil { // with no plan there is no `task retry`: running the command again means that
		for _, id := range r.state.Order {
			if retry := (core.Retry{On: core.On{Task: id}}); r.state.Refusal(retry) == nil {
				r.record(retry)
			}
		}
	}
	if r.planFile != nil && len(r.state.Queue) == 0 { // or else the landing is picked up
		if err := r.planFile.settleEarlier(); err != nil {
			return err
		}
	}
	r.sweep(r.requestFolder())
	r.vacateWorktrees(ctx, r.scope)
	if err := r.receiveWork(ctx); err != nil {
		return err
	}
	for _, problem := range r.rescueStrays(r.saving, r.scope, r.state) {
		r.observer.Notice(problem.Error())
	}
	if err := r.takeFirst(); err != nil {
		return err
	}
	if err := r.flush(); err != nil || r.Began == nil {
		return err
	}
	r.Began()
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
