package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/journal"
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
	if _, err := b.Task(id); err != nil {
		return Driven{}, err
	}
	state, seq, err := b.journal.Load(string(b.scope))
	if err := errors.Join(err, b.refuseInTurn()); err != nil {
		return Driven{}, err
	}
	var own *ownRun
	if err := b.sendOr(ctx, intent, func() (err error) {
		own, err = b.runAlone(ctx, stop, intent)
		return err
	}); err != nil {
		return Driven{}, err
	}

	following, leave := context.WithCancel(ctx)
	defer leave()
	if own == nil { // another process has the work, so a Ctrl-C just stops the watching
		go func() {
			select {
			case <-stop:
				leave()
			case <-following.Done():
			}
		}()
	}
	var driven Driven
	driven.Item, err = b.follow(following, state, seq, intent, own != nil, show)
	if own != nil {
		<-own.ended
		driven.Push, err = own.report.Push, errors.Join(own.err, err)
	}
	if err == nil {
		driven.Task, err = b.Task(id)
	}
	return driven, err
}

// ErrLeftUndone means that the run ended before it had carried an intent out.
var ErrLeftUndone = errors.New("the run ended before that was done; all work is kept, so run the same command again")

// follow folds the journal from seq on, and returns the item as it is when the
// intent has been carried out. With toTheEnd it shows the rest of the run too.
func (b *Board) follow(ctx context.Context, state *core.State, seq int64, intent core.Intent, toTheEnd bool, show func(string, LogEntry)) (core.Item, error) {
	id, taken := core.TaskOf(intent), false
	var carriedOut *core.Item
	for {
		over := !b.Running()
		var records []journal.Record
		if err := b.journal.Since(string(b.scope), seq, func(r journal.Record) { records = append(records, r) }); err != nil {
			return core.Item{}, err
		}
		for _, r := range records {
			task := core.TaskOf(r.Event)
			concerns := task == id || task != "" && state.Items[task].Undo
			state.Apply(r.Event)
			seq, taken = r.Seq, taken || task == id && core.Name(r.Event) == core.Name(intent)
			if !taken {
				continue
			}
			if concerns {
				if err := b.play(ctx, b.scope, r, true, func(e LogEntry) { show(task, e) }); err != nil {
					return core.Item{}, err
				}
			}
			if carriedOut == nil && !state.Owed(state.Items[id]) {
				carriedOut = new(state.Items[id].Clone())
			}
			if over = over || !state.Live(); over && !state.Live() || carriedOut != nil && !toTheEnd {
				break
			}
		}
		switch {
		case carriedOut != nil && (over || !toTheEnd):
			return *carriedOut, nil
		case over:
			return core.Item{}, ErrLeftUndone
		}
		if err := sleep(ctx, 20*time.Millisecond); err != nil {
			return core.Item{}, err
		}
	}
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
	r, err := b.passiveRun(intent)
	if err != nil {
		return nil, err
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
	flags := flagsOf(state)
	flags.byHand = intent
	if tip, _ := b.Repo.Tip(state.Run.Branch); tip != "" {
		flags.Config = maps.Collect(maps.All(flags.Config))
		flags.Config["branch"] = state.Run.Branch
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

// Stop asks a running build to finish its turns and exit, and reports whether
// there was one.
func (b *Board) Stop(ctx context.Context) (running bool, err error) {
	if err := b.refuseInTurn(); err != nil {
		return false, err
	}
	running = true
	err = b.sendOr(ctx, core.Stopping{Cause: core.Requested, Reason: "asked to stop"}, func() error {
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
	if err != nil {
		return undo, err
	}
	if file == nil {
		return undo, fmt.Errorf("%s is a round of a loop, not a task; revert its commit with git", id)
	}
	if _, err := b.find(state, id); err != nil {
		return undo, err
	}
	landed, err := b.Repo.LandedTasks(file.seen.tip, b.Path)
	for _, task := range append(state.DoneDependents(id), id) {
		undo.Commits[task] = landed[task]
	}
	return undo, err
}
