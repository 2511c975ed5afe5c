package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/checkout"
	"ralph/internal/control"
	"ralph/internal/git"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// proposals takes the user through the change that waits for them, and puts it in their files or takes it out again.
type proposals struct {
	base
	turns *turns
	seen  string // its commit, as it was last shown
}

// current is the proposal, and has no files if there is none.
func (ps *proposals) current() (change, error) {
	p, err := ps.chat.Proposal()
	if p == nil {
		return change{}, err
	}
	return changeOf(ps.project.Repo, p.Base, p.Commit)
}

// part returns a commit of a proposal, less some of its files.
func (ps *proposals) part(c change, left []git.FileStat) (string, error) {
	leftOut := change{files: left}.paths()
	return ps.project.Repo.Filter(c.from, c.to, func(path string) bool { return !slices.Contains(leftOut, path) })
}

// apply puts a proposal in the user's files, less the files that they left.
func (ps *proposals) apply(c change, left []git.FileStat) error {
	work, err := ps.part(c, left)
	if err == nil {
		err = control.Apply(ps.project.Project, ps.turns.title, c.from, work)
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
		remark += " I left out its changes to: " + strings.Join(change{files: left}.paths(), ", ")
		done += fmt.Sprintf(" and left %d", len(left))
	}
	ps.turns.title = ""
	return errors.Join(ps.chat.Discard(remark), ps.ui.decided("%s, uncommitted. /undo takes it back.", done))
}

func (ps *proposals) remind() {
	if c, _ := ps.current(); len(c.files) > 0 {
		ps.ui.say(render.Yellow, "A proposal for %s is waiting: /diff, /apply or /discard, or say more.", c.size())
	}
}

var errNoProposal = errors.New("there is no proposal")

func (ps *proposals) discard(context.Context, string) error {
	if p, err := ps.chat.Proposal(); p == nil {
		return cmp.Or(err, errNoProposal)
	}
	ps.turns.title = ""
	err := ps.chat.Discard("I dropped your proposal, so my files do not have it.")
	return errors.Join(err, ps.ui.decided("Dropped the proposal. Your files are as they were."))
}

func (ps *proposals) diff(context.Context, string) error {
	c, err := ps.current()
	if len(c.files) > 0 {
		ps.seen = c.to
		return cmp.Or(err, ps.ui.show("Proposal: "+c.size(), c, render.Patch))
	}
	if err == nil {
		c, err = uncommitted(ps.project)
	}
	if err != nil {
		return err
	}
	if len(c.files) == 0 {
		ps.ui.say(render.Plain, "There is no proposal, and you have no uncommitted changes.")
		return nil
	}
	return ps.ui.show("Your uncommitted changes: "+c.size(), c, render.Patch)
}

// undoer is control.Undo or control.Redo.
type undoer func(context.Context, *status.Reader) (what string, err error)

func (ps *proposals) undoWith(move undoer, did string) func(context.Context, string) error {
	return func(ctx context.Context, _ string) error {
		var what string
		err := ps.ui.interruptibly(ctx, "working", func(ctx context.Context) (err error) {
			what, err = move(ctx, ps.project)
			return err
		})
		if err != nil {
			return err
		}
		if p, _ := ps.chat.Proposal(); p == nil { // the agent would think that its change is still there
			err = ps.chat.Discard("I " + strings.ToLower(did) + " this change: " + what)
		}
		return errors.Join(err, ps.ui.decided("%s: %s", did, what))
	}
}

// edit opens the proposal's text files in its workspace, and takes in the edits.
func (ps *proposals) edit(c change) error {
	p, err := ps.chat.Proposal()
	if p == nil {
		return cmp.Or(err, errNoProposal)
	}
	var files []string
	for _, file := range c.files {
		// A link could lead the editor to any file at all.
		path := filepath.Join(p.Workspace, file.Path)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && !file.Binary && p.Workspace != "" {
			files = append(files, path)
		}
	}
	if files == nil {
		return errors.New("the proposal has no text file to edit")
	}
	if err := ps.ui.edit(p.Workspace, files...); err != nil {
		return err
	}
	return ps.chat.Collect()
}
