package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/checkout"
	"ralph/internal/control"
	"ralph/internal/git"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// apply puts a proposal in the user's files, less the files that they left.
func (r *repl) apply(c change, left []git.FileStat) error {
	leftOut := change{files: left}.paths()
	work, err := r.project.Repo.Filter(c.from, c.to, func(path string) bool { return !slices.Contains(leftOut, path) })
	if err == nil {
		err = control.Apply(r.project.Project, r.title, c.from, work)
	}
	if obstacle, ok := errors.AsType[*checkout.Obstacle](err); ok {
		return fmt.Errorf("nothing was changed, because the proposal conflicts with your files: %w.\n"+
			"It is kept: /apply tries again, /discard drops it, or ask the agent to resolve the conflict", obstacle)
	}
	if err != nil {
		return err
	}
	remark, done := "I applied your proposal to my files.", "Applied "+text.Count(len(c.files)-len(left), "file")
	if left != nil {
		remark += " I left out its changes to: " + strings.Join(leftOut, ", ")
		done += fmt.Sprintf(" and left %d", len(left))
	}
	r.title = ""
	return errors.Join(r.Discard(remark), r.decided("%s, uncommitted. /undo takes it back.", done))
}

// remind says so if a proposal is waiting.
func (r *repl) remind() {
	if c, _ := r.proposed(); len(c.files) > 0 {
		r.say(render.Yellow, "A proposal for %s is waiting: /diff, /apply or /discard, or say more.", c.size())
	}
}

var errNoProposal = errors.New("there is no proposal")

// applyWaiting is /apply. What the user has not seen is shown and asked about first.
func (r *repl) applyWaiting(ctx context.Context, _ string) error {
	c, err := r.proposed()
	switch {
	case err != nil:
		return err
	case len(c.files) == 0:
		return errNoProposal
	case c.to == r.seen:
		return r.apply(c, nil)
	}
	defer func(p pace) { r.pace = p }(r.pace)
	r.pace = interactive
	return r.review(ctx, roles[0])
}

func (r *repl) discard(context.Context, string) error {
	if p, err := r.Proposal(); p == nil {
		return cmp.Or(err, errNoProposal)
	}
	r.title = ""
	return errors.Join(r.Discard("I dropped your proposal, so my files do not have it."), r.decided("Dropped the proposal. Your files are as they were."))
}

// diff is /diff.
func (r *repl) diff(context.Context, string) error {
	c, err := r.proposed()
	if len(c.files) > 0 {
		r.seen = c.to
		return cmp.Or(err, r.show("Proposal: "+c.size(), c, render.Patch))
	}
	if c, err = r.uncommitted(); err != nil {
		return err
	}
	if len(c.files) == 0 {
		r.say(render.Plain, "There is no proposal, and you have no uncommitted changes.")
		return nil
	}
	return r.show("Your uncommitted changes: "+c.size(), c, render.Patch)
}

func (r *repl) undo(ctx context.Context, _ string) error { return r.travel(ctx, "Undid", control.Undo) }
func (r *repl) redo(ctx context.Context, _ string) error { return r.travel(ctx, "Redid", control.Redo) }

func (r *repl) travel(ctx context.Context, did string, move func(context.Context, *status.Reader) (string, error)) error {
	var what string
	err := r.interruptibly(ctx, "working", func(ctx context.Context) (err error) {
		what, err = move(ctx, r.project)
		return err
	})
	if err != nil {
		return err
	}
	if p, _ := r.Proposal(); p == nil { // the agent would think that its change is still there
		err = r.Discard("I " + strings.ToLower(did) + " this change: " + what)
	}
	return errors.Join(err, r.decided("%s: %s", did, what))
}
