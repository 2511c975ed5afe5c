package cli

import (
	"errors"
	"fmt"
	"os"

	"ralph/internal/app"
	"ralph/internal/project"
)

// detach runs the same build again, in the background.
func (a *invocation) detach(terms app.Terms) error {
	build, err := a.project.Detach(os.Args[1:]...)
	if err != nil {
		return failedToDetach(err)
	}
	a.leave(terms, nil, fmt.Sprintf("The build goes on in the background, as process %d.\nIts output is in %s\nWatch it: ralph watch\nStop it:  ralph run stop", build.PID, a.fromHere(a.fromTop(build.Log))))
	return nil
}

// failedToDetach passes on the exit code of a ralph that ended before its run began.
func failedToDetach(err error) error {
	if failed, ok := errors.AsType[*project.StartError](err); ok {
		return exitError{max(failed.Exit, exitFailed), err}
	}
	return err
}

// leave says what goes on in the background.
func (a *invocation) leave(terms app.Terms, session *string, words string) {
	if terms.Delegates() {
		words += "\n\n" + operatorAdvice
	}
	if a.headless {
		a.answer(headless{OK: true, Session: session, Result: words})
	} else {
		a.out.Printf("%s\n", words)
	}
}
