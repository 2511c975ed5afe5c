package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ralph/internal/app"
	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/recovery"
	"ralph/internal/status"
	"ralph/internal/wake"
	"ralph/internal/work"
)

// Driven is what came of an intent.
type Driven struct {
	// Record is the task at the moment when the intent had been carried out.
	Record work.Task
	// Task is how it stands now, which a running build may have moved on.
	Task status.TaskStatus
	Push error
}

// Drive has an intent carried out, and shows the task's turns and checks until
// it has been. With no build running, this process runs the engine for just
// that task; stop and ctx then act as they do in Execute.
func (c Control) Drive(ctx context.Context, stop <-chan struct{}, intent core.Intent, show Show) (Driven, error) {
	id := core.TaskOf(intent)
	if approval, ok := intent.(core.Approve); ok {
		seen, err := c.bind(id, approval.Seen, true)
		if err != nil {
			return Driven{}, err
		}
		intent = core.Approve{On: approval.On, Seen: seen}
	}
	if err := c.admit(intent); err != nil {
		return Driven{}, err
	}
	state, seq, err := c.Journal.Load(string(c.Scope))
	if err != nil {
		return Driven{}, err
	}
	var own *ownRun
	if err := c.sendOr(ctx, intent, func() (err error) {
		own, err = c.runAlone(ctx, stop, intent)
		return err
	}); err != nil {
		return Driven{}, err
	}
	if c.Accepted != nil {
		c.Accepted()
	}

	following, leave := context.WithCancel(ctx)
	defer leave()
	go func() {
		select {
		case <-following.Done():
		case <-stop:
			if own != nil {
				show(id, status.Notice("Letting what is running finish (Ctrl-C again ends it at once)."))
				return
			}
			show(id, status.Notice("The build carries on with it. To watch: ralph logs "+id+" -f"))
			leave()
		}
	}()
	var driven Driven
	f := follower{View: c.View, intent: intent, show: show, state: state, seq: seq, toTheEnd: own != nil}
	driven.Record, err = f.follow(following)
	if own != nil {
		<-own.ended
		if stop := own.report.Stop; stop != nil && errors.Is(err, ErrLeftUndone) {
			err = fmt.Errorf("%s\n%w", stop.Reason, err)
		}
		driven.Push, err = own.report.Push, errors.Join(own.err, err)
	}
	if err == nil {
		driven.Task, err = c.Task(id)
	}
	return driven, err
}

// ownRun is a run that a command has started for itself.
type ownRun struct {
	ended  chan struct{}
	report app.Report
	err    error
}

// runAlone starts a run that does what one intent asks, as the last build would
// have done it, and schedules nothing else.
func (c Control) runAlone(ctx context.Context, stop <-chan struct{}, intent core.Intent) (*ownRun, error) {
	if err := recovery.Checkout(ctx, c.Project); err != nil {
		return nil, err
	}
	r, err := app.ByHand(c.View, intent)
	if err != nil {
		return nil, err
	}
	own, began := &ownRun{ended: make(chan struct{})}, make(chan struct{})
	r.Began = func() { close(began) }
	if err := r.Start(ctx); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	go func() {
		defer close(own.ended)
		own.report, own.err = r.Execute(ctx, stop, app.Unobserved)
		own.err = errors.Join(own.err, r.Close())
	}()
	select {
	case <-began:
		return own, nil
	case <-own.ended:
		return own, own.err
	}
}

// Undoing returns the intent to undo a task, with the commits that git knows
// for tasks that landed before this journal began.
func (c Control) Undoing(id string, cascade bool) (core.Undo, error) {
	undo := core.Undo{On: core.On{Task: id}, Cascade: cascade, Commits: map[string]string{}}
	state, err := c.Now()
	if err != nil || c.IsJob() {
		return undo, err
	}
	file := state.File
	if c.OfForge() {
		return undo, fmt.Errorf("%s is for an issue; close its pull request, or revert its commit with git", id)
	} else if file == nil {
		return undo, fmt.Errorf("%s is a round of a loop, not a task; revert its commit with git", id)
	}
	if _, err := state.Find(id); err != nil {
		return undo, err
	}
	landed, err := file.Landed()
	for _, task := range append(state.DoneDependents(id), id) {
		t := state.Tasks[task]
		undo.Commits[task] = landed[task]
		if t.Mark == work.Done && t.Commit() == "" && landed[task] != "" && !file.LandedAs(t, landed[task]) {
			return undo, fmt.Errorf("%s said something else when it landed as %.7s, so that may be another task's commit.\n"+
				"If it is this one's, take it back with: git revert %.7[2]s\nTo run the task again, untick it in %s",
				task, landed[task], c.Path)
		}
	}
	return undo, err
}

// Show is given each entry of a task's logs.
type Show func(task string, e status.LogEntry)

func showNothing(string, status.LogEntry) {}

// ErrLeftUndone means that the run ended before it had carried an intent out.
var ErrLeftUndone = errors.New("the run ended before that was done; all work is kept, so run the same command again")

// follower shows what comes of an intent by folding the journal, so it does not
// matter which process has the run.
type follower struct {
	*status.View
	intent core.Intent
	show   Show
	state  *core.State
	seq    int64
	// toTheEnd is for a run of this process: the follower shows the judging of a
	// turn's work too, and stays until the run is over.
	toTheEnd bool

	taken      bool       // the run has recorded the intent
	carriedOut *work.Task // the task when it had been
	said       []string
}

// follow returns the task as it is when the intent has been carried out.
func (f *follower) follow(ctx context.Context) (work.Task, error) {
	for {
		over := !f.Running()
		var records []journal.Record
		err := f.Journal.Since(string(f.Scope), f.seq, func(r journal.Record) { records = append(records, r) })
		if err != nil {
			return work.Task{}, err
		}
		for _, r := range records {
			if err := f.take(ctx, r); err != nil {
				return work.Task{}, err
			}
			if f.taken && !f.state.Live() || f.carriedOut != nil && !f.toTheEnd {
				over = true
				break
			}
		}
		switch {
		case over && f.carriedOut != nil:
			return *f.carriedOut, nil
		case over:
			return work.Task{}, ErrLeftUndone
		case f.taken && len(records) == 0:
			f.explainSilence()
		}
		if err := wake.Sleep(ctx, 20*time.Millisecond); err != nil {
			return work.Task{}, err
		}
	}
}

func (f *follower) take(ctx context.Context, r journal.Record) error {
	id, task := core.TaskOf(f.intent), core.TaskOf(r.Event)
	concerns := task == id || task != "" && f.state.Tasks[task].Undoing()
	f.state.Apply(r.Event)
	f.seq, f.taken = r.Seq, f.taken || task == id && core.Name(r.Event) == core.Name(f.intent)
	if !f.taken {
		return nil
	}
	t := f.state.Tasks[id]
	if f.carriedOut == nil && !f.state.Owed(t) && (!f.toTheEnd || f.state.Standing(t).Status != core.Verifying) {
		f.carriedOut = new(t.Clone())
	}
	if !concerns {
		return nil
	}
	if judged, ok := r.Event.(core.VerdictCounted); ok && judged.Failure == nil {
		f.show(task, status.Notice(task+" passes its checks."))
	}
	player := status.Player{View: f.View, Follow: true, Show: func(e status.LogEntry) {
		// The command itself says what was asked, and how the task then stands.
		if e.Moment == nil || e.Failure != nil || e.Commit != "" || e.Moment.Kind == status.Aside {
			f.show(task, e)
		}
	}}
	return player.Play(ctx, r)
}

// explainSilence says, once, why there is nothing to show.
func (f *follower) explainSilence() {
	t := f.state.Tasks[core.TaskOf(f.intent)]
	others := slices.DeleteFunc(slices.Clone(f.state.Order), func(id string) bool {
		step := f.state.Tasks[id].Doing()
		return id == t.ID || step != work.StepTurn && step != work.StepTest && step != work.StepRead
	})
	if len(others) == 0 || t.Step != nil || t.Undoing() {
		return
	}
	words := "Waiting for " + strings.Join(others, ", ") + " to make room."
	if f.carriedOut != nil {
		words = "Staying for " + strings.Join(others, ", ") + ", which another command handed to this one."
	}
	if !slices.Contains(f.said, words) {
		f.said = append(f.said, words)
		f.show(t.ID, status.Notice(words))
	}
}
