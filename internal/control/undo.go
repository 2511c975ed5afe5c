package control

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"ralph/internal/checkout"
	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// The ends of the undo stack.
var (
	ErrNothingToUndo = errors.New("there is nothing to undo")
	ErrNothingToRedo = errors.New("there is nothing to redo")
)

var errLent = &checkout.Obstacle{Reason: "an agent is at work in your checkout; try again when its build has ended"}

// withStack calls use in turn with every other ralph, once any Apply that was
// cut short has been settled.
func withStack(p *project.Project, use func(journal.UndoStack) error) error {
	if err := p.RefuseInTurn(); err != nil {
		return err
	}
	stack := p.UndoStack()
	turn, err := stack.Lock()
	if err != nil {
		return err
	}
	defer turn.Close()
	e, err := stack.Top(journal.Applying)
	if err == nil && e != nil {
		e.After, _ = p.Checkout.ImageAfter(e.Before, e.After) // what cannot be vouched for is dropped
		err = settle(stack, *e)
	}
	if err != nil {
		return err
	}
	return use(stack)
}

func settle(stack journal.UndoStack, e journal.Entry) error {
	if e.After != "" {
		e.Stage = journal.Done
		return stack.Enter(e)
	}
	e.Stage = journal.Dropped
	return stack.Put(e)
}

// Apply makes the change from base to another commit in the user's files, uncommitted,
// so that Undo can take it back. After a *checkout.Obstacle nothing has changed.
func Apply(p *project.Project, title, base, change string) error {
	if p.Lent() {
		return errLent
	}
	return withStack(p, func(stack journal.UndoStack) (err error) {
		e := journal.Entry{Name: rand.Text(), Title: text.Line(title, 72), Stage: journal.Applying}
		after, err := p.Checkout.ApplyReversibly(base, change, func(before, tree string) error {
			e.Before, e.After = before, tree
			return stack.Put(e)
		})
		if err != nil || after == "" {
			return err
		}
		e.After = after
		return settle(stack, e)
	})
}

// Undo takes back the newest applied proposal or landed job, whole or not at
// all, and says which that was.
func Undo(ctx context.Context, p *status.Reader) (what string, err error) {
	return reverse(ctx, p, journal.Done, journal.Undone)
}

// Redo takes back the latest Undo.
func Redo(ctx context.Context, p *status.Reader) (what string, err error) {
	return reverse(ctx, p, journal.Undone, journal.Done)
}

func reverse(ctx context.Context, p *status.Reader, from, to journal.Stage) (what string, err error) {
	none, verb := ErrNothingToUndo, "undone"
	if to == journal.Done {
		none, verb = ErrNothingToRedo, "redone"
	}
	err = withStack(p.Project, func(stack journal.UndoStack) error {
		e, err := stack.Top(from)
		if err != nil {
			return err
		}
		if e == nil {
			return none
		}
		what, e.Stage = e.Title, to
		isJob := e.Before == ""
		switch {
		case isJob:
			what = e.Name + ": " + e.Title
			err = reverseJob(ctx, p, *e)
		case p.Lent():
			err = errLent
		case to == journal.Undone:
			err = p.Checkout.Restore(e.After, e.Before)
		default:
			err = p.Checkout.Restore(e.Before, e.After)
		}
		if err != nil {
			return fmt.Errorf("%q was not %s: %w", what, verb, err)
		}
		if isJob { // its landing has moved the entry
			return nil
		}
		return stack.Put(*e)
	})
	return what, err
}

// reverseJob brings a job to its entry's stage by reverting its last commit,
// through the checks.
func reverseJob(ctx context.Context, p *status.Reader, e journal.Entry) error {
	v, err := p.Job(e.Name)
	if err != nil {
		return err
	}
	arrived := func(t work.Task) bool { return (t.Mark == work.Done) == (e.Stage == journal.Done) }
	t, err := finishLanding(ctx, Of(v))
	if err != nil || arrived(*t) {
		return err
	}
	on := core.On{Task: e.Name}
	var intent core.Intent = core.Undo{On: on}
	if e.Stage == journal.Done {
		revert, err := p.Revert("", e.After)
		if err != nil {
			return err
		}
		intent = core.Redo{On: on, Work: *revert, Subject: `Reapply "` + e.Title + `"`}
	}
	driven, err := Of(v).Drive(ctx, nil, intent, showNothing)
	switch t := driven.Record; {
	case err != nil || arrived(t):
		return err
	case t.Hold() != nil:
		return errors.New(t.Hold().Reason)
	case t.Failure != nil:
		return errors.New(status.DescribeFailure(t.Failure))
	}
	return ErrLeftUndone
}
