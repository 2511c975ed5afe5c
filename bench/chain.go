package main

import (
	"fmt"
	"path/filepath"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
)

const chainLength, chainEnd = 200, 20

// pace is what a task cost: in a whole chain, and at either end of it.
type pace struct{ each, early, late time.Duration }

// chain measures the cost of a task when its agent takes no time, and no two tasks can overlap.
func chain(l *lab) {
	ralph := func(flags ...string) func(*project) (early, late time.Duration) {
		return func(p *project) (early, late time.Duration) {
			output(p.build(flags...))
			at := p.landings()
			return at[chainEnd].Sub(at[0]), at[chainLength-1].Sub(at[chainLength-1-chainEnd])
		}
	}
	plain := func(p *project) (early, late time.Duration) {
		git, ids := newPlainGit(p), numbered(chainLength)
		git.run(ids[:1], 1) // which makes the worktree
		early = timed(func() { git.run(ids[1:1+chainEnd], 1) })
		git.run(ids[1+chainEnd:chainLength-chainEnd], 1)
		return early, timed(func() { git.run(ids[chainLength-chainEnd:], 1) })
	}
	races := []struct {
		name, agent string
		run         func(*project) (early, late time.Duration)
		against     int
	}{
		{"each adds a file: plain git", doTask, plain, 0},
		{"ralph", doTask, ralph("--no-verify"), 0},
		{"ralph, with an instant check", doTask, ralph("--verify", "true"), 0},
		{"each rewrites one file: plain git", rewriteFile, plain, 3},
		{"ralph", rewriteFile, ralph("--no-verify"), 3},
	}
	paces := make([][]pace, len(races))
	for range l.rounds {
		for i, race := range races {
			paces[i] = append(paces[i], l.paceOf(race.agent, race.run))
		}
	}
	rows := []string{"a chain of 200 instant tasks\teach\tagainst plain git\tthe last 20 against the first 20"}
	for i, race := range races {
		own, base := medianPace(paces[i]), medianPace(paces[race.against])
		rows = append(rows, row(race.name, millis(own.each), ratio(own.each, base.each), ratio(own.late, own.early)))
	}
	table(rows...)
}

func (l *lab) paceOf(agent string, run func(*project) (early, late time.Duration)) (got pace) {
	p := l.project(10, planOf(numbered(chainLength)), agent)
	defer p.remove()
	got.each = timed(func() { got.early, got.late = run(p) }) / chainLength
	if commits := p.git("rev-list", "--count", "main", "--", "*.work"); commits != fmt.Sprint(chainLength) {
		panic("the work of " + commits + " tasks is on the branch")
	}
	return got
}

func medianPace(paces []pace) pace {
	var each, early, late []time.Duration
	for _, p := range paces {
		each, early, late = append(each, p.each), append(early, p.early), append(late, p.late)
	}
	return pace{median(each), median(early), median(late)}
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
