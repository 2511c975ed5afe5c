package cli

import (
	"os"

	"ralph/internal/app"
	"ralph/internal/control"
	"ralph/internal/delegate"
	"ralph/internal/executor/operator"
	"ralph/internal/status"
	"ralph/internal/text"
)

// errHandedOff ends a command whose work goes on in the background.
var errHandedOff = exitError{code: exitOK}

// handsOff reports whether a run must leave this process: an operator cannot
// answer while it waits for the command that asks.
func (a *invocation) handsOff(terms app.Terms) bool {
	return terms.Detected() && !a.headless && a.began == nil
}

// handOff runs a command line in the background, and tells the operator what to do.
func (a *invocation) handOff(what string, args ...string) error {
	detached, err := a.project.Detach(args...)
	if err != nil {
		return failedToDetach(err)
	}
	a.out.Printf("%s goes on in the background, as process %d.\nIts output is in %s\n\n%s\n", text.Clean(what), detached.PID, detached.Log, operatorAdvice)
	return errHandedOff
}

// operatorAdvice is all that an agent which has never met ralph needs next.
const operatorAdvice = `You are the operator: ralph starts no agent, and puts each prompt to you.
Do what a request asks, in its workspace, and answer it. ralph checks the work.
Repeat until the command below says that nothing is running.

Next: ralph delegate list --wait`

// meetOperator does what a run needs before it starts, if an operator takes its turns.
func (a *invocation) meetOperator(run *app.Run, title string) (err error) {
	switch stdio := run.NeedsStdio(); {
	case stdio && a.began != nil:
		return operator.ErrNoStdio
	case stdio:
		a.stdio = true
		run.UseStdio(delegate.NewStdio(os.Stdin, a.out, a.warn))
	case a.handsOff(run.Terms):
		return a.handOff(title, os.Args[1:]...)
	case run.Detected() && !run.Wait:
		// Planning commits its files, and calibration adds its tasks, after the run.
		a.attendance, err = run.Attend()
	}
	return err
}

// handOffTurn is handOff for `turn send`, whose message may have come on stdin.
func (a *invocation) handOffTurn(view *status.View, task, message string) error {
	return a.handOff("The turn of "+task, control.Of(view).CommandLine("turn send", task, message)...)
}
