// Package chat is the REPL's conversation about the user's files as they are,
// committed or not. The agent works in a workspace, and nothing reaches the
// checkout unless its proposal is applied.
package chat

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"ralph/internal/app"
	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/project"
	"ralph/internal/prompt"
	"ralph/internal/recovery"
	"ralph/internal/text"
	"ralph/internal/work"
)

// taskID is that of a chat's one task. It has a manual gate and never lands: its work
// is the proposal, and its workspace stays the same, so that one conversation can go on there.
const taskID = "chat"

var on = core.On{Task: taskID}

// Chat is one conversation.
type Chat struct {
	ID string
	// Flags apply to every later turn and check.
	Flags config.Overrides

	p     *project.Project
	scope project.Scope
	// presence is owned for as long as the chat lasts. Its own scope is owned only while a turn or a check runs.
	presence *journal.Owner
}

// Start begins a chat. Close it afterwards.
func Start(ctx context.Context, p *project.Project, flags config.Overrides) (*Chat, error) {
	c := &Chat{ID: project.NewID(), Flags: config.Overrides{}, p: p}
	maps.Copy(c.Flags, flags)
	c.scope = p.ScopeOf(project.ChatKind, c.ID)
	if err := cmp.Or(p.RefuseInTurn(), p.Checkout.Recover()); err != nil {
		return nil, err
	}
	_, err := p.LoadConfig(flags)
	if err := errors.Join(err, p.NeedCommit(), recovery.CloseDeadChats(ctx, p)); err != nil {
		return nil, err
	}
	c.presence, err = p.Journal.Own(string(p.ScopeOf(project.PresenceKind, c.ID)), true)
	return c, err
}

// Terms returns the agent and the checks that the next turn would have. It
// returns them beside an error if that agent cannot be used.
func (c *Chat) Terms() (app.Terms, error) {
	r, err := app.Chat(c.p, c.ID, project.Flags{Config: c.Flags}, work.Definition{})
	if r == nil {
		return app.Terms{}, err
	}
	return r.Terms, err
}

// Close gives the chat's workspace back. A proposal stays under refs/ralph/.
func (c *Chat) Close() error {
	return errors.Join(recovery.CloseChat(context.Background(), c.p, c.scope), c.presence.Close())
}

// task is empty before the first turn.
func (c *Chat) task() (work.Task, error) {
	state, err := c.p.Load(c.scope)
	if err != nil || state.Tasks[taskID] == nil {
		return work.Task{}, err
	}
	return *state.Tasks[taskID], nil
}

// Proposal is the change that the chat's turns have made so far.
type Proposal struct {
	work.Work
	Workspace string // edit it there, then call Collect
}

// Proposal returns the change so far, or nil if there is none.
func (c *Chat) Proposal() (*Proposal, error) {
	t, err := c.task()
	if err != nil || t.Work == nil {
		return nil, err
	}
	return &Proposal{*t.Work, cmp.Or(t.Workspace, &work.Workspace{}).Path}, nil
}

// Collect takes in any edits to the proposal's workspace.
func (c *Chat) Collect() error {
	return c.own(func(o *recovery.Owned) error { return o.Collect(context.Background(), taskID) })
}

// Discard drops the proposal. The remark tells the agent what became of it.
func (c *Chat) Discard(remark string) error { return c.note(core.Discard{On: on, Remark: remark}) }

// Forget starts a new conversation, and keeps any proposal.
func (c *Chat) Forget() error { return c.note(core.Forget{On: on}) }

// Record keeps a line of the dialogue for replay: what the user typed at a question or, with none, what ralph did.
func (c *Chat) Record(question, line string) error {
	return c.note(core.Said{Prompt: question, Text: text.Head(line, prompt.AnswerSize)})
}

func (c *Chat) note(intent core.Intent) error {
	return c.own(func(o *recovery.Owned) error {
		if core.TaskOf(intent) != "" && o.State.Tasks[taskID] == nil {
			return nil // there has been no turn, so there is nothing to drop
		}
		if err := o.State.Refusal(intent); err != nil {
			return err
		}
		return o.Record(intent)
	})
}

func (c *Chat) own(use func(*recovery.Owned) error) error {
	o, err := recovery.TakeOver(context.Background(), c.p, c.scope, true)
	if err != nil {
		return err
	}
	defer o.Close()
	return use(o)
}
