package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"ralph/internal/checkout"
	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/text"
)

// The ends of the ledger.
var (
	ErrNothingToUndo = errors.New("there is nothing to undo")
	ErrNothingToRedo = errors.New("there is nothing to redo")
)

var errLent = &checkout.Obstacle{Reason: "an agent is at work in your checkout; try again when its build has ended"}

// checkoutName tells the user's checkouts apart, and survives a move.
func (p *Project) checkoutName() string { return string(p.scopeOf("checkout", "")) }

func (p *Project) ledger() journal.Ledger { return p.journal.Ledger(p.checkoutName()) }

// withLedger calls use in turn with every other ralph, once any Apply that was
// cut short has been settled.
func (p *Project) withLedger(use func(journal.Ledger) error) error {
	if err := p.refuseInTurn(); err != nil {
		return err
	}
	ledger := p.ledger()
	turn, err := ledger.Lock()
	if err != nil {
		return err
	}
	defer turn.Close()
	e, err := ledger.Top(journal.Applying)
	if err == nil && e != nil {
		e.After, _ = p.Checkout.ImageAfter(e.Before, e.After) // what cannot be vouched for is dropped
		err = settle(ledger, *e)
	}
	if err != nil {
		return err
	}
	return use(ledger)
}

func settle(ledger journal.Ledger, e journal.Entry) error {
	if e.Stage = journal.Done; e.After != "" {
		return ledger.Enter(e)
	}
	e.Stage = journal.Dropped
	return ledger.Put(e)
}

// Apply makes the change from base to work in the user's files, uncommitted,
// so that Undo can take it back. After a *checkout.Obstacle nothing has changed.
func (p *Project) Apply(title, base, work string) error {
	if p.Lent() {
		return errLent
	}
	return p.withLedger(func(ledger journal.Ledger) (err error) {
		e := journal.Entry{Name: rand.Text(), Title: text.Line(title, titleWidth), Stage: journal.Applying}
		after, err := p.Checkout.ApplyReversibly(base, work, func(before, tree string) error {
			e.Before, e.After = before, tree
			return ledger.Put(e)
		})
		if err != nil || after == "" {
			return err
		}
		e.After = after
		return settle(ledger, e)
	})
}

// Undo takes back the newest applied proposal or landed job, whole or not at
// all, and says which that was.
func (p *Project) Undo(ctx context.Context) (what string, err error) {
	return p.reverse(ctx, journal.Done, journal.Undone, ErrNothingToUndo, "undone")
}

// Redo takes back the latest Undo.
func (p *Project) Redo(ctx context.Context) (what string, err error) {
	return p.reverse(ctx, journal.Undone, journal.Done, ErrNothingToRedo, "redone")
}

func (p *Project) reverse(ctx context.Context, from, to journal.Stage, none error, verb string) (what string, err error) {
	err = p.withLedger(func(ledger journal.Ledger) error {
		e, err := ledger.Top(from)
		if err != nil {
			return err
		} else if e == nil {
			return none
		}
		what, e.Stage = e.Title, to
		switch {
		case e.Before == "":
			what = e.Name + ": " + e.Title
			err = p.reverseJob(ctx, *e) // its landing moves the entry
		case p.Lent():
			err = errLent
		case to == journal.Undone:
			err = p.Checkout.Restore(e.After, e.Before)
		default:
			err = p.Checkout.Restore(e.Before, e.After)
		}
		if err != nil {
			return fmt.Errorf("%q was not %s: %w", what, verb, err)
		} else if e.Before == "" {
			return nil
		}
		return ledger.Put(*e)
	})
	return what, err
}

// reverseJob brings a job to its entry's stage by reverting its last commit,
// through the checks.
func (p *Project) reverseJob(ctx context.Context, e journal.Entry) error {
	b, err := p.jobBoard(e.Name)
	if err != nil {
		return err
	}
	arrived := func(it core.Item) bool { return (it.Mark == core.Done) == (e.Stage == journal.Done) }
	it, err := b.finishLanding(ctx)
	if err != nil || arrived(it) {
		return err
	}
	on := core.On{Task: e.Name}
	var intent core.Intent = core.Undo{On: on}
	if e.Stage == journal.Done {
		work, err := (&Run{Project: p}).revert(e.After)
		if err != nil {
			return err
		}
		intent = core.Redo{On: on, Work: *work, Subject: `Reapply "` + e.Title + `"`}
	}
	driven, err := b.Drive(ctx, nil, intent, func(string, LogEntry) {})
	switch it := driven.Item; {
	case err != nil || arrived(it):
		return err
	case it.Hold != nil:
		return errors.New(it.Hold.Reason)
	case it.Failure != nil:
		return errors.New(DescribeFailure(it.Failure))
	}
	return ErrLeftUndone
}

// jobTarget is a branch whose landings are entered in the ledger.
type jobTarget struct {
	*branchTarget
	ledger journal.Ledger
}

func (t jobTarget) deliver(ctx context.Context, j job) error {
	if err := t.branchTarget.deliver(ctx, j); err != nil {
		return err
	}
	e := journal.Entry{Name: j.Task, Title: j.it.Title, Stage: journal.Done, After: j.it.Candidate.Commit}
	switch {
	case j.it.Undo:
		e.Stage = journal.Undone
	case j.it.Turn != nil: // new work, and no redo
		return t.ledger.Enter(e)
	}
	return t.ledger.Put(e)
}
