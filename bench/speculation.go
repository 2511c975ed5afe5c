package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
)

const (
	doomedAgent = `case $RALPH_TASK.$RALPH_ATTEMPT in %s) echo "broken $RALPH_ATTEMPT" >"$RALPH_TASK.work";; *) %s;; esac`
	slowCheck   = `echo >>"$HOME/.cache/runs"; sleep 0.2; ! grep -qs broken *.work`
)

// speculation counts the runs of a check that is slower than the agents, so that the queue is always full.
func speculation(l *lab) {
	const tasks = 60
	rows := []string{
		"attempts that fail\tcheck runs for each landed task\twith no speculation\ttime against no speculation",
	}
	for _, percent := range []int{0, 10, 50} {
		luck := rand.New(rand.NewPCG(1, 0))
		doomed := []string{"never"}
		for _, id := range numbered(tasks) {
			for attempt := 1; luck.IntN(100) < percent; attempt++ {
				doomed = append(doomed, fmt.Sprint(id, ".", attempt))
			}
		}
		agent := fmt.Sprintf(doomedAgent, strings.Join(doomed, "|"), doTask)
		var runs [2]float64
		var seconds [2]float64
		for i, checks := range []string{"4", "1"} {
			p := l.project(10, planOf(numbered(tasks)), agent)
			build := p.build("--independent", "-j", "4", "--max-attempts", "20", "--verify", slowCheck)
			build.Env = append(build.Env, "RALPH_MAX_PARALLEL_CHECKS="+checks)
			seconds[i] = timed(func() { output(build) }).Seconds()
			p.requireLanded(tasks)
			runs[i] = float64(len(must(os.ReadFile(p.home+"/.cache/runs")))) / tasks
			p.remove()
		}
		rows = append(rows, fmt.Sprintf("%d%%\t%.2f\t%.2f\t%.2f×", percent, runs[0], runs[1], seconds[0]/seconds[1]))
	}
	table(rows...)
}
