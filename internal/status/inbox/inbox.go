// Package inbox shows the operator the open requests of delegation, and takes the answers.
package inbox

import (
	"context"
	"slices"
	"time"

	"ralph/internal/delegate"
	"ralph/internal/project"
	"ralph/internal/schedule"
	"ralph/internal/status"
	"ralph/internal/wake"
)

// Inbox is the operator's side of delegation in one folder.
type Inbox struct {
	Top     string
	Project *status.Reader // nil outside a repository, where only a bridge can ask
}

// Of returns that of a project's checkout.
func Of(p *status.Reader) Inbox { return Inbox{p.Repo.Checkout, p} }

// Sweep removes stale files.
func (in Inbox) Sweep(folder delegate.Folder) {
	if in.Project == nil {
		folder.Sweep(func(string) bool { return false })
	} else {
		in.Project.SweepRequests(folder)
	}
}

// Requests is what there is for the operator.
type Requests struct {
	Requests []delegate.Open `json:"requests"`
	// Running says that more requests may come with no word from a person.
	Running bool `json:"running"`
	// Status is that of the latest run, when there is no request and none will come.
	Status *status.Status `json:"status,omitempty"`
}

// Look says how things stand now.
func (in Inbox) Look() (Requests, error) {
	r, err := in.pending()
	if err != nil {
		return r, err
	}
	return in.withStatus(r)
}

// pending is Look without the status.
func (in Inbox) pending() (r Requests, err error) {
	// In this order, a run that dies in between cannot hide its request.
	r.Running, err = in.couldAsk()
	r.Requests = delegate.List(in.Top)
	return r, err
}

func (in Inbox) withStatus(r Requests) (_ Requests, err error) {
	if len(r.Requests) == 0 && !r.Running && in.Project != nil {
		r.Status, err = latestStatus(in.Project)
	}
	return r, err
}

// Wait is Look once a request is open, or nothing runs that could make one, or ctx
// has ended. For as long as grace, it expects a run that has yet to show.
func (in Inbox) Wait(ctx context.Context, grace time.Duration) (Requests, error) {
	began := time.Now()
	for {
		r, err := in.pending()
		if err != nil {
			return r, err
		}
		if r.Running {
			grace = 0
		}
		// The answer is the reading that ends the wait. In another, a run that has come
		// to rest may be on its way out, and so seem to be running again.
		over := !r.Running && time.Since(began) >= grace
		if over || len(r.Requests) > 0 {
			return in.withStatus(r)
		}
		if wake.Sleep(ctx, 50*time.Millisecond) != nil {
			return in.withStatus(r)
		}
	}
}

// couldAsk is false for a run that rests until a person acts.
func (in Inbox) couldAsk() (bool, error) {
	if attended := delegate.Attended(in.Top); attended || in.Project == nil {
		return attended, nil
	}
	scopes, err := ownScopes(in.Project)
	for _, s := range scopes {
		if !in.Project.Owned(s) {
			continue
		}
		state, err := in.Project.Load(s)
		if err != nil {
			return true, err
		}
		rests := state.Live() && !state.Busy() && state.AwaitsPerson() && schedule.Next(state) == nil
		if !rests {
			return true, nil
		}
	}
	return false, err
}

// latestStatus returns nil before the first run.
func latestStatus(p *status.Reader) (*status.Status, error) {
	scopes, err := ownScopes(p)
	if len(scopes) == 0 {
		return nil, err
	}
	v := p.Of(scopes[0])
	now, err := v.Now()
	if err != nil {
		return nil, err
	}
	latest := status.Of(now.State, v.Scope, now.File)
	for i, task := range latest.Tasks {
		if task.Next != "" && v.Kind() == project.FilesKind { // no command can name such a task
			latest.Tasks[i].Next = latest.Resume
		}
	}
	return &latest, nil
}

// Answer answers an open request, and returns it.
func (in Inbox) Answer(id string, answer delegate.Answer) (delegate.Open, error) {
	if in.Project != nil {
		if err := in.Project.RefuseInTurn(); err != nil {
			return delegate.Open{}, err
		}
	}
	return delegate.Respond(in.Top, id, answer)
}

// ownScopes lists this checkout's runs of unattended work, the latest first.
func ownScopes(p *status.Reader) ([]project.Scope, error) {
	all, err := p.Scopes()
	other := func(s project.Scope) bool { return p.KindOf(s) == "" || p.KindOf(s) == project.ChatKind }
	return slices.DeleteFunc(all, other), err
}
