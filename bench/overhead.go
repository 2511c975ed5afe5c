package main

import (
	"fmt"
	"time"
)

// A workload is 16 independent tasks, four at a time.
type workload struct {
	name    string
	seconds []string // the turns' lengths, over and over
	check   string
	files   int
	ideal   time.Duration
	again   bool // it has a second row, for a run that finds its workspaces made
}

var workloads = []workload{
	{name: "1 s each", seconds: []string{"1"}, files: 10, ideal: 4 * time.Second},
	{name: "4, 0.5, 0.5, 0.5 s", seconds: []string{"4", "0.5", "0.5", "0.5"}, files: 10, ideal: 7 * time.Second},
	{name: "1 s each, 1 s check", seconds: []string{"1"}, check: "sleep 1", files: 10, ideal: 5 * time.Second},
	{name: "1 s each, 20,000 files", seconds: []string{"1"}, files: 20000, ideal: 4 * time.Second, again: true},
}

// sleeper takes as long as its task's id says.
const sleeper = `sleep "${RALPH_TASK#*_}"` + "\n" + doTask

func (w workload) ids(run int) (ids []string) {
	for i := range 16 {
		ids = append(ids, fmt.Sprintf("T%d_%s", 16*run+i+1, w.seconds[i%len(w.seconds)]))
	}
	return ids
}

// A contestant returns a function that does tasks in the project, or nil if it cannot.
type contestant func(*project, workload) func(ids []string)

func asRalph(p *project, w workload) func([]string) {
	checks := []string{"--no-verify"}
	if w.check != "" {
		checks = []string{"--verify", w.check}
	}
	return func([]string) { output(p.build(append(checks, "--independent", "-j", "4")...)) }
}

func asPlainGit(p *project, w workload) func([]string) {
	if w.check != "" {
		return nil
	}
	git := newPlainGit(p)
	return func(ids []string) { git.run(ids, 4) }
}

func overhead(l *lab) {
	contestants, rows := []contestant{asRalph, asPlainGit}, []string{"work\tideal\tralph\tplain git"}
	if l.withPeer {
		contestants, rows[0] = append(contestants, l.installPeer()), rows[0]+"\t"+peerPackage
	}
	for _, w := range workloads {
		took := make([][2][]time.Duration, len(contestants)) // by contestant and run
		for range l.rounds {
			for c, enter := range contestants {
				for run, d := range w.race(l, enter) {
					took[c][run] = append(took[c][run], d)
				}
			}
		}
		for run, name := range []string{w.name, "  the same, on a second run"}[:w.runs()] {
			cells := []string{name, w.ideal.String()}
			for c := range contestants {
				if took[c][run] == nil {
					cells = append(cells, "runs no check")
				} else {
					cells = append(cells, ratio(median(took[c][run]), w.ideal))
				}
			}
			rows = append(rows, row(cells...))
		}
	}
	table(rows...)
}

func (w workload) runs() int {
	if w.again {
		return 2
	}
	return 1
}

func (w workload) race(l *lab, enter contestant) (took []time.Duration) {
	p := l.project(w.files, "", sleeper)
	defer p.remove()
	do := enter(p, w)
	for run := 0; do != nil && run < w.runs(); run++ {
		p.write("PLAN.md", planOf(w.ids(run)))
		p.commit()
		settle()
		took = append(took, timed(func() { do(w.ids(run)) }))
		p.requireLanded(16 * (run + 1))
	}
	return took
}
