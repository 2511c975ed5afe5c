package control

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/wake"
	"ralph/internal/work"
)

// Effect is what a person's words do to a task.
type Effect string

// The effects.
const (
	Answered   Effect = "answered"  // the task had asked a question
	Rejected   Effect = "rejected"  // its work was held or being checked, and goes back with the words
	Retried    Effect = "retried"   // it had failed, given up or been skipped, and gets new attempts
	Steered    Effect = "steered"   // its turn restarts with the words; a pane's, operator's or worker's ends first
	Noted      Effect = "noted"     // it has yet to start, and its next turn gets them
	Started    Effect = "started"   // it is manual or the mode is interactive, and a turn starts now
	FollowedUp Effect = "follow-up" // it is done, so a new task or job gets them
)

// Told is what came of Say.
type Told struct {
	ID      string `json:"id"` // of the task that has the words: a follow-up's own
	Effect  Effect `json:"effect"`
	Message string `json:"message"`
}

// Say is `ralph tell`: it gives a task a person's words in the way that its state calls for. The verb is not read.
func Say(ctx context.Context, v *status.View, a Action) (Told, error) {
	c := Of(v)
	var err error
	if a.Text, err = checkMessage(a.Text); err != nil {
		return Told{}, err
	}
	if err := errors.Join(c.ConfirmPlan(a.Plan), c.RefuseInTurn()); err != nil {
		return Told{}, err
	}
	var tried Effect
	var refusal error
	for {
		now, t, err := c.Find(a.Task)
		if err != nil {
			return Told{}, err
		}
		if now.Live() && t.Doing() == work.StepLand { // too late to stop, and soon over
			if err := wake.Sleep(ctx, 20*time.Millisecond); err != nil {
				return Told{}, err
			}
			continue
		}
		// After a refusal, another try is of use only if a running build has moved the task on.
		effect := effectOn(now.State, t)
		if effect == tried {
			return Told{}, refusal
		}
		told, err := carryOut(ctx, c, now.State, t, a, effect)
		if err == nil || errors.Is(err, core.ErrStale) || !now.Live() {
			return told, err
		}
		tried, refusal = effect, err
	}
}

func effectOn(state *core.State, t *work.Task) Effect {
	switch standing := state.Standing(t); {
	case standing.Status == core.Done:
		return FollowedUp
	case t.Successor != nil: // all else that the task has is of its old text
		return Noted
	case t.MidTurn() && t.Mark == work.Open, t.Tries.Running && standing.Status == core.Running:
		return Steered
	case t.Asks():
		return Answered
	case t.Hold() != nil && t.Hold().Cause != work.InCheckout, t.Failed(), standing.Status == core.Skipped:
		return Retried
	case t.Hold() != nil, t.Judging() && t.Work != nil, standing.Blocker == core.ByApproval:
		return Rejected
	case startsByHand(state, t):
		return Started
	}
	return Noted
}

// startsByHand reports whether the task could have a turn now, and no build would ever give it one.
func startsByHand(state *core.State, t *work.Task) bool {
	return (t.Gate == work.ManualGate || state.Mode == core.Interactive) &&
		state.Refusal(core.Send{On: core.On{Task: t.ID}}) == nil
}

var effectWords = map[Effect]string{
	Answered: "has your answer.",
	Rejected: "is rejected, and goes back to its agent with your feedback.",
	Retried:  "will be retried with your hint.",
	Steered:  "is steered: it gets another turn with your words before anything lands.",
	Noted:    "has your note, for its next turn.",
	Started:  "is started with your message.",
}

// describeEffect completes a sentence that starts with the task's id.
func describeEffect(state *core.State, t *work.Task, effect Effect) string {
	switch {
	case effect != Steered:
	case t.Tries.Running:
		return "is steered: each of its tries goes on with your words."
	case state.Steerable(t):
		return "is steered: its turn stops, and goes on from its work so far with your words."
	case t.Doing() == work.StepTurn:
		return "is steered: once its turn ends, it gets another with your words before anything lands."
	}
	return effectWords[effect]
}

func carryOut(ctx context.Context, c Control, state *core.State, t *work.Task, a Action, effect Effect) (Told, error) {
	seen, err := c.bind(t.ID, a.Seen, false)
	if err != nil {
		return Told{}, err
	}
	on := core.On{Task: t.ID}
	words := describeEffect(state, t, effect)
	switch {
	case effect == FollowedUp:
		return followUp(ctx, c, t, a.Text)
	case startsByHand(state, t) && c.Kind() != project.FilesKind:
		err = c.setGoing(ctx, core.Send{On: on, Text: a.Text}, "turn send", a.Text)
		return Told{t.ID, effect, fmt.Sprintf("%s %s Follow its turn: ralph logs %[1]s -f", t.ID, words)}, err
	case effect == Answered, effect == Retried:
		err = c.Retry(ctx, core.Retry{On: on, Seen: seen, Message: a.Text})
	case effect == Rejected:
		err = c.Tell(ctx, core.Reject{On: on, Seen: seen, Feedback: a.Text})
	default:
		err = c.Tell(ctx, core.Note{On: on, Seen: seen, Text: a.Text})
	}
	if err != nil {
		return Told{}, err
	}
	words, err = c.confirm(t.ID, words)
	return Told{t.ID, effect, words}, err
}

// longestMessage is what fits in one argument of a command.
const longestMessage = 100 << 10

func checkMessage(message string) (string, error) {
	message = strings.ReplaceAll(message, "\x00", "")
	switch {
	case text.Line(message, 0) == "", message == "-": // as an argument, the dash would stand for stdin
		return "", errors.New("the message is empty")
	case len(message) > longestMessage:
		return "", errors.New("the message is over 100 KB; put it in a file, and tell the agent where that is")
	}
	return message, nil
}
