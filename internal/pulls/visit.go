package pulls

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"ralph/internal/core"
	"ralph/internal/text"
)

// inOrder puts the oldest first.
func (d *Issues) inOrder() []*issue {
	return slices.SortedFunc(maps.Values(d.issues), func(a, b *issue) int { return a.number() - b.number() })
}

// visitAll visits the issues that have news, from the forge or from the run. One that the run waits for goes first.
func (d *Issues) visitAll(ctx context.Context) {
	for _, i := range d.inOrder() {
		select {
		case w := <-d.wanted:
			d.serve(ctx, w)
		default:
		}
		run, _ := d.begin()
		if ctx.Err() == nil && (i.news || i.pull.Branch != "" && i.gist != i.gistIn(run)) {
			d.attend(ctx, i, false)
		}
	}
}

func (d *Issues) serve(ctx context.Context, w wanted) {
	if i := d.issues[w.number]; i != nil && (!i.ready || !i.hasBranch()) {
		d.attend(ctx, i, true)
	}
	close(w.done)
}

// attend visits an issue, and shows the run what came of it. One issue's trouble holds up no other, and is looked
// into again later.
func (d *Issues) attend(ctx context.Context, i *issue, wanted bool) {
	var run *core.State
	problem := d.site.patiently(ctx, func() error {
		run, _ = d.begin()
		return d.visit(ctx, i, run, wanted)
	})
	if ctx.Err() != nil {
		return
	}
	if problem != nil && (i.problem == nil || i.problem.Error() != problem.Error()) {
		d.site.Tell(fmt.Sprintf("#%d: %v", i.number(), problem))
	}
	if i.problem = problem; problem != nil {
		i.soon, i.again = false, time.Now().Add(renewal)
	}
	if problem != nil && (wanted || !i.ready) {
		i.ready, i.pull.Issue.Trouble = false, text.Line(problem.Error(), 300)
		_ = i.save() // only status would lack it
	}
	d.show(i)
	if d.visited = true; i.pull.Branch != "" {
		d.wake()
		d.noteRest(i, run)
	}
	if !i.pull.Issue.Left.IsZero() { // another label's build may take it from here
		delete(d.issues, i.number())
	}
}

// noteRest follows a look at an issue's tasks in a run.
func (d *Issues) noteRest(i *issue, run *core.State) {
	gist, part := i.gistIn(run), i.partOf(run)
	settled := i.settled(part) && !i.isWindingDown(run)
	i.moved, i.gist = i.moved || i.ready && !settled || i.gist != "" && i.gist != gist, gist
	if i.moved && settled {
		i.moved = false
		d.Rests(part, *i.copy(), i.problem)
	}
}

// visit brings an issue and the forge up to date with each other, and takes the issue if the run has wanted it.
func (d *Issues) visit(ctx context.Context, i *issue, run *core.State, wanted bool) (err error) {
	defer func() { err = errors.Join(err, i.save()) }()
	known := &i.pull.Issue
	if known.Trouble, i.news = "", false; i.owesFollowUp(run) {
		i.startAfterMerge()
	}
	if err := d.read(ctx, i, wanted); err != nil || !known.Left.IsZero() || i.isWindingDown(run) {
		return err
	}
	begun, refused := i.pull.Branch != "", known.Refused != "" && known.Refused != notAWriter && known.Gone == ""
	if begun || wanted && i.isFree() || refused && len(i.pull.Posted) == 0 {
		if err := d.lookAsHolder(ctx, i, run); err != nil {
			return err
		}
	}
	if i.owesFollowUp(run) { // the look has found the pull request merged
		return d.visit(ctx, i, run, wanted)
	} else if known.Gone != "" {
		known.Left = time.Now().Round(0)
	}
	switch i.again = (time.Time{}); {
	case known.Elsewhere:
		i.again = time.Now().Add(renewal)
	case i.unsettled && (begun || refused):
		i.again = time.Now().Add(time.Second)
	}
	i.unsettled = false
	return nil
}

// read takes in whether an issue still has its label, what that orders, and whether another ralph still has it.
func (d *Issues) read(ctx context.Context, i *issue, wanted bool) (err error) {
	known, listed := &i.pull.Issue, i.listed.Number != 0
	if known.Elsewhere {
		if err := d.claims.list(ctx); err != nil {
			return err
		}
		known.Elsewhere = d.claims.heldByOther(i.number())
	}
	if listed {
		i.list()
	}
	changed := known.Gone != "" || !known.Seen.Equal(i.listed.Updated)
	waits := i.pull.Branch == "" && known.Halt() == "" // it is read when it is taken, so this is only sooner
	switch {
	case i.needsNoLabel():
		return nil
	case !listed && known.Gone == "":
		err = i.leave(ctx)
	}
	due := listed && (!i.again.IsZero() || changed && (!waits || d.earlyReads > 0))
	if err != nil || !due && (!wanted || !i.isFree()) {
		return err
	}
	d.earlyReads--
	return i.read(ctx)
}

// lookAsHolder keeps the claim for as long as there may be more to do on the issue's branch.
func (d *Issues) lookAsHolder(ctx context.Context, i *issue, run *core.State) error {
	mine, err := d.claims.take(ctx, i.pull.Issue)
	if err != nil {
		return err
	} else if i.pull.Issue.Elsewhere = !mine; !mine {
		i.ready = false
		return nil
	}
	if err = i.look(ctx, run, false); err != nil || i.pull.Branch != "" && i.pull.Issue.Gone != wasClosed {
		return err
	}
	return d.claims.release(ctx, i.number())
}

func (i *issue) hasBranch() bool {
	tip, _ := i.site.env.Repo.Tip(i.pull.Branch) // a visit says what is wrong
	return tip != ""
}
