package web

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"

	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/status"
	"ralph/internal/text"
)

// goalName stands for the task that writes the last goal's plan. No id has a colon.
const goalName = "goal:plan"

var errNoGoal = errors.New("no goal waits to be built")

// goalOverview is status.Goal with a task as the page takes it.
type goalOverview struct {
	*status.Goal
	Task named `json:"task"`
}

func (a api) openGoal() (*goalOverview, error) {
	if a.source.Named {
		return nil, nil
	}
	goal, err := a.project.OpenGoal()
	if goal == nil {
		return nil, err
	}
	task := status.TaskOverview{TaskStatus: goal.Task, Waits: goal.Waiting() != nil, Actions: []status.Verb{}}
	if goal.Task.State == core.Failed || goal.Task.Question != nil {
		task.Actions = append(task.Actions, status.Retry)
	}
	return &goalOverview{goal, named{task, goalName}}, err
}

// writtenPlan is a goal's plan, as a person reads it before it is built.
type writtenPlan struct {
	Plan string `json:"plan"`
	Text string `json:"text"`
	Work string `json:"work"` // the id of this version
}

func (a api) planOf(goal *status.Goal) (writtenPlan, error) {
	data, err := os.ReadFile(a.project.Path(goal.Plan))
	content, _ := text.Decode(data) // the build will refuse any other encoding
	return writtenPlan{goal.Plan, text.Clean(content), fmt.Sprintf("%.8x", sha256.Sum256(data))}, err
}

func (a api) goalPlan() (any, error) {
	goal, err := a.openGoal()
	if goal == nil || !goal.Written() {
		return nil, notFound(errors.Join(errNoGoal, err))
	}
	return a.planOf(goal.Goal)
}

func (a api) planGoal(_ context.Context, _ *http.Request, o order) (receipt, error) {
	if err := o.needsText(); err != nil {
		return receipt{}, err
	}
	if a.source.Named {
		return receipt{}, errors.New("this page shows one plan, so it takes no goal; serve the project with no PLAN")
	}
	words, err := control.PlanGoal(a.project, o.Text)
	return receipt{Message: words}, err
}

func (a api) buildGoal(_ context.Context, _ *http.Request, o order) (receipt, error) {
	goal, err := a.openGoal()
	if goal == nil {
		return receipt{}, notFound(errors.Join(errNoGoal, err))
	}
	if err := o.confirmCommand(goal.Resume); err != nil {
		return receipt{}, err
	}
	if o.Work != "" {
		if written, err := a.planOf(goal.Goal); err != nil || written.Work != string(o.Work) {
			return receipt{}, fmt.Errorf("%s %w; read it again", goal.Plan, core.ErrStale)
		}
	}
	words, err := control.ResumeGoal(a.project, goal.Goal)
	return receipt{Message: words}, err
}
