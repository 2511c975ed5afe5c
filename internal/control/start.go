package control

import (
	"fmt"

	"ralph/internal/project"
	"ralph/internal/text"
)

// startBuild builds the plan as the last build did, in a process that outlives this one.
func startBuild(c Control) (words string, err error) {
	if err := c.RefuseInTurn(); err != nil {
		return "", err
	}
	now, err := c.Now()
	if err != nil { // Resume would then name no plan, and another one would be built
		return "", err
	}
	if now.Live() {
		return "", fmt.Errorf("a build of %s is running already", c.Path)
	}
	return buildStarted(c.Path), detachLine(c.Project, c.Resume())
}

func buildStarted(plan string) string {
	return "The build of " + plan + " has started, in the background."
}

// detachLine runs, in the background, a command that ralph would suggest to a person.
func detachLine(p *project.Project, line string) error {
	args := text.Unquote(line)[1:] // after "ralph"
	_, err := p.Detach(append([]string{"-C", p.Repo.Checkout}, args...)...)
	return err
}
