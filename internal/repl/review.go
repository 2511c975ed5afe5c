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

var decisions = []choice{
	{"yes", "put it in your files, uncommitted"},
	{"no", "drop it, or say what to change"},
	{"edit", "change it in $EDITOR first"},
	{"quit", "leave ralph without applying it"},
	{"view", "see each file in full, and take or leave it"},
}

// review shows the proposal and does with it as the user says, over any number of rounds.
func (ps *proposals) review(ctx context.Context, ro role) error {
	for again := true; again; {
		c, err := ps.present(ctx, ro)
		if err != nil || len(c.files) == 0 {
			return err
		}
		if again, err = ps.decide(ctx, ro, c); err != nil {
			return err
		}
	}
	return nil
}

// present shows the proposal, and whether it passes the checks.
func (ps *proposals) present(ctx context.Context, ro role) (change, error) {
	for {
		c, err := ps.current()
		if err != nil {
			return c, err
		}
		if len(c.files) == 0 {
			ps.ui.say(render.Plain, "Nothing is left of the proposal.")
			return c, nil
		}
		draw := render.Patch
		if ro == refactorer {
			draw = render.BeforeAndAfter
		}
		if err := ps.ui.show("Proposal: "+c.size(), c, draw); err != nil {
			return c, err
		}
		ps.seen = c.to
		if _, err := ps.turns.check(ctx, ""); err != nil {
			ps.sayUnchecked(err)
		}
		// A check takes in any edits to the workspace, which the user must see too.
		if p, err := ps.chat.Proposal(); err != nil || p != nil && p.Commit == c.to {
			return c, err
		}
	}
}

func (ps *proposals) sayUnchecked(why error) {
	if errors.Is(why, errInterrupted) {
		ps.ui.say(render.Yellow, "The checks did not finish.")
	} else {
		ps.ui.say(render.Yellow, "The checks could not run: %v", why)
	}
}

// decide asks what to do with a proposal, and reports whether it has changed and is to be shown again.
func (ps *proposals) decide(ctx context.Context, ro role, c change) (again bool, err error) {
	for {
		answer, err := ps.ui.ask(ctx, "Apply this change?", decisions...)
		switch answer {
		case "yes":
			return false, ps.apply(c, nil)
		case "no":
			return ps.turnDown(ctx, ro)
		case "view":
			return ps.pickFiles(ctx, ro, c)
		case "quit":
			return false, io.EOF
		case "edit":
			if err = ps.edit(c); err == nil {
				return true, nil
			}
			ps.ui.complain(err)
		default:
			return false, err
		}
	}
}

func (ps *proposals) turnDown(ctx context.Context, ro role) (again bool, err error) {
	feedback, err := ps.ui.askFeedback(ctx, "drop the proposal")
	if feedback != "" && err == nil {
		if _, err = ps.turns.run(ctx, ro, feedback); errors.Is(err, errInterrupted) {
			return false, err
		}
		ps.ui.complain(err) // the proposal is still there to decide on
		return true, nil
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	return false, errors.Join(err, ps.discard(ctx, ""))
}

// pickFiles shows each file's diff, and applies those that the user takes.
func (ps *proposals) pickFiles(ctx context.Context, ro role, c change) (again bool, err error) {
	var left []git.FileStat
	for i, file := range c.files {
		patch, err := c.diff(ps.project.Repo, file.Paths()...)
		if err != nil {
			return false, err
		}
		one := change{files: c.files[i : i+1], patch: patch}
		if err := ps.ui.show(fmt.Sprintf("File %d of %d", i+1, len(c.files)), one, render.Patch); err != nil {
			return false, err
		}
		take, err := ps.ui.confirm(ctx, "Take this file?")
		if err != nil {
			return false, err
		}
		if !take {
			left = append(left, file)
		}
	}
	if len(left) == len(c.files) {
		ps.ui.say(render.Plain, "You took no file.")
		return ps.decide(ctx, ro, c)
	}
	if left != nil {
		if sound, err := ps.checkPart(ctx, c, left); err != nil || !sound {
			return err == nil, err
		}
	}
	return false, ps.apply(c, left)
}

// checkPart checks the files that the user took, without the rest, and reports whether to apply them.
func (ps *proposals) checkPart(ctx context.Context, c change, left []git.FileStat) (bool, error) {
	part, err := ps.part(c, left)
	if err != nil {
		return false, err
	}
	ps.ui.say(render.Plain, "Checking just what you took.")
	switch verdict, err := ps.turns.check(ctx, part); {
	case errors.Is(err, chat.ErrEdited):
		ps.ui.say(render.Yellow, "The proposal has changed since it was shown.")
		return false, nil
	case err != nil:
		ps.sayUnchecked(err)
	case verdict.Failure == nil:
		return true, nil
	}
	return ps.ui.confirm(ctx, "Apply what you took all the same?")
}

// applyWaiting is /apply. What the user has not seen is shown and asked about first.
func (ps *proposals) applyWaiting(ctx context.Context, _ string) error {
	c, err := ps.current()
	switch {
	case err != nil:
		return err
	case len(c.files) == 0:
		return errNoProposal
	case c.to == ps.seen:
		return ps.apply(c, nil)
	}
	return ps.review(ctx, roles[0])
}
