package main

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/work"
)

// scale measures status and the scheduler as a plan and its history grow.
func scale(l *lab) {
	small := l.project(10, planOf(numbered(16)), doTask)
	output(small.build("--no-verify"))
	tenth, whole := l.history(1000), l.history(10000)

	commands := []func() *exec.Cmd{
		func() *exec.Cmd { return small.command("git", "status") },
		func() *exec.Cmd { return small.command(l.ralph, "status") },
		func() *exec.Cmd { return tenth.command(l.ralph, "status") },
		func() *exec.Cmd { return whole.command(l.ralph, "status") },
	}
	took := make([]time.Duration, len(commands))
	for _, pair := range [][]int{{0, 1}, {2, 3}} {
		samples := map[int][]time.Duration{}
		for range 15 * l.rounds {
			for _, i := range pair {
				samples[i] = append(samples[i], timed(func() { output(commands[i]()) }))
			}
		}
		for _, i := range pair {
			took[i] = median(samples[i])
		}
	}
	table("\ttakes\tagainst\t\tratio",
		row("status, 16 tasks", millis(took[1]), "git status", millis(took[0]), ratio(took[1], took[0])),
		row(fmt.Sprintf("status, 10,000 tasks and %d events", whole.events), millis(took[3]),
			fmt.Sprint("1,000 and ", tenth.events), millis(took[2]), ratio(took[3], took[2])),
		row("a decision, 10,000 tasks", whole.decision.String(),
			"1,000", tenth.decision.String(), ratio(whole.decision, tenth.decision)))
}

type longHistory struct {
	*project
	events   int
	decision time.Duration // with the folding of the events around it
}

// history stores the simulated build of a plan in which each task needs eight attempts.
func (l *lab) history(tasks int) longHistory {
	ids := numbered(tasks)
	h := longHistory{project: l.project(10, strings.ReplaceAll(planOf(ids), "[ ]", "[x]"), doTask)}
	var plan []work.Spec
	for _, id := range ids {
		plan = append(plan, work.Spec{ID: id, Title: "Write " + id + ".work", Mark: work.Open})
	}
	var events []core.Event
	s := simulation{
		length:  func(string) float64 { return 1 },
		fails:   func(t *work.Task) bool { return t.Attempts < 8 },
		observe: func(e core.Event) { events = append(events, e) },
	}
	s.run(plan, 4)

	j := h.journal()
	defer j.Close()
	owner := must(j.Own(planScope, true))
	defer owner.Close()
	check(owner.Append(events...))
	check(owner.Snapshot(s.state))
	h.events, h.decision = len(events), s.deciding/time.Duration(s.decisions)
	return h
}
