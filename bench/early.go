package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// layered is a plan in which each task needs the whole layer before it. Turns and checks take 1 s.
type layered struct {
	name         string
	depth, width int
	failing      int // percent of first attempts
	withoutEarly bool
}

const layeredCheck = `sleep 1; ! grep -qs broken *.work`

// early measures what starting on work that is still being checked saves, and what it wastes.
func early(l *lab) {
	rows := []string{"work\tideal\tralph\tturns\twasted\tplain git"}
	plain := map[[3]int]time.Duration{}
	for _, w := range []layered{
		{name: "a chain of 16", depth: 16, width: 1},
		{name: "4 layers of 3", depth: 4, width: 3},
		{name: "  30% of first attempts fail", depth: 4, width: 3, failing: 30},
		{name: "  the same, start_early off", depth: 4, width: 3, failing: 30, withoutEarly: true},
	} {
		var took []time.Duration
		var turns, wasted []int
		for range l.rounds {
			d, n, lost := w.byRalph(l)
			took, turns, wasted = append(took, d), append(turns, n), append(wasted, lost)
		}
		ideal, shape := time.Duration(w.depth+1)*time.Second, [3]int{w.depth, w.width, w.failing}
		if plain[shape] == 0 {
			plain[shape] = w.byPlainGit(l)
		}
		rows = append(rows, row(w.name, ideal.String(), ratio(median(took), ideal),
			fmt.Sprint(median(turns)), fmt.Sprint(median(wasted)), ratio(plain[shape], ideal)))
	}
	table(rows...)
}

func (w layered) ids() []string { return numbered(w.depth * w.width) }

// doomed returns the tasks whose first turn breaks the check.
func (w layered) doomed() (ids []string) {
	all := w.ids()
	for _, i := range rand.New(rand.NewPCG(1, 0)).Perm(len(all))[:(len(all)*w.failing+50)/100] {
		ids = append(ids, all[i])
	}
	return ids
}

func (w layered) project(l *lab, agent string) *project {
	var plan strings.Builder
	ids := w.ids()
	for i, id := range ids {
		needs := "none"
		if layer := i / w.width; layer > 0 {
			needs = strings.Join(ids[(layer-1)*w.width:layer*w.width], ", ")
		}
		fmt.Fprintf(&plan, "%s  - needs: %s\n", planOf([]string{id}), needs)
	}
	p := l.project(10, plan.String(), agent)
	p.write("../.cache/tally", "")
	return p
}

// agent breaks a doomed task unless it finds the file of an earlier turn.
func (w layered) agent() string {
	return fmt.Sprintf("sleep 1; %s\ncase $RALPH_TASK in %s) [ -e $RALPH_TASK.work ] || "+
		"{ echo broken >$RALPH_TASK.work; exit; };; esac\n%s", tally, strings.Join(append(w.doomed(), "never"), "|"), doTask)
}

func (w layered) byRalph(l *lab) (took time.Duration, turns, wasted int) {
	p := w.project(l, w.agent())
	defer p.remove()
	build := p.build("-j", "3", "--verify", layeredCheck)
	if w.withoutEarly {
		build.Env = append(build.Env, "RALPH_START_EARLY=false")
	}
	took = timed(func() { output(build) })
	p.requireLanded(len(w.ids()))
	var status struct {
		Wasted int `json:"wasted_turns"`
	}
	check(json.Unmarshal([]byte(output(p.command(p.ralph, "status", "--json"))), &status))
	return took, p.counted(), status.Wasted
}

// byPlainGit takes one layer at a time, and repeats each turn until the check passes in its own worktree.
func (w layered) byPlainGit(l *lab) time.Duration {
	p := w.project(l, "until (\n"+w.agent()+") && ("+layeredCheck+"); do :; done\n")
	defer p.remove()
	git, ids := newPlainGit(p), w.ids()
	took := timed(func() {
		for ; len(ids) > 0; ids = ids[w.width:] {
			git.run(ids[:w.width], w.width)
		}
	})
	p.requireLanded(len(w.ids()))
	return took
}
