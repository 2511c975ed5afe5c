package cli

import (
	"errors"
	"fmt"
	"os"

	"ralph/internal/engine"
)

// becomeDetached returns the function that lets the first ralph go, or nil if
// this is the first.
func (a *app) becomeDetached() func() {
	began := engine.BecomeDetached()
	if began != nil {
		a.headless = false // its output is a log for people
	}
	return began
}

// detach runs the same build again, in the background.
func (a *app) detach() error {
	project, err := a.open()
	if err != nil {
		return err
	}
	build, err := project.Detach(os.Args[1:]...)
	if err != nil {
		return failedToDetach(err)
	}
	a.leave(nil, fmt.Sprintf("The build goes on in the background, as process %d.\nIts output is in %s\nWatch it: ralph viz --watch\nStop it:  ralph run stop", build.PID, a.fromHere(a.fromTop(build.Log))))
	return nil
}

// failedToDetach passes on the exit code of a ralph that ended before its run began.
func failedToDetach(err error) error {
	if failed, ok := errors.AsType[*engine.StartError](err); ok {
		return exitError{max(failed.Exit, exitFailed), err}
	}
	return err
}

// leave says what goes on in the background.
func (a *app) leave(session *string, words string) {
	if a.headless {
		a.answer(headless{OK: true, Session: session, Result: words})
	} else {
		a.out.Printf("%s\n", words)
	}
}
