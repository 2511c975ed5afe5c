package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"ralph/internal/app"
	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/status"
	"ralph/internal/work"
)

// order is the body of any POST.
type order struct {
	Text    string    `json:"text"`
	Mode    core.Mode `json:"mode"`
	Commits []string  `json:"commits"`

	// What was on show.
	Plan     string   `json:"plan"`
	Work     shownID  `json:"work"`
	Question shownID  `json:"question_id"`
	Releases []string `json:"releases"`
	Command  string   `json:"command"`
}

// confirmCommand refuses to start anything but what was on show, since another build's flags may push or spend.
func (o order) confirmCommand(command string) error {
	if o.Command == "" || o.Command == command {
		return nil
	}
	return fmt.Errorf("the command %w", core.ErrStale)
}

// shownID tells a null, which says that the task had none, from a field that is left out.
type shownID string

// UnmarshalJSON reads a string or a null.
func (id *shownID) UnmarshalJSON(data []byte) error {
	var given string
	err := json.Unmarshal(data, &given)
	*id = shownID(cmp.Or(given, work.None))
	return err
}

// receipt says that an order was accepted.
type receipt struct {
	ID      string         `json:"id,omitempty"` // of the task or job
	Message string         `json:"message"`
	Effect  control.Effect `json:"effect,omitempty"` // of tell
}

// action reads an order, and sees it through even if the client leaves.
func action(do func(context.Context, *http.Request, order) (receipt, error)) route {
	return func(r *http.Request) (any, error) {
		o, err := readOrder(r.Body)
		if err != nil {
			return nil, err
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), 2*time.Minute)
		defer cancel()
		return do(ctx, r, o)
	}
}

// readOrder takes one object, or an empty body.
func readOrder(body io.Reader) (o order, err error) {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields() // a misspelt field would lose a person's words
	if err = decoder.Decode(&o); err == nil {
		err = decoder.Decode(&struct{}{})
	}
	_, tooBig := errors.AsType[*http.MaxBytesError](err)
	switch {
	case errors.Is(err, io.EOF):
		return o, nil
	case tooBig:
		const words = "the request is over %d KB; put long text in a file, and tell the agent where that is"
		return o, refusal{http.StatusRequestEntityTooLarge, fmt.Errorf(words, maxBody>>10)}
	case err == nil:
		err = errors.New("there is more than one value")
	}
	err = fmt.Errorf("the body must be a JSON object with the fields of its route: %w", err)
	return o, refusal{http.StatusBadRequest, err}
}

func (o order) needsText() error {
	if strings.TrimSpace(o.Text) == "" {
		return refusal{http.StatusBadRequest, errors.New(`the "text" is empty; say what the agent should do`)}
	}
	return nil
}

func (a api) onPlan(verb status.Verb) route {
	return action(func(ctx context.Context, _ *http.Request, o order) (receipt, error) {
		view, err := a.source.View()
		if err == nil && verb == status.Start {
			err = o.confirmCommand(view.Resume())
		}
		if err != nil {
			return receipt{}, err
		}
		asked := control.Action{Verb: verb, Mode: o.Mode, Plan: o.Plan, Releases: o.Releases}
		words, err := control.Of(view).Act(ctx, asked)
		if err != nil && verb == status.SetMode && o.Mode != core.Auto && o.Mode != core.Interactive {
			err = refusal{http.StatusBadRequest, err}
		}
		return receipt{Message: words}, err
	})
}

// tell is the action that every task takes.
const tell status.Verb = "tell"

func (a api) onTask(ctx context.Context, r *http.Request, o order) (receipt, error) {
	verb := status.Verb(r.PathValue("action"))
	if !slices.Contains([]status.Verb{status.Approve, status.Reject, status.SendTurn, status.Retry, tell}, verb) {
		return receipt{}, notFound(fmt.Errorf("a task has no action %q; use tell, approve, reject, turn or retry", verb))
	}
	t, err := a.task(r)
	view, id := t.view, t.id
	if view != nil { // another plan may well lack the task
		err = cmp.Or(control.Of(view).ConfirmPlan(o.Plan), err)
	}
	if err == nil && (verb == status.SendTurn || verb == tell) {
		err = o.needsText()
	}
	if err != nil {
		return receipt{}, err
	}
	asked := control.Action{
		Verb: verb, Task: id, Text: o.Text, Seen: core.Seen{Work: string(o.Work), Question: string(o.Question)},
	}
	if verb == tell {
		told, err := control.Say(ctx, view, asked)
		return receipt{told.ID, told.Message, told.Effect}, err
	}
	words, err := control.Of(view).Act(ctx, asked)
	return receipt{ID: id, Message: words}, err
}

func (a api) startJob(_ context.Context, _ *http.Request, o order) (receipt, error) {
	if err := o.needsText(); err != nil {
		return receipt{}, err
	}
	id, err := app.StartJob(a.project.Project, o.Text, nil)
	return receipt{ID: id, Message: id + " has started."}, err
}

func (a api) cancelJob(ctx context.Context, r *http.Request, _ order) (receipt, error) {
	job, err := a.project.JobStatus(r.PathValue("id"))
	if err != nil {
		return receipt{}, notFound(err)
	}
	words := job.ID + " is cancelled. Any work is kept."
	return receipt{ID: job.ID, Message: words}, control.CancelJob(ctx, a.project, job.ID)
}
