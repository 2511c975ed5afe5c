package control

import (
	"errors"
	"fmt"

	"ralph/internal/app"
	"ralph/internal/status"
)

// PlanGoal has an agent write a goal's plan, in a process that outlives this one and builds nothing.
func PlanGoal(p *status.Reader, words string) (string, error) {
	if err := p.RefuseInTurn(); err != nil {
		return "", err
	}
	goal, err := app.FindGoal(p.Project, words, "")
	if err != nil {
		return "", err
	}
	if goal.Planned {
		return "", fmt.Errorf("this goal has its plan already, in %s; to plan afresh, delete that file", goal.Plan)
	}
	_, err = p.Detach("-C", p.Repo.Checkout, "build", "--goal="+goal.Text)
	return "An agent is writing " + goal.Plan + ".", err
}

// ResumeGoal goes on with a goal's planning, or builds its plan once that is written.
func ResumeGoal(p *status.Reader, goal *status.Goal) (words string, err error) {
	if err := p.RefuseInTurn(); err != nil {
		return "", err
	}
	if !goal.Resumable() {
		return "", errors.New("the goal's planning is running, or waits for you")
	}
	words = "An agent is writing " + goal.Plan + "."
	if goal.Written() {
		words = buildStarted(goal.Plan)
	}
	return words, detachLine(p.Project, goal.Resume)
}
