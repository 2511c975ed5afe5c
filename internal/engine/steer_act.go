package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"ralph/internal/core"
)

// Verb is a kind of action.
type Verb string

// The verbs. The first two are for the run, and the others for a task.
const (
	SetMode  Verb = "mode"
	Stop     Verb = "stop"
	Approve  Verb = "approve"
	Reject   Verb = "reject"
	SendTurn Verb = "turn"
	Retry    Verb = "retry"
)

// Action is something that a person asks for.
type Action struct {
	Verb Verb      `json:"action"`
	Task string    `json:"task,omitempty"`
	Text string    `json:"text,omitempty"` // feedback, a turn's message, or an answer
	Mode core.Mode `json:"mode,omitempty"`
}

// longestTurnText is what fits in one argument of a command.
const longestTurnText = 100 << 10

// Act returns once an action is accepted, with words that confirm it, or refused.
// What it sets going is another process's work, and outlives this one.
func (b *Board) Act(ctx context.Context, a Action) (words string, err error) {
	on := core.On{Task: a.Task}
	if a.Task == "" && a.Verb != SetMode && a.Verb != Stop {
		return "", fmt.Errorf("the action %q names no task", a.Verb)
	}
	switch a.Verb {
	case SetMode:
		return b.switchMode(ctx, a.Mode)
	case Stop:
		running, err := b.Stop(ctx)
		return b.DescribeStop(running), err
	case Approve:
		return a.Task + " is approved, and lands if it passes its checks.", b.setGoing(ctx, core.Approve{On: on}, "approve", a.Task)
	case SendTurn:
		switch text := strings.ReplaceAll(a.Text, "\x00", ""); {
		case strings.TrimSpace(text) == "" || text == "-":
			return "", errors.New("the message is empty")
		case len(text) > longestTurnText:
			return "", errors.New("the message is over 100 KB; put it in a file, and tell the agent where that is")
		default:
			return a.Task + " gets a turn with your message.", b.setGoing(ctx, core.Send{On: on, Text: text}, "turn send", a.Task, text)
		}
	case Reject:
		return b.sentBack(a.Task, "goes back to its agent.", b.Tell(ctx, core.Reject{On: on, Feedback: a.Text}))
	case Retry:
		return b.sentBack(a.Task, "will be tried again.", b.Retry(ctx, a.Task, a.Text))
	}
	return "", fmt.Errorf("there is no action %q", a.Verb)
}

// setGoing hands an intent to the running build or, with none, to the command
// that does the same, in the background.
func (b *Board) setGoing(ctx context.Context, intent core.Intent, command string, args ...string) error {
	if err := b.admit(intent); err != nil {
		return err
	}
	return b.sendOr(ctx, intent, func() error {
		_, err := b.Detach(b.CommandLine(command, args...)...)
		return err
	})
}

// CommandLine returns the arguments with which ralph runs a command on this board.
func (b *Board) CommandLine(command string, args ...string) []string {
	line := append([]string{"-C", b.Repo.Checkout}, strings.Fields(command)...)
	if !b.IsJob() && !b.isErrand() {
		line = append(line, "--plan", b.Path)
	}
	if tag := b.scope.tag(); tag != "" {
		line = append(line, "--tag", tag)
	}
	return append(append(line, "--"), args...)
}

func (b *Board) switchMode(ctx context.Context, mode core.Mode) (string, error) {
	if mode != core.Interactive && mode != core.Auto {
		return "", fmt.Errorf("there is no mode %q; it is interactive or auto", mode)
	}
	if _, err := b.Status(); err != nil { // a mistyped plan must not seem to be switched
		return "", err
	}
	switch err := b.Tell(ctx, core.SetMode{Mode: mode}); {
	case err != nil:
		return "", err
	case mode == core.Interactive:
		return "Nothing in " + b.Path + " starts or lands without you.", nil
	case !b.Running():
		return "No build is running. Next: " + b.Resume(), nil
	}
	return "The build carries on by itself.", nil
}

// DescribeStop puts the result of Stop in words.
func (b *Board) DescribeStop(running bool) string {
	if running {
		return "The build of " + b.Path + " will finish its running turns and exit."
	}
	return "No build of " + b.Path + " is running."
}

// sentBack confirms that a task is due another turn, and says what will start it.
func (b *Board) sentBack(id, words string, refusal error) (string, error) {
	if refusal != nil {
		return "", refusal
	}
	task, err := b.Task(id)
	switch {
	case err != nil:
		return "", err
	case task.Blocked != nil && task.Next != "":
		words += " It is " + task.Label() + ". Next: " + task.Next
	case b.IsJob():
		words += " Watch it: ralph logs " + id + " -f"
	case !b.Running():
		words += " Next: " + b.Resume()
	}
	return id + " " + words, nil
}

// actionsOn returns what is worth offering for an item: the state would accept
// it, and it would change something. Waits says that the item needs a person.
func actionsOn(state *core.State, it *core.Item, waits bool) []Verb {
	verbs, on := []Verb{}, core.On{Task: it.ID}
	switch {
	case it.Mark == core.Skipped:
		return append(verbs, Retry)
	case it.Mark != core.Open || state.Unmet(it) != nil:
		return verbs
	}
	for _, offer := range []struct {
		verb   Verb
		intent core.Intent
		useful bool
	}{
		{Approve, core.Approve{On: on}, waits},
		{Reject, core.Reject{On: on}, true},
		{SendTurn, core.Send{On: on}, true},
		{Retry, core.Retry{On: on}, it.Failed || it.Hold != nil},
	} {
		if offer.useful && state.Refusal(offer.intent) == nil {
			verbs = append(verbs, offer.verb)
		}
	}
	return verbs
}
