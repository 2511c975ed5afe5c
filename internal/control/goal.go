package control

import (
	"cmp"
	"errors"
	"fmt"

	"ralph/internal/app"
	"ralph/internal/status"
	"ralph/internal/text"
)

// PlanGoal has an agent write a goal's plan, in a process that outlives this one and builds nothing.
func PlanGoal(p *status.Reader, words string) (string, error) {
	goal, err := app.FindGoal(p.Project, words, "")
	if err := cmp.Or(p.RefuseInTurn(), err); err != nil {
		return "", err
	} else if goal.Planned {
		return "", fmt.Errorf("this goal has its plan already, in %s; to plan afresh, delete that file", goal.Plan)
	}
	_, err = p.Detach("-C", p.Repo.Checkout, "build", "--goal="+goal.Text)
	return "An agent is writing " + goal.Plan + ".", err
}

// ResumeGoal goes on with a goal's planning, or builds its plan once that is written.
func ResumeGoal(p *status.Reader, goal *status.Goal) (words string, err error) {
	if err := p.RefuseInTurn(); err != nil {
		return "", err
	} else if !goal.Resumable() {
		return "", errors.New("the goal's planning is running, or waits for you")
	}
	if words = "An agent is writing " + goal.Plan + "."; goal.Written() {
		words = "The build of " + goal.Plan + " has started, in the background."
	}
	_, err = p.Detach(append([]string{"-C", p.Repo.Checkout}, text.Unquote(goal.Resume)[1:]...)...)
	return words, err
}
