package pulls

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"ralph/internal/forge"
	"ralph/internal/project"
)

// ciReads bounds the pull requests whose CI one poll asks about. A result moves no time of change.
const ciReads = 3

// earlyReads bounds the issues whose text one poll freezes before their turn, so that a backlog costs only its list.
const earlyReads = 5

// poll finds out which issues have news. However many there are, it costs the pages of their
// list, one list of what else has changed, the base's tip, and a few results of CI.
func (d *Issues) poll(ctx context.Context) error {
	listed, err := d.site.forge.Issues(ctx, d.label)
	if err != nil {
		return err
	}
	if d.claims.listed = nil; !d.claims.renewed.IsZero() {
		if err := d.claims.renew(ctx); err != nil {
			return err
		}
	}
	d.earlyReads = earlyReads
	now := map[int]forge.Issue{}
	for _, one := range listed {
		if now[one.Number] = one; d.issues[one.Number] == nil {
			if err := d.meet(one); err != nil {
				return err
			}
		}
	}
	for number, i := range d.issues {
		one := now[number]
		if !one.Updated.Equal(i.listed.Updated) || !slices.Equal(one.Blockers, i.listed.Blockers) {
			i.note()
		}
		lost := i.ready && (d.claims.heldByOther(number) || !i.hasBranch())
		i.listed, i.news = one, i.news || i.soon || lost || !i.again.IsZero() && time.Now().After(i.again)
	}
	if !d.site.env.Flags.Follow {
		return nil
	}
	return d.pollPulls(ctx)
}

// meetKept adds the issues that have been kept, and the follow-ups that people have left for them.
func (d *Issues) meetKept() error {
	pulls := d.site.env.Pulls
	kept, err := pulls.Under(d.site.env.Scope)
	pulls.Prune(kept)
	for _, pull := range kept {
		if i := d.issues[pull.Issue.Number]; i != nil {
			i.news = pulls.AddFollowUps(&i.pull) || i.news
		} else if !pull.Issue.LongGone() {
			err = errors.Join(err, d.meet(forge.Issue{Number: pull.Issue.Number}))
		}
	}
	return err
}

// meet adds an issue, with whatever an earlier build has kept of it.
func (d *Issues) meet(one forge.Issue) error {
	r, err := d.site.Open(d.site.env.Pulls.OfIssue(one.Number))
	if err != nil {
		return err
	}
	known := &r.pull.Issue
	if known.Number == 0 {
		*known = project.Issue{Number: one.Number, URL: one.URL, Title: project.Title(one.Title), Label: d.label}
	}
	if project.IssuesName(known.Label) != project.IssuesName(d.label) {
		other := d.site.env.ScopeOf(project.IssuesKind, project.IssuesName(known.Label))
		if known.Left.IsZero() && d.site.env.Owned(other) {
			return nil // it has two labels, and the other's build has it
		}
		known.Former, known.Label, known.Seen = known.Label, d.label, time.Time{}
	}
	known.Elsewhere, known.Trouble = false, ""
	d.issues[one.Number] = &issue{Request: r, news: true, changed: time.Now()}
	d.show(d.issues[one.Number])
	return nil
}

func (d *Issues) pollPulls(ctx context.Context) error {
	open := slices.DeleteFunc(slices.Collect(maps.Values(d.issues)), func(i *issue) bool {
		return i.pull.Number == 0 || i.pull.Ended != "" || i.pull.Issue.Halt() != ""
	})
	if len(open) == 0 {
		return nil
	}
	changed, err := d.site.forge.Changed(ctx, d.since)
	if err != nil {
		return err
	}
	bases := map[string]string{}
	for _, i := range open {
		if _, known := bases[i.pull.Base]; !known {
			if bases[i.pull.Base], err = d.site.base.Tip(ctx, i.pull.Base); err != nil {
				return err
			}
		}
		if at, ok := changed[i.pull.Number]; ok && !at.Equal(i.pullSeen) {
			i.pullSeen = at
			i.note()
		}
		i.news = i.news || bases[i.pull.Base] != i.base
	}
	for _, at := range changed { // it moves only with the forge's times, so that an idle poll repeats its request
		if at.After(d.since) {
			d.since = at
		}
	}
	return d.pollCI(ctx, slices.DeleteFunc(open, func(i *issue) bool { return i.news || i.tip != i.theirs }))
}

// pollCI asks more often about a pull request that changed more lately.
func (d *Issues) pollCI(ctx context.Context, quiet []*issue) error {
	now := time.Now()
	overdue := func(i *issue) float64 { return float64(now.Sub(i.ciRead)) / float64(now.Sub(i.changed)+1) }
	slices.SortFunc(quiet, func(a, b *issue) int { return cmp.Compare(overdue(b), overdue(a)) })
	for _, i := range quiet[:min(len(quiet), ciReads)] {
		results, err := d.site.forge.Results(ctx, i.tip)
		if err != nil {
			return err
		}
		if i.ciRead = now; inShort(results) != i.ci {
			i.ci, i.news, i.changed = inShort(results), true, now
		}
	}
	return nil
}
