package launch

import (
	"errors"
	"fmt"
	"os"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/delegate"
	"ralph/internal/executor/operator"
	"ralph/internal/project"
	"ralph/internal/text"
)

// DetachBuild runs the same build again, in the background.
func DetachBuild(inv *command.Invocation, terms app.Terms) error {
	build, err := inv.Project.Detach(inv.Args...)
	if err != nil {
		return failedToDetach(err)
	}
	leave(inv, terms, nil, inBackground("The build", build.PID, inv.FromHere(inv.FromTop(build.Log)))+
		"\nWatch it: ralph watch\nStop it:  ralph run stop")
	return nil
}

// DetachJob runs a job in the background.
func DetachJob(inv *command.Invocation, run *app.Run) error {
	if err := inv.Project.DetachJob(run.Plan); err != nil {
		return failedToDetach(err)
	}
	const words = "%s goes on in the background.\nWatch it:  ralph logs %[1]s -f\nCancel it: ralph jobs cancel %[1]s"
	leave(inv, run.Terms, &run.Plan, fmt.Sprintf(words, run.Plan))
	return nil
}

func inBackground(what string, pid int, log string) string {
	return fmt.Sprintf("%s goes on in the background, as process %d.\nIts output is in %s", what, pid, log)
}

// failedToDetach passes on the exit code of a ralph that ended before its run began.
func failedToDetach(err error) error {
	if failed, ok := errors.AsType[*project.StartError](err); ok {
		return exit.With(max(failed.Exit, exit.Failed), err)
	}
	return err
}

// leave says what goes on in the background.
func leave(inv *command.Invocation, terms app.Terms, session *string, words string) {
	if terms.Delegates() {
		words += "\n\n" + operatorAdvice
	}
	if inv.Headless {
		inv.Answer(command.Answer{OK: true, Session: session, Result: words})
	} else {
		inv.Out.Printf("%s\n", words)
	}
}

// HandsOff reports whether a run must leave this process: an operator cannot
// answer while it waits for the command that asks.
func HandsOff(inv *command.Invocation, terms app.Terms) bool {
	return terms.Detected() && !inv.Headless && inv.Began == nil
}

// HandOff runs a command line in the background, and tells the operator what to do.
func HandOff(inv *command.Invocation, what string, args ...string) error {
	detached, err := inv.Project.Detach(args...)
	if err != nil {
		return failedToDetach(err)
	}
	inv.Out.Printf("%s\n\n%s\n", inBackground(text.Clean(what), detached.PID, detached.Log), operatorAdvice)
	return exit.Silently(exit.OK) // an error, so that the command goes no further
}

// operatorAdvice is all that an agent which has never met ralph needs next.
const operatorAdvice = `You are the operator: ralph starts no agent, and puts each prompt to you.
Do what a request asks, in its workspace, and answer it. ralph checks the work.
Repeat until the command below says that nothing is running.

Next: ralph delegate list --wait`

// meetOperator does what a run needs before it starts, if an operator takes its turns.
func meetOperator(inv *command.Invocation, run *app.Run, title string) (err error) {
	switch stdio := run.NeedsStdio(); {
	case stdio && inv.Began != nil:
		return operator.ErrNoStdio
	case stdio:
		inv.Stdio = true
		run.UseStdio(delegate.NewStdio(os.Stdin, inv.Out, inv.Warn))
	case HandsOff(inv, run.Terms):
		return HandOff(inv, title, inv.Args...)
	case run.Detected() && !run.Wait:
		// Planning commits its files, and calibration adds its tasks, after the run.
		inv.Attendance, err = run.Attend()
	}
	return err
}
