package repl

import (
	"context"
	"errors"
	"fmt"
	"io"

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

// review shows the proposal and does with it as the user says, over as many
// rounds as they like.
func (r *repl) review(ctx context.Context, ro role) error {
	for again := true; again; {
		c, err := r.present(ctx, ro)
		if err != nil || len(c.files) == 0 {
			return err
		}
		if r.pace == dryRun {
			r.remind()
			return nil
		}
		if again, err = r.decide(ctx, ro, c); err != nil {
			return err
		}
	}
	return nil
}

// present shows the proposal, and whether it passes the checks.
func (r *repl) present(ctx context.Context, ro role) (change, error) {
	for {
		c, err := r.proposed()
		if err != nil {
			return c, err
		}
		if len(c.files) == 0 {
			r.say(render.Plain, "Nothing is left of the proposal.")
			return c, nil
		}
		draw := render.Patch
		if ro == refactorer {
			draw = render.BeforeAndAfter
		}
		if err := r.show("Proposal: "+c.size(), c, draw); err != nil {
			return c, err
		}
		r.seen = c.to
		if _, err := r.check(ctx); errors.Is(err, errInterrupted) {
			r.say(render.Yellow, "The checks did not finish.")
		} else if err != nil {
			r.say(render.Yellow, "The checks could not run: %v", err)
		}
		// A check takes in any edits to the workspace, which the user must see too.
		if p, err := r.Proposal(); err != nil || p != nil && p.Commit == c.to {
			return c, err
		}
	}
}

// decide asks what to do with a proposal, and reports whether it has changed
// and is to be shown again.
func (r *repl) decide(ctx context.Context, ro role, c change) (again bool, err error) {
	for {
		answer, err := r.ask(ctx, "Apply this change?", decisions...)
		switch answer {
		case "yes":
			return false, r.apply(c, nil)
		case "no":
			return r.turnDown(ctx, ro)
		case "view":
			return r.pickFiles(ctx, ro, c)
		case "quit":
			return false, io.EOF
		case "edit":
			if err = r.editProposal(c); err == nil {
				return true, nil
			}
			r.complain(err)
		default:
			return false, err
		}
	}
}

func (r *repl) turnDown(ctx context.Context, ro role) (again bool, err error) {
	feedback, err := r.askFeedback(ctx, "drop the proposal")
	if feedback != "" && err == nil {
		if _, err = r.turn(ctx, ro, feedback); errors.Is(err, errInterrupted) {
			return false, err
		}
		r.complain(err) // the proposal is still there to decide on
		return true, nil
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	return false, errors.Join(err, r.discard(ctx, ""))
}

// pickFiles shows each file's diff, and applies those that the user takes.
func (r *repl) pickFiles(ctx context.Context, ro role, c change) (again bool, err error) {
	var left []git.FileStat
	for i, file := range c.files {
		patch, err := r.patchOf(c, file.Paths()...)
		if err != nil {
			return false, err
		}
		if err := r.show(fmt.Sprintf("File %d of %d", i+1, len(c.files)), change{files: c.files[i : i+1], patch: patch}, render.Patch); err != nil {
			return false, err
		}
		take, err := r.confirm(ctx, "Take this file?")
		if err != nil {
			return false, err
		}
		if !take {
			left = append(left, file)
		}
	}
	if len(left) == len(c.files) {
		r.say(render.Plain, "You took no file.")
		return r.decide(ctx, ro, c)
	}
	return false, r.apply(c, left)
}
