package chat

import (
	"cmp"
	"context"
	"errors"

	"ralph/internal/app"
	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/prompt"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Message is one thing that the user says to the agent.
type Message struct {
	Text     string
	Prompt   string // the name of the role's prompt file
	ReadOnly bool
	// Diff is a change for the agent to look at. Unlike Text, later turns are not reminded of it.
	Diff string
}

// diffSize bounds a Message's Diff.
const diffSize = 64 << 10

// Reply is how a message's turn ended.
type Reply struct {
	work.Outcome
	Question string
	Changed  bool // the turn altered the proposal
}

// Say runs one turn, on top of the user's files and any proposal. Ending ctx
// ends the turn, and its work so far is part of the proposal.
func (c *Chat) Say(ctx context.Context, m Message, observer app.Observer) (Reply, error) {
	before, err := c.task()
	if err != nil {
		return Reply{}, err
	}
	_, t, err := c.run(ctx, m, core.Send{On: on, Text: m.Text}, observer)
	switch {
	case err != nil:
		return Reply{}, err
	case t.Turn != nil && (before.Turn == nil || t.Turn.ID != before.Turn.ID):
		changed := t.Work != nil && (before.Work == nil || t.Work.Commit != before.Work.Commit)
		return Reply{t.Turn.Outcome, t.Question, changed}, nil
	case t.Failed():
		return Reply{}, errors.New(t.Failure.Summary)
	}
	return Reply{Outcome: work.Outcome{Ending: work.Interrupted}}, nil
}

// Checked is what the checks make of the user's files with any proposal on top.
type Checked struct {
	Checks  []string      // none, if the project has none
	Failure *work.Failure // nil if they pass
}

// Check takes in any edits to the proposal's workspace, and runs the checks.
func (c *Chat) Check(ctx context.Context, observer app.Observer) (Checked, error) {
	terms, t, err := c.run(ctx, Message{}, core.Verify{On: on}, observer)
	if err == nil && t.Asked.Check {
		err = context.Canceled
	}
	return Checked{terms.Checks, t.Failure}, err
}

// ErrEdited means that the proposal's workspace was edited, so the checks ran on those edits.
var ErrEdited = errors.New("the proposal has been edited")

// CheckPart runs the checks on a commit that holds some of the proposal, which stays whole.
func (c *Chat) CheckPart(ctx context.Context, commit string, observer app.Observer) (Checked, error) {
	whole, err := c.Proposal()
	if whole == nil {
		return Checked{}, cmp.Or(err, ErrEdited)
	}
	part := whole.Work
	part.Commit = commit
	if err := c.note(core.Choose{On: on, Work: part}); err != nil {
		return Checked{}, err
	}
	checked, err := c.Check(ctx, observer)
	if now, unread := c.Proposal(); unread != nil || now == nil || now.Commit != commit {
		return Checked{}, cmp.Or(unread, ErrEdited)
	}
	return checked, errors.Join(err, c.note(core.Choose{On: on, Work: whole.Work}))
}

func (c *Chat) run(ctx context.Context, m Message, intent core.Intent, o app.Observer) (app.Terms, work.Task, error) {
	last, err := c.task()
	setting, settingErr := c.p.Instructions("repl.md")()
	if err := cmp.Or(err, settingErr); err != nil {
		return app.Terms{}, last, err
	}
	r, err := app.Chat(c.p, c.ID, project.Flags{Config: c.Flags, ByHand: intent}, work.Definition{
		Spec: work.Spec{
			ID: taskID, Title: "Chat " + c.ID, Mark: work.Open, Gate: work.ManualGate, ReadOnly: m.ReadOnly, MayNotChange: true,
		},
		Kind: work.ChatKind, Instructions: c.p.Instructions(m.Prompt),
		Brief: func(p work.Prompt, _ []work.Task) {
			p.Add("Where you are", setting)
			p.Add("The user's uncommitted changes", prompt.Fence(text.Head(m.Diff, diffSize)))
			p.Add("What the user said when your last turn was cut short", last.Writing().Message)
			if last.Turn != nil { // a turn that is not resumed must still know what was being talked about
				p.Add("Your last answer", text.Head(last.Turn.Text, prompt.AnswerSize))
			}
		},
	})
	if err != nil {
		return app.Terms{}, last, err
	}
	defer r.Close()
	if last.Work == nil {
		err = r.SkipBaseline()
	}
	if err == nil {
		err = r.Start(ctx)
	}
	if err == nil {
		_, err = r.Execute(ctx, nil, o)
	}
	if err == nil {
		last, err = c.task()
	}
	return r.Terms, last, err
}
