// Package operator has the two executors that put a turn to whoever is running
// ralph, in a file or over stdio, and start no program.
package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"ralph/internal/agent"
	"ralph/internal/delegate"
	"ralph/internal/mask"
	"ralph/internal/project"
	"ralph/internal/prompt"
	"ralph/internal/provision"
	"ralph/internal/runner"
	"ralph/internal/text"
	"ralph/internal/work"
)

// ErrNoStdio refuses operator-stdio where nobody is at the other end.
var ErrNoStdio = errors.New("operator-stdio works only for an unattended command in the foreground; " +
	"here, use the agent operator")

// Executor takes the turns of the agent that it is named after.
type Executor struct {
	// Stdio is where operator-stdio is asked, if the face can spare its streams.
	Stdio *delegate.Stdio

	name       string
	env        *project.Env
	workspaces *provision.Workspaces
}

// New returns that of agent.Operator or of agent.OperatorStdio.
func New(name string, env *project.Env, ws *provision.Workspaces) *Executor {
	return &Executor{name: name, env: env, workspaces: ws}
}

// Name is the agent's.
func (x *Executor) Name() string { return x.name }

// Takes is false if the user has defined an agent of that name.
func (x *Executor) Takes(name string) bool { return x.env.OwnAgents().Is(name, x.name) }

// Outlives is true for a request in a file.
func (x *Executor) Outlives() bool { return x.name == agent.Operator }

// Ready refuses a run that is to be sandboxed.
func (x *Executor) Ready(name string) error { return x.env.AgentReady(name) }

// Run asks, and waits for the answer.
func (x *Executor) Run(ctx context.Context, a work.Action) work.TurnResult {
	if err := x.Ready(x.name); err != nil && !a.Resumed {
		return work.TurnResult{Outcome: work.CannotStart(err)}
	}
	env, turn, timeout := x.env, x.workspaces.Turn(a), x.env.Config.Delegation.Timeout
	q := delegate.Question{ID: env.Scope.RequestID(a.ID), Agent: a.Def.Kind, Task: a.Task.OwnID(), Workspace: turn.Dir}
	if !a.Resumed {
		q.Prompt = withPlace(q, timeout, a.Prompt)
	}
	turn.Request.Prompt = q.Prompt
	ctx, cancel := delegate.Within(ctx, timeout)
	defer cancel()
	_ = env.MakeLogDir() // in case it was deleted; a turn can do without its log
	return work.TurnResult{Outcome: runner.Record(turn, func(log func(agent.Event)) work.Outcome {
		outcome := x.ask(ctx, a, q, func(request string) {
			words := "waiting for the operator to answer " + request
			log(agent.Event{Kind: agent.Notice, Text: words})
			env.Notice(a.Task.ID + " is " + words)
			a.Report(work.Started{})
		})
		if said := (agent.Event{Kind: agent.Say, Text: outcome.Text}); said.Text != "" {
			log(said)
			env.Show(a.Task.ID, said.Clean())
		}
		return outcome
	})}
}

// withPlace adds what an agent that ralph starts learns from being started.
func withPlace(q delegate.Question, timeout time.Duration, task string) string {
	var c prompt.Context
	c.Add("Where to work", "Work in this folder, which is the one that the text below means by the current folder:",
		prompt.Fence(q.Workspace),
		// Claude Code puts its shell back in the user's checkout after every command.
		"Use absolute paths, and begin every shell command with a `cd` to it, since a change anywhere else is not "+
			"part of this work. No `RALPH_` variable is set for you, and you must stop any process that you start.",
		fmt.Sprintf("When you have finished, answer request %s, which is open for %g seconds. Your last message is its "+
			"`result`; if you give up, say why as its `error`. From then on, leave the folder alone.", q.ID, timeout.Seconds()))
	return c.Then(task)
}

func (x *Executor) ask(
	ctx context.Context, a work.Action, q delegate.Question, waiting func(request string),
) work.Outcome {
	switch {
	case x.Outlives():
		return x.askByFile(ctx, a, q, waiting)
	case x.Stdio == nil:
		return work.CannotStart(ErrNoStdio)
	}
	waiting("request " + q.ID + " on stdin")
	return outcomeOf(x.Stdio.Ask(ctx, q))
}

// askByFile stores the outcome before it deletes the files, so that at every
// moment a later run finds the answer in one place or the other.
func (x *Executor) askByFile(
	ctx context.Context, a work.Action, q delegate.Question, waiting func(string),
) work.Outcome {
	env := x.env
	folder, scope := project.RequestFolder(env.Repo.Checkout, env.Config), string(env.Scope)
	var pending *delegate.Pending
	var err error
	if a.Resumed {
		var found bool
		pending, found = folder.Resume(q.ID)
		if outcome, stored, _ := env.Journal.Outcome(scope, a.Task.ID, a.ID); stored {
			pending.Remove()
			return outcome
		}
		if !found || !x.Takes(cmp.Or(a.Def.Agent, env.Agent)) { // this run takes only an answer that is there
			var giveUp context.CancelFunc
			ctx, giveUp = context.WithCancel(ctx)
			giveUp()
		}
	} else if pending, err = folder.Post(q); err != nil {
		return work.CannotStart(err)
	}
	if ctx.Err() == nil {
		waiting(pending.File())
	}
	outcome := outcomeOf(pending.Await(ctx))
	if env.Journal.PutOutcome(scope, a.Task.ID, a.ID, outcome) == nil {
		pending.Remove()
	} else {
		pending.Leave()
	}
	return outcome
}

// resultSize bounds what the journal keeps of an answer, as for any agent.
const resultSize = 32 << 10

func outcomeOf(answer delegate.Answer, err error) work.Outcome {
	switch {
	case errors.Is(err, delegate.ErrUnanswered):
		return work.Outcome{Ending: work.Unanswered, Error: err.Error()}
	case err != nil:
		return work.Outcome{Ending: work.Interrupted, Error: "the request was withdrawn"}
	case answer.Error != "":
		return work.Outcome{Ending: work.Errored, Error: text.Head(text.Clean(mask.Output(answer.Error)), work.ErrorSize)}
	}
	return work.Outcome{Ending: work.Finished, Text: text.Tail(mask.Output(answer.Text()), resultSize)}
}
