package control

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ralph/internal/app"
	"ralph/internal/core"
	"ralph/internal/plan"
	"ralph/internal/project"
	"ralph/internal/status"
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
		// A running build may have moved the task on, and only then is another try of use.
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
	case standing.Status == core.Skipped, t.Failed(), t.Hold() != nil && t.Hold().Cause != work.InCheckout:
		return Retried
	case t.Judging() && t.Work != nil || standing.Blocker == core.ByApproval || t.Hold() != nil:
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
	Steered:  "is steered: once its turn ends, it gets another with your words before anything lands.",
	Noted:    "has your note, for its next turn.",
	Started:  "is started with your message.",
}

func carryOut(ctx context.Context, c Control, state *core.State, t *work.Task, a Action, effect Effect) (Told, error) {
	seen, err := c.bind(t.ID, a.Seen, false)
	if err != nil {
		return Told{}, err
	}
	on, words := core.On{Task: t.ID}, effectWords[effect]
	switch {
	case effect == FollowedUp:
		return followUp(ctx, c, t, a.Text)
	case startsByHand(state, t) && c.Kind() != project.FilesKind:
		err = c.setGoing(ctx, core.Send{On: on, Text: a.Text}, "turn send", t.ID, a.Text)
		return Told{t.ID, effect, fmt.Sprintf("%s %s Follow its turn: ralph logs %[1]s -f", t.ID, words)}, err
	case effect == Answered, effect == Retried:
		err = c.Retry(ctx, core.Retry{On: on, Seen: seen, Message: a.Text})
	case effect == Rejected:
		err = c.Tell(ctx, core.Reject{On: on, Seen: seen, Feedback: a.Text})
	default:
		if effect == Steered && t.Tries.Running {
			words = "is steered: each of its tries goes on with your words."
		} else if state.Steerable(t) {
			words = "is steered: its turn stops, and goes on from its work so far with your words."
		}
		err = c.Tell(ctx, core.Note{On: on, Seen: seen, Text: a.Text})
	}
	words, err = c.sentBack(t.ID, words, err)
	return Told{t.ID, effect, words}, err
}

// followUp makes a new task of words about one that is done.
func followUp(ctx context.Context, c Control, t *work.Task, words string) (told Told, err error) {
	about := fmt.Sprintf("This follows up %s (%s), which is done.", t.ID, t.Title)
	if t.Commit() != "" {
		about = fmt.Sprintf("This follows up %s (%s), which landed as %.7s.", t.ID, t.Title, t.Commit())
	}
	told.Effect = FollowedUp
	switch body := words + "\n\n" + about; {
	case c.OfForge():
		return followUpIssue(c, t, words, body)
	case c.IsJob():
		state, err := c.Load(c.Scope)
		if err == nil {
			told.ID, err = app.StartJob(c.Project, body, project.FlagsOf(state).Config)
		}
		told.Message = fmt.Sprintf("%s is done, so %s has started as a follow-up. Watch it: ralph logs %[2]s -f",
			t.ID, told.ID)
		return told, err
	default:
		draft := plan.Draft{Title: project.Title(words), Body: body, Needs: []string{t.ID}, Verify: t.Verify}
		if t.Gate != "" { // a person wanted to see this work before it landed
			draft.Gate = string(work.ApprovalGate)
		}
		if told.ID, err = addAsFormatAllows(ctx, c, draft); err != nil {
			return told, err
		}
	}
	told.Message, err = c.sentBack(told.ID, "is added to "+c.Path+" as a follow-up to "+t.ID+", which is done.", nil)
	return told, err
}

// addAsFormatAllows leaves out the settings that another tool's plan has no place for.
func addAsFormatAllows(ctx context.Context, c Control, draft plan.Draft) (id string, err error) {
	bare := plan.Draft{Title: draft.Title, Body: draft.Body}
	ordered := bare
	ordered.Needs = draft.Needs
	for _, way := range []plan.Draft{draft, ordered, bare} {
		if id, err = c.Add(ctx, way); err == nil || id != "" {
			break
		}
	}
	return id, err
}

// longestMessage is what fits in one argument of a command.
const longestMessage = 100 << 10

func checkMessage(message string) (string, error) {
	switch message = strings.ReplaceAll(message, "\x00", ""); {
	case strings.TrimSpace(message) == "" || message == "-":
		return "", errors.New("the message is empty")
	case len(message) > longestMessage:
		return "", errors.New("the message is over 100 KB; put it in a file, and tell the agent where that is")
	}
	return message, nil
}
