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

// revisit is how long an issue is left alone when its visit has failed, or another ralph has it.
const revisit = 10 * time.Minute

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
		tasksChanged := i.isBegun() && i.summary != i.summaryIn(run)
		if ctx.Err() == nil && (i.news || tasksChanged) {
			d.visit(ctx, i, false)
		}
	}
}

func (d *Issues) serve(ctx context.Context, w wanted) {
	if i := d.issues[w.number]; i != nil && (!i.ready || !i.hasBranch()) {
		d.visit(ctx, i, true)
	}
	close(w.done)
}

// visit syncs an issue, and shows the run what came of it. One issue's trouble holds up no other, and is looked
// into again later.
func (d *Issues) visit(ctx context.Context, i *issue, wanted bool) {
	var run *core.State
	problem := d.site.retryOne(ctx, func() error {
		run, _ = d.begin()
		return errors.Join(d.sync(ctx, i, run, wanted), i.save())
	})
	if ctx.Err() != nil {
		return
	}
	if problem != nil {
		i.postpone(problem, wanted)
	}
	i.problem = problem
	d.show(i)
	d.visited = true
	if i.isBegun() {
		d.wake()
		d.noteRest(i, run)
	}
	if !i.pull.Issue.Left.IsZero() { // another label's build may take it from here
		delete(d.issues, i.number())
	}
}

// postpone follows a visit that has failed. Tasks go on if their branch is ready.
func (i *issue) postpone(problem error, wanted bool) {
	if i.problem == nil || i.problem.Error() != problem.Error() {
		i.site.Tell(fmt.Sprintf("#%d: %v", i.number(), problem))
	}
	i.lookAgain = false
	i.again = time.Now().Add(revisit)
	if wanted || !i.ready {
		i.ready = false
		i.pull.Issue.Trouble = text.Line(problem.Error(), 300)
		_ = i.save() // only status would lack it
	}
}

// noteRest calls Rests once for each time that an issue's tasks have moved, and then come to rest.
func (d *Issues) noteRest(i *issue, run *core.State) {
	summary, part := i.summaryIn(run), i.partOf(run)
	atRest := settled(part, i.pull) && !i.isWindingDown(run)
	if i.ready && !atRest || i.summary != "" && i.summary != summary {
		i.moved = true
	}
	i.summary = summary
	if i.moved && atRest {
		i.moved = false
		d.Rests(part, *i.copy(), i.problem)
	}
}

// sync brings an issue and the forge up to date with each other, and takes the issue if the run has wanted it.
func (d *Issues) sync(ctx context.Context, i *issue, run *core.State, wanted bool) error {
	known, began := &i.pull.Issue, time.Now()
	known.Trouble = ""
	i.news = false
	if i.owesFollowUp(run) {
		i.startAfterMerge()
	}
	if err := d.read(ctx, i, wanted); err != nil {
		return err
	}
	if !known.Left.IsZero() || i.isWindingDown(run) {
		return nil
	}
	begun := i.isBegun()
	// A refusal is explained on the issue, unless an outsider's label could then make ralph post.
	refused := known.Refused != "" && known.Refused != notAWriter && known.Gone == ""
	if begun || wanted && i.isFree() || refused && len(i.pull.Posted) == 0 {
		if err := d.claimAndLook(ctx, i, run); err != nil {
			return err
		}
	}
	if i.owesFollowUp(run) { // the look has found the pull request merged
		return d.sync(ctx, i, run, wanted)
	}
	if known.Gone != "" {
		known.Left = time.Now().Round(0)
	}
	i.planNextVisit(began, begun || refused)
	return nil
}

// planNextVisit follows a visit. One that began within a second of a change may have missed the next change,
// which no poll would show. That matters only for an issue that is watched.
func (i *issue) planNextVisit(began time.Time, watched bool) {
	if i.justChanged && watched {
		i.settles = time.Now().Add(time.Second)
	}
	i.justChanged = false
	switch {
	case i.pull.Issue.Elsewhere:
		i.again = time.Now().Add(revisit)
	case began.Before(i.settles):
		i.again = i.settles
	default:
		i.again = time.Time{}
	}
}

// read takes in whether an issue still has its label, what that orders, and whether another ralph still has it.
func (d *Issues) read(ctx context.Context, i *issue, wanted bool) error {
	known, listed := &i.pull.Issue, i.listed.Number != 0
	if known.Elsewhere {
		if err := d.claims.List(ctx); err != nil {
			return err
		}
		known.Elsewhere = d.claims.HeldByOther(i.number())
	}
	if listed {
		i.readListed()
	}
	if i.needsNoLabel() {
		return nil
	}
	if !listed && known.Gone == "" {
		if err := i.readAbsence(ctx); err != nil {
			return err
		}
	}
	changed := known.Gone != "" || !known.Seen.Equal(i.listed.Updated)
	// One that only waits for its turn is read when it is taken, so until then it can do without.
	affordable := i.isBegun() || known.Halt() != "" || d.earlyReads > 0
	due := listed && (!i.again.IsZero() || changed && affordable)
	if due || wanted && i.isFree() {
		d.earlyReads--
		return i.readLabel(ctx)
	}
	return nil
}

// claimAndLook keeps the claim for as long as there may be more to do on the issue's branch.
func (d *Issues) claimAndLook(ctx context.Context, i *issue, run *core.State) error {
	mine, err := d.claims.Take(ctx, i.pull.Issue)
	if err != nil {
		return err
	}
	i.pull.Issue.Elsewhere = !mine
	if !mine {
		i.ready = false
		return nil
	}
	if err := i.look(ctx, run, false); err != nil {
		return err
	}
	if !i.isBegun() || i.pull.Issue.Gone == wasClosed {
		return d.claims.Release(ctx, i.number())
	}
	return nil
}
