package engine

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/delegate"
)

// RequestFolder is where requests go with these settings.
func RequestFolder(top string, cfg config.Config) delegate.Folder {
	return delegate.Folder{Top: top, Project: cmp.Or(cfg.Delegation.Project, filepath.Base(top))}
}

func (r *Run) requestFolder() delegate.Folder { return RequestFolder(r.Repo.Checkout, r.cfg) }

// Attend has operators wait for this process, and not only for its run, until
// the result is closed.
func (r *Run) Attend() (io.Closer, error) { return r.requestFolder().Attend() }

// sweep removes the files that no process waits on and no run will pick up.
func (p *Project) sweep(folder delegate.Folder) {
	inFlight := sync.OnceValues(p.requestsInFlight)
	folder.Sweep(func(id string) bool {
		ids, err := inFlight()
		return err != nil || slices.Contains(ids, id)
	})
}

func (p *Project) requestsInFlight() (ids []string, err error) {
	scopes, err := p.journal.Scopes()
	for _, s := range scopes {
		state, _, err := p.journal.Load(s)
		if err != nil {
			return nil, err
		}
		for _, it := range state.Items {
			if it.Step == core.StepTurn && it.Turn.Delegated {
				ids = append(ids, requestID(scope(s), it.Turn.ID))
			}
		}
	}
	return ids, err
}

// Inbox is the operator's side of delegation in one folder.
type Inbox struct {
	Top     string
	Project *Project // nil outside a repository, where only a bridge can ask
}

// Inbox returns that of the project's checkout.
func (p *Project) Inbox() Inbox { return Inbox{p.Repo.Checkout, p} }

// Sweep removes stale files.
func (in Inbox) Sweep(folder delegate.Folder) {
	if in.Project == nil {
		folder.Sweep(func(string) bool { return false })
	} else {
		in.Project.sweep(folder)
	}
}

// Mail is what there is for the operator.
type Mail struct {
	Requests []delegate.Open `json:"requests"`
	// Running says that more requests may come with no word from a person.
	Running bool `json:"running"`
	// Status is that of the latest run, when there is no request and none will come.
	Status *Status `json:"status,omitempty"`
}

// Look says how things stand now.
func (in Inbox) Look() (mail Mail, err error) {
	// In this order, a run that dies in between cannot hide its request.
	mail.Running, err = in.couldAsk()
	mail.Requests = delegate.List(in.Top)
	if err == nil && len(mail.Requests) == 0 && !mail.Running && in.Project != nil {
		mail.Status, err = in.Project.latestStatus()
	}
	return mail, err
}

// Wait is Look once a request is open, or nothing runs that could make one, or ctx
// has ended. For as long as grace, it expects a run that has yet to show.
func (in Inbox) Wait(ctx context.Context, grace time.Duration) (Mail, error) {
	for began := time.Now(); ; {
		running, err := in.couldAsk()
		if running {
			grace = 0
		}
		over := !running && time.Since(began) >= grace
		if err != nil || over || len(delegate.List(in.Top)) > 0 || sleep(ctx, 50*time.Millisecond) != nil {
			return in.Look()
		}
	}
}

// couldAsk is false for a run that rests until a person acts.
func (in Inbox) couldAsk() (bool, error) {
	if attended := delegate.Attended(in.Top); attended || in.Project == nil {
		return attended, nil
	}
	j := in.Project.journal
	scopes, err := in.Project.ownScopes()
	for _, s := range scopes {
		if !j.Owned(string(s)) {
			continue
		}
		state, _, err := j.Load(string(s))
		if err != nil || !state.Live() || state.Busy() || !state.AwaitsPerson() || state.Next() != nil {
			return true, err
		}
	}
	return false, err
}

// ownScopes lists this checkout's runs of unattended work, the latest first.
func (p *Project) ownScopes() (own []scope, err error) {
	all, err := p.journal.Scopes()
	for _, name := range all {
		s := scope(name)
		if slices.ContainsFunc([]string{planKind, loopKind, jobKind, errandKind}, func(kind string) bool { return s.untagged() == p.scopeOf(kind, s.name()) }) {
			own = append(own, s)
		}
	}
	return own, err
}

// latestStatus returns nil before the first run.
func (p *Project) latestStatus() (*Status, error) {
	scopes, err := p.ownScopes()
	if len(scopes) == 0 {
		return nil, err
	}
	b := &Board{Project: p, Path: scopes[0].name(), scope: scopes[0]}
	state, file, err := b.load()
	if err != nil {
		return nil, err
	}
	status := statusOf(state, b.scope, file)
	for i, task := range status.Tasks {
		if task.Next != "" && b.scope == p.scopeOf(errandKind, b.Path) { // no command can name an errand
			status.Tasks[i].Next = status.Resume
		}
	}
	return &status, nil
}

// Answer answers an open request, and returns it.
func (in Inbox) Answer(id string, answer delegate.Answer) (delegate.Open, error) {
	if in.Project != nil {
		if err := in.Project.refuseInTurn(); err != nil {
			return delegate.Open{}, err
		}
	}
	return delegate.Respond(in.Top, id, answer)
}
