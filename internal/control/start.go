package control

import (
	"fmt"

	"ralph/internal/text"
)

// startBuild builds the plan as the last build did, in a process that outlives this one.
func startBuild(c Control) (words string, err error) {
	if err := c.RefuseInTurn(); err != nil {
		return "", err
	}
	if c.Running() {
		return "", fmt.Errorf("a build of %s is running already", c.Path)
	}
	if _, err := c.Now(); err != nil { // Resume would then name no plan, and another one would be built
		return "", err
	}
	_, err = c.Detach(append([]string{"-C", c.Repo.Checkout}, text.Unquote(c.Resume())[1:]...)...)
	return "The build of " + c.Path + " has started, in the background.", err
}
