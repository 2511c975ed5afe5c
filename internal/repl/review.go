package repl

import (
	"context"
	"errors"
	"fmt"
	"io"

	"ralph/internal/chat"
	"ralph/internal/git"
	"ralph/internal/render"
)

// reviewer takes the user through a proposal to their decision.
type reviewer struct {
	base
	proposals *proposals
	turns     *turns
}

var decisions = []choice{
	{"yes", "put it in your files, uncommitted"},
	{"no", "drop it, or say what to change"},
	{"edit", "change it in $EDITOR first"},
	{"quit", "leave ralph without applying it"},
	{"view", "see each file in full, and take or leave it"},
}

// review shows the proposal and does with it as the user says, over as many
// rounds as they like.
func (rv *reviewer) review(ctx context.Context, ro role) error {
	for again := true; again; {
		c, err := rv.present(ctx, ro)
		if err != nil || len(c.files) == 0 {
			return err
		}
		if again, err = rv.decide(ctx, ro, c); err != nil {
			return err
		}
	}
	return nil
}

// present shows the proposal, and whether it passes the checks.
func (rv *reviewer) present(ctx context.Context, ro role) (change, error) {
	for {
		c, err := rv.proposals.current()
		if err != nil {
			return c, err
		}
		if len(c.files) == 0 {
			rv.ui.say(render.Plain, "Nothing is left of the proposal.")
			return c, nil
		}
		draw := render.Patch
		if ro == refactorer {
			draw = render.BeforeAndAfter
		}
		if err := rv.ui.show("Proposal: "+c.size(), c, draw); err != nil {
			return c, err
		}
		rv.proposals.seen = c.to
		if _, err := rv.turns.check(ctx); errors.Is(err, errInterrupted) {
			rv.ui.say(render.Yellow, "The checks did not finish.")
		} else if err != nil {
			rv.ui.say(render.Yellow, "The checks could not run: %v", err)
		}
		// A check takes in any edits to the workspace, which the user must see too.
		if p, err := rv.chat.Proposal(); err != nil || p != nil && p.Commit == c.to {
			return c, err
		}
	}
}

// decide asks what to do with a proposal, and reports whether it has changed
// and is to be shown again.
func (rv *reviewer) decide(ctx context.Context, ro role, c change) (again bool, err error) {
	for {
		answer, err := rv.ui.ask(ctx, "Apply this change?", decisions...)
		switch answer {
		case "yes":
			return false, rv.proposals.apply(c, nil)
		case "no":
			return rv.turnDown(ctx, ro)
		case "view":
			return rv.pickFiles(ctx, ro, c)
		case "quit":
			return false, io.EOF
		case "edit":
			if err = rv.proposals.edit(c); err == nil {
				return true, nil
			}
			rv.ui.complain(err)
		default:
			return false, err
		}
	}
}

func (rv *reviewer) turnDown(ctx context.Context, ro role) (again bool, err error) {
	feedback, err := rv.ui.askFeedback(ctx, "drop the proposal")
	if feedback != "" && err == nil {
		if _, err = rv.turns.run(ctx, ro, feedback); errors.Is(err, errInterrupted) {
			return false, err
		}
		rv.ui.complain(err) // the proposal is still there to decide on
		return true, nil
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	return false, errors.Join(err, rv.proposals.discard(ctx, ""))
}

// pickFiles shows each file's diff, and applies those that the user takes.
func (rv *reviewer) pickFiles(ctx context.Context, ro role, c change) (again bool, err error) {
	var left []git.FileStat
	for i, file := range c.files {
		patch, err := c.diff(rv.project.Repo, file.Paths()...)
		if err != nil {
			return false, err
		}
		one := change{files: c.files[i : i+1], patch: patch}
		if err := rv.ui.show(fmt.Sprintf("File %d of %d", i+1, len(c.files)), one, render.Patch); err != nil {
			return false, err
		}
		take, err := rv.ui.confirm(ctx, "Take this file?")
		if err != nil {
			return false, err
		}
		if !take {
			left = append(left, file)
		}
	}
	if len(left) == len(c.files) {
		rv.ui.say(render.Plain, "You took no file.")
		return rv.decide(ctx, ro, c)
	}
	if left != nil {
		if sound, err := rv.checkPart(ctx, c, left); err != nil || !sound {
			return err == nil, err
		}
	}
	return false, rv.proposals.apply(c, left)
}

// checkPart checks the files that the user took, without the rest, and reports whether to apply them.
func (rv *reviewer) checkPart(ctx context.Context, c change, left []git.FileStat) (bool, error) {
	part, err := rv.proposals.part(c, left)
	if err != nil {
		return false, err
	}
	rv.ui.say(render.Plain, "Checking just what you took.")
	switch verdict, err := rv.turns.checkPart(ctx, part); {
	case errors.Is(err, chat.ErrEdited):
		rv.ui.say(render.Yellow, "The proposal has changed since it was shown.")
		return false, nil
	case errors.Is(err, errInterrupted):
		rv.ui.say(render.Yellow, "The checks did not finish.")
	case err != nil:
		rv.ui.say(render.Yellow, "The checks could not run: %v", err)
	case verdict.Failure == nil:
		return true, nil
	}
	return rv.ui.confirm(ctx, "Apply what you took all the same?")
}

// applyWaiting is /apply. What the user has not seen is shown and asked about first.
func (rv *reviewer) applyWaiting(ctx context.Context, _ string) error {
	c, err := rv.proposals.current()
	switch {
	case err != nil:
		return err
	case len(c.files) == 0:
		return errNoProposal
	case c.to == rv.proposals.seen:
		return rv.proposals.apply(c, nil)
	}
	return rv.review(ctx, roles[0])
}
