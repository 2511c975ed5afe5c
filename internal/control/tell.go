package control

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/project"
	"ralph/internal/recovery"
	"ralph/internal/wake"
	"ralph/internal/work"
)

// Tell has the plan's build take an intent, or records it for the next one.
func (c Control) Tell(ctx context.Context, intent core.Intent) error {
	if err := c.admit(intent); err != nil {
		return err
	}
	if err := c.sendOr(ctx, intent, func() error { return c.recordAlone(ctx, intent) }); err != nil {
		return err
	}
	switch intent.(type) {
	case core.Retry, core.Reject, core.Note:
		return c.carryOn()
	}
	return nil
}

// admit refuses an intent for what the core cannot see, before it is sent.
func (c Control) admit(intent core.Intent) error {
	if err := c.RefuseInTurn(); err != nil {
		return err
	}
	id := core.TaskOf(intent)
	if id == "" {
		return nil
	}
	state, t, err := c.Find(id)
	if err != nil {
		return err
	}
	if _, approves := intent.(core.Approve); approves && holdsNothing(c.Project, t) {
		// With a workspace, the core would accept it, lift any failure, and only then find out.
		t.Workspace = nil
		return state.Refusal(intent)
	}
	return refuseExcess(c, t, intent)
}

// mostTold bounds all that a task is told, since each of its prompts has that in full.
const mostTold = 1 << 20

// refuseExcess refuses new words rather than drop old ones. A conversation does move on, so it has no such limit.
func refuseExcess(c Control, t *work.Task, intent core.Intent) error {
	var words string
	switch e := intent.(type) {
	case core.Note:
		words = e.Text
	case core.Send:
		words = e.Text
	case core.Retry:
		words = e.Message
	case core.Reject:
		words = e.Feedback
	}
	told := len(strings.Join(t.Remarks, ""))
	if words == "" || told+len(words) <= mostTold || c.Kind() == project.ChatKind {
		return nil
	}
	return fmt.Errorf("%s was not told: its prompts repeat all that it is told, which would be %d KB, "+
		"and the limit is %d KB.\nSay less, or commit the words in a file and name that",
		t.ID, (told+len(words)+1023)>>10, mostTold>>10)
}

// holdsNothing reports whether a task has a workspace, and no work there or
// anywhere. One that cannot be read is left to the engine.
func holdsNothing(p *project.Project, t *work.Task) bool {
	if t.Workspace == nil || t.Work != nil {
		return false
	}
	base, now, _ := p.Pool.Peek(context.Background(), t.Workspace.Path)
	before, _ := p.Repo.TreeOf(base)
	return now != "" && now == before
}

// sendOr hands an intent to the plan's owner. While there is none it calls
// alone, which tries to become the owner.
func (c Control) sendOr(ctx context.Context, intent core.Intent, alone func() error) error {
	for {
		if err := c.Journal.Send(ctx, string(c.Scope), intent); !errors.Is(err, journal.ErrNoOwner) {
			return err
		}
		err := alone()
		if !recovery.IsTaken(err) {
			return err
		}
		if err := wake.Sleep(ctx, 5*time.Millisecond); err != nil {
			return err
		}
	}
}

func (c Control) recordAlone(ctx context.Context, intent core.Intent) error {
	owner, err := recovery.TakeOver(ctx, c.Project, c.Scope, false)
	if err != nil {
		return err
	}
	defer owner.Close()
	var events []core.Event
	state := owner.State
	if core.TaskOf(intent) != "" {
		_, change, err := c.Replan(state)
		if err != nil {
			return err
		}
		state.Apply(change)
		events = append(events, change)
	}
	if err := state.Refusal(intent); err != nil {
		return err
	}
	return owner.Append(append(events, intent)...)
}
