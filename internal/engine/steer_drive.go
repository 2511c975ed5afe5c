package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/core"
)

// Driven is what came of an intent.
type Driven struct {
	// Item is the task at the moment when the intent had been carried out.
	Item core.Item
	// Task is how it stands now, which a running build may have moved on.
	Task TaskStatus
	Push error
}

// Drive has an intent carried out, and shows the task's turns and checks until
// it has been. With no build running, this process runs the engine for just
// that task; stop and ctx then act as they do in Execute.
func (b *Board) Drive(ctx context.Context, stop <-chan struct{}, intent core.Intent, show func(task string, e LogEntry)) (Driven, error) {
	id := core.TaskOf(intent)
	if err := b.admit(intent); err != nil {
		return Driven{}, err
	}
	state, seq, err := b.journal.Load(string(b.scope))
	if err != nil {
		return Driven{}, err
	}
	var own *ownRun
	if err := b.sendOr(ctx, intent, func() (err error) {
		own, err = b.runAlone(ctx, stop, intent)
		return err
	}); err != nil {
		return Driven{}, err
	}
	if b.Accepted != nil {
		b.Accepted()
	}

	following, leave := context.WithCancel(ctx)
	defer leave()
	go func() {
		select {
		case <-following.Done():
		case <-stop:
			if own != nil {
				show(id, notice("Letting what is running finish (Ctrl-C again ends it at once)."))
				return
			}
			show(id, notice("The build carries on with it. To watch: ralph logs "+id+" -f"))
			leave()
		}
	}()
	var driven Driven
	f := follower{Board: b, intent: intent, show: show, state: state, seq: seq, toTheEnd: own != nil}
	driven.Item, err = f.follow(following)
	if own != nil {
		<-own.ended
		if stop := own.report.Stop; stop != nil && errors.Is(err, ErrLeftUndone) {
			err = fmt.Errorf("%s\n%w", stop.Reason, err)
		}
		driven.Push, err = own.report.Push, errors.Join(own.err, err)
	}
	if err == nil {
		driven.Task, err = b.Task(id)
	}
	return driven, err
}

// ownRun is a run that a command has started for itself.
type ownRun struct {
	ended  chan struct{}
	report Report
	err    error
}

// runAlone starts a run that does what one intent asks, as the last build would
// have done it, and schedules nothing else.
func (b *Board) runAlone(ctx context.Context, stop <-chan struct{}, intent core.Intent) (*ownRun, error) {
	if err := b.RecoverCheckout(ctx); err != nil {
		return nil, err
	}
	r, err := b.passiveRun(intent)
	if err != nil {
		return nil, withoutFlags(err)
	}
	own, began := &ownRun{ended: make(chan struct{})}, make(chan struct{})
	r.first, r.Began = intent, func() { close(began) }
	if err := r.Start(ctx); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	go func() {
		defer close(own.ended)
		own.report, own.err = r.Execute(ctx, stop, unobserved{})
		own.err = errors.Join(own.err, r.Close())
	}()
	select {
	case <-began:
		return own, nil
	case <-own.ended:
		return own, own.err
	}
}

func (b *Board) passiveRun(intent core.Intent) (*Run, error) {
	state, _, err := b.journal.Load(string(b.scope))
	if err != nil {
		return nil, err
	}
	flags := b.flags(state)
	flags.byHand = intent
	flags.Config = maps.Collect(maps.All(flags.Config))
	if tip, _ := b.Repo.Tip(state.Run.Branch); tip != "" {
		flags.Config["branch"] = state.Run.Branch
	} else if state.Run.Branch != "" { // it has been merged and deleted, most likely
		flags.Config["branch"] = b.CheckedOut()
	}
	if b.isErrand() {
		return nil, fmt.Errorf("%s is no task of a plan; to carry on with it, run: %s", core.TaskOf(intent), flags.Command)
	}
	if b.job != nil {
		return b.jobRun(flags)
	}
	if !b.hasPlan() {
		return b.Loop(b.path(b.Path), flags)
	}
	return b.Build(b.path(b.Path), flags)
}

// takeFirst gives a passive run the intent that it was started for.
func (r *Run) takeFirst() error {
	if r.first == nil {
		return nil
	}
	r.look(false)
	if err := r.state.Refusal(r.first); err != nil {
		r.unsaved = nil // so the last run is still the last
		return err
	}
	r.record(r.first)
	return nil
}

// refusal returns why the run will not take an intent. A passive run was only
// made sure to have checks for the task that it was started for.
func (r *Run) refusal(intent core.Intent) error {
	if err := r.state.Refusal(intent); err != nil || !r.rules.Passive {
		return err
	}
	switch intent.(type) {
	case core.Send, core.Verify, core.Approve:
		r.flags.byHand = intent
		return withoutFlags(r.refuseUnchecked())
	}
	return nil
}

// withoutFlags rewords advice that names flags which only build has.
func withoutFlags(err error) error {
	if errors.Is(err, errNoChecks) {
		return errors.New("no checks are set and none were detected, so ralph could not tell good work from bad.\n" +
			"Name them in " + config.File + ", as in verify = [\"make test\"], or land work unchecked with verify = []")
	}
	return err
}

// unobserved is for a run that is followed through the journal.
type unobserved struct{}

func (unobserved) Event(*core.State, core.Event) {}
func (unobserved) Agent(string, agent.Event)     {}
func (unobserved) Notice(string)                 {}
func (unobserved) Waiting(*core.State)           {}

// Mode returns the plan's mode.
func (b *Board) Mode() (core.Mode, error) {
	state, _, err := b.journal.Load(string(b.scope))
	if err != nil {
		return "", err
	}
	return state.Mode, nil
}

// AskedToStop is the reason for a stop that came by Stop, and not by a signal.
const AskedToStop = "asked to stop"

// Stop asks a running build to finish its turns and exit, and reports whether
// there was one.
func (b *Board) Stop(ctx context.Context) (running bool, err error) {
	if err := b.refuseInTurn(); err != nil {
		return false, err
	}
	running = true
	err = b.sendOr(ctx, core.Stopping{Cause: core.Requested, Reason: AskedToStop}, func() error {
		running = false
		return nil
	})
	return running, err
}

// Undoing returns the intent to undo a task, with the commits that git knows
// for tasks that landed before this journal began.
func (b *Board) Undoing(id string, cascade bool) (core.Undo, error) {
	undo := core.Undo{On: core.On{Task: id}, Cascade: cascade, Commits: map[string]string{}}
	state, file, err := b.load()
	if err != nil || b.job != nil {
		return undo, err
	}
	if file == nil {
		return undo, fmt.Errorf("%s is a round of a loop, not a task; revert its commit with git", id)
	}
	if _, err := b.find(state, id); err != nil {
		return undo, err
	}
	landed, err := b.Repo.LandedTasks(file.seen.tip, file.trailer())
	for _, task := range append(state.DoneDependents(id), id) {
		it := state.Items[task]
		if undo.Commits[task] = landed[task]; it.Mark == core.Done && it.Commit == "" && landed[task] != "" && !file.landedAs(it, landed[task]) {
			return undo, fmt.Errorf("%s said something else when it landed as %.7s, so that may be another task's commit.\n"+
				"If it is this one's, take it back with: git revert %.7[2]s\nTo run the task again, untick it in %s", task, landed[task], b.Path)
		}
	}
	return undo, err
}
