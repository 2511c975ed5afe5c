package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/delegate"
	"ralph/internal/plan"
	"ralph/internal/proc"
	"ralph/internal/prompt"
	"ralph/internal/runner"
	"ralph/internal/text"
)

// outerAgent says which agent is running ralph and how that shows, or "". An
// agent that ralph started itself has a task to do, and is nobody's operator.
func (p *Project) outerAgent() string {
	name, marker := agent.Outer(p.Getenv)
	if name == "" || p.Getenv(proc.TurnVariable) != "" {
		return ""
	}
	return fmt.Sprintf("%s (%s is set)", name, marker)
}

// Detected reports whether ralph found that its caller is the operator, who then
// cannot answer while it waits for the command.
func (t Terms) Detected() bool { return t.AgentChosen && t.Agent == agent.Operator }

// DetectsOperator is Detected for a turn that is sent by hand.
func (b *Board) DetectsOperator(task string) bool {
	state, _, err := b.load()
	if err != nil {
		return false
	}
	if it := state.Items[task]; state.Live() && it != nil && it.Turn != nil && !it.Turn.Delegated {
		return false // the running build has an agent of its own
	}
	cfg, err := b.Config(flagsOf(state).Config)
	return err == nil && cfg.Agent == "" && b.outerAgent() != ""
}

// Delegates reports whether the run's own agent is an operator.
func (t Terms) Delegates() bool { return t.Agent == agent.Operator || t.Agent == agent.OperatorStdio }

// operatorOf returns the kind of operator that takes an item's turns, or "". The
// name is that of the item's own agent, if it has one.
func (r *Run) operatorOf(name string) string {
	if name = cmp.Or(name, r.Agent); name != agent.Operator && name != agent.OperatorStdio || r.cfg.Agents[name].Command != nil {
		return ""
	}
	return name
}

// NeedsStdio reports whether some turn would be put to operator-stdio.
func (r *Run) NeedsStdio() bool {
	return r.operatorOf("") == agent.OperatorStdio ||
		r.planFile != nil && slices.ContainsFunc(r.openTasks(), func(t plan.Task) bool { return r.operatorOf(t.Agent) == agent.OperatorStdio })
}

// ErrNoStdio refuses operator-stdio where nobody is at the other end.
var ErrNoStdio = errors.New("operator-stdio works only for an unattended command in the foreground; here, use the agent operator")

// requestID is the same in every run, so that one can pick up another's request.
func requestID(s scope, turn string) string { return delegate.IDOf(string(s) + "\n" + turn) }

// An asker puts a question to the operator, and tells the user what it waits for.
type asker func(ctx context.Context, j job, q delegate.Question, tell func(string)) core.Outcome

// delegated is a turn that the operator takes.
func (r *Run) delegated(ctx context.Context, j job, turn runner.Turn, ask asker) core.Outcome {
	q := delegate.Question{ID: requestID(r.scope, j.ID), Agent: j.def.kind, Task: j.Task, Workspace: turn.Dir}
	if !j.pickedUp {
		q.Prompt = operatorPrompt(q, r.cfg.Delegation.Timeout, j.prompt)
	}
	turn.Request.Prompt = q.Prompt
	ctx, cancel := delegate.Within(ctx, r.cfg.Delegation.Timeout)
	defer cancel()
	_ = r.makeLogDir() // in case it was deleted; a turn can do without its log
	return runner.Record(turn, func(log func(agent.Event)) core.Outcome {
		outcome := ask(ctx, j, q, func(words string) {
			log(agent.Event{Kind: agent.Notice, Text: words})
			r.observer.Notice(j.Task + " is " + words)
			j.underWay()
		})
		if said := (agent.Event{Kind: agent.Say, Text: outcome.Text}); said.Text != "" {
			log(said)
			r.observer.Agent(j.Task, said.Clean())
		}
		return outcome
	})
}

// operatorPrompt adds what an agent that ralph starts learns from being started.
func operatorPrompt(q delegate.Question, timeout time.Duration, task string) string {
	var c prompt.Context
	c.Add("Where to work", "Work in this folder, which is the one that the text below means by the current folder:", prompt.Fence(q.Workspace),
		// Claude Code puts its shell back in the user's checkout after every command.
		"Use absolute paths, and begin every shell command with a `cd` to it, since a change anywhere else is not part of this work. "+
			"No `RALPH_` variable is set for you, and you must stop any process that you start.",
		fmt.Sprintf("When you have finished, answer request %s, which is open for %g seconds. Your last message is its `result`; "+
			"if you give up, say why as its `error`. From then on, leave the folder alone.", q.ID, timeout.Seconds()))
	return c.Then(task)
}

func (r *Run) askByStdio(ctx context.Context, _ job, q delegate.Question, tell func(string)) core.Outcome {
	if r.Stdio == nil {
		return core.Outcome{Ending: core.Unstartable, Error: ErrNoStdio.Error()}
	}
	tell("waiting for the operator to answer request " + q.ID + " on stdin")
	return outcomeOf(r.Stdio.Ask(ctx, q))
}

// askByFile stores the outcome before it deletes the files, so that at every
// moment a later run finds the answer in one place or the other.
func (r *Run) askByFile(ctx context.Context, j job, q delegate.Question, tell func(string)) core.Outcome {
	var pending *delegate.Pending
	var err error
	if j.pickedUp {
		var found bool
		pending, found = r.requestFolder().Resume(q.ID)
		if outcome, stored, _ := r.journal.Outcome(string(r.scope), j.Task, j.ID); stored {
			pending.Remove()
			return outcome
		}
		if !found || r.operatorOf(j.def.agent) != agent.Operator { // this run has another agent, and takes only an answer that is there
			var giveUp context.CancelFunc
			ctx, giveUp = context.WithCancel(ctx)
			giveUp()
		}
	} else if pending, err = r.requestFolder().Post(q); err != nil {
		return core.Outcome{Ending: core.Unstartable, Error: err.Error()}
	}
	if ctx.Err() == nil {
		tell("waiting for the operator to answer " + pending.File())
	}
	outcome := outcomeOf(pending.Await(ctx))
	if err := r.journal.PutOutcome(string(r.scope), j.Task, j.ID, outcome); err != nil {
		pending.Leave()
		return outcome
	}
	pending.Remove()
	return outcome
}

// The bounds on what the journal keeps of an answer, as for any agent.
const (
	resultSize = 32 << 10
	errorSize  = 2 << 10
)

func outcomeOf(answer delegate.Answer, err error) core.Outcome {
	switch {
	case errors.Is(err, delegate.ErrUnanswered):
		return core.Outcome{Ending: core.Unanswered, Error: err.Error()}
	case err != nil:
		return core.Outcome{Ending: core.Interrupted, Error: "the request was withdrawn"}
	case answer.Error != "":
		return core.Outcome{Ending: core.Errored, Error: text.Head(text.Clean(answer.Error), errorSize)}
	}
	return core.Outcome{Ending: core.Finished, Text: text.Tail(answer.Text(), resultSize)}
}
