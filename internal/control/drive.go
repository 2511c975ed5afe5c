package control

import (
	"context"
	"errors"
	"fmt"

	"ralph/internal/app"
	"ralph/internal/core"
	"ralph/internal/recovery"
	"ralph/internal/status"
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
		driven.Push = own.report.Push
		err = errors.Join(own.err, err)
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
	own := &ownRun{ended: make(chan struct{})}
	began := make(chan struct{})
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
