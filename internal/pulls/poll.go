package pulls

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"ralph/internal/core"
	"ralph/internal/forge"
	"ralph/internal/project"
)

// ciReads bounds the pull requests whose CI one poll asks about. A result moves no time of change.
const ciReads = 3

// earlyReads bounds the issues whose text one poll freezes before their turn, so that a backlog costs only its list.
const earlyReads = 5

// poll finds out which issues have news. However many there are, it costs the pages of their
// list, one list of what else has changed, the base's tip, and a few results of CI.
func (d *Issues) poll(ctx context.Context, run *core.State) error {
	listed, err := d.site.forge.Issues(ctx, d.label)
	if err != nil {
		return err
	}
	if err := d.claims.KeepAlive(ctx); err != nil {
		return err
	}
	d.earlyReads = earlyReads
	byNumber := map[int]forge.Issue{}
	for _, one := range listed {
		byNumber[one.Number] = one
		if d.issues[one.Number] == nil {
			if err := d.add(one); err != nil {
				return err
			}
		}
	}
	for number, i := range d.issues {
		one := byNumber[number]
		if !one.Updated.Equal(i.listed.Updated) || !slices.Equal(one.Blockers, i.listed.Blockers) {
			i.noteChange()
		}
		i.listed = one
		lost := i.ready && (d.claims.HeldByOther(number) || !i.hasBranch())
		due := !i.again.IsZero() && time.Now().After(i.again)
		if i.lookAgain || lost || due {
			i.news = true
		}
	}
	d.hideLongGone()
	if !d.site.env.Flags.Follow {
		return nil
	}
	return d.pollBranches(ctx, run)
}

// pollBranches asks about the open pull requests, and about the base wherever its moving would change something.
func (d *Issues) pollBranches(ctx context.Context, run *core.State) error {
	open := slices.DeleteFunc(slices.Collect(maps.Values(d.issues)), func(i *issue) bool {
		return i.pull.Number == 0 || i.pull.IsHalted()
	})
	if err := d.pollChanges(ctx, open); err != nil {
		return err
	}
	// One whose visit has failed would fail again at each poll.
	open = slices.DeleteFunc(open, func(i *issue) bool { return i.problem != nil })
	onBase := slices.Clip(open)
	if i := d.issues[project.IssueOf(core.SetbackOf(run).Task)]; i != nil && i.problem == nil {
		onBase = append(onBase, i)
	}
	if err := d.pollBases(ctx, onBase); err != nil {
		return err
	}
	d.pollCI(ctx, slices.DeleteFunc(open, func(i *issue) bool { return i.news || i.tip != i.theirs }))
	return nil
}

func (d *Issues) pollChanges(ctx context.Context, open []*issue) error {
	if len(open) == 0 {
		return nil
	}
	changed, err := d.site.forge.Changed(ctx, d.since)
	if err != nil {
		return err
	}
	for _, i := range open {
		if at, ok := changed[i.pull.Number]; ok && !at.Equal(i.pullSeen) {
			i.pullSeen = at
			i.noteChange()
		}
	}
	for _, at := range changed { // it moves only with the forge's times, so that an idle poll repeats its request
		if at.After(d.since) {
			d.since = at
		}
	}
	return nil
}

func (d *Issues) pollBases(ctx context.Context, issues []*issue) (err error) {
	tips := map[string]string{}
	for _, i := range issues {
		base := i.pull.Base
		if _, known := tips[base]; !known {
			if tips[base], err = d.site.base.Tip(ctx, base); err != nil {
				return err
			}
		}
		if tips[base] != i.base {
			i.news = true
		}
	}
	return nil
}

// pollCI asks more often about a pull request that changed more lately.
func (d *Issues) pollCI(ctx context.Context, quiet []*issue) {
	now := time.Now()
	overdue := func(i *issue) float64 { return float64(now.Sub(i.ciRead)) / float64(now.Sub(i.changed)+1) }
	slices.SortFunc(quiet, func(a, b *issue) int { return cmp.Compare(overdue(b), overdue(a)) })
	for _, i := range quiet[:min(len(quiet), ciReads)] {
		i.ciRead = now
		results, err := d.site.forge.Results(ctx, i.tip)
		if err != nil { // it may be this commit's alone, so it is left to a visit
			i.news = true
		} else if ci := inShort(results); ci != i.ci {
			i.ci = ci
			i.news, i.changed = true, now
		}
	}
}
