package main

import (
	"fmt"
	"path/filepath"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
)

const chainLength = 200

// chain measures the cost of a task when its agent takes no time, and nothing can overlap.
func chain(l *lab) {
	ids := numbered(chainLength)
	var plain, plainEarly, plainLate, unchecked, checked, early, late []time.Duration
	race := func(do func(*project)) time.Duration {
		p := l.project(10, planOf(ids), work)
		defer p.remove()
		took := timed(func() { do(p) })
		p.requireLanded(chainLength)
		return took / chainLength
	}
	for range l.rounds {
		plain = append(plain, race(func(p *project) {
			git := newPlainGit(p)
			each := func(ids []string) time.Duration { return timed(func() { git.run(ids, 1) }) / time.Duration(len(ids)) }
			plainEarly = append(plainEarly, each(ids[:20]))
			each(ids[20 : chainLength-20])
			plainLate = append(plainLate, each(ids[chainLength-20:]))
		}))
		checked = append(checked, race(func(p *project) { output(p.build("--verify", "true")) }))
		unchecked = append(unchecked, race(func(p *project) {
			output(p.build("--no-verify"))
			at := p.landings()
			early, late = append(early, at[19].Sub(at[0])/19), append(late, at[chainLength-1].Sub(at[chainLength-20])/19)
		}))
	}
	row := func(name string, took, base []time.Duration, of string) string {
		return fmt.Sprintf("%s\t%s\t%s %s", name, millis(median(took)), ratio(median(took), median(base)), of)
	}
	table("a chain of 200 instant tasks\teach\t",
		"plain git\t"+millis(median(plain))+"\t",
		row("ralph", unchecked, plain, "plain git"),
		row("ralph, with an instant check", checked, plain, "plain git, which runs none"),
		row("ralph, the last 20 tasks", late, early, "the first 20"),
		row("plain git, the last 20 tasks", plainLate, plainEarly, "the first 20"))
}

const planScope = "plan:PLAN.md"

func (p *project) journal() *journal.Journal {
	return must(journal.Open(filepath.Join(p.repo, ".git", "ralph")))
}

func (p *project) landings() (at []time.Time) {
	j := p.journal()
	defer j.Close()
	check(j.Since(planScope, 0, func(r journal.Record) {
		if _, landed := r.Event.(core.Landed); landed {
			at = append(at, r.Time)
		}
	}))
	return at
}
