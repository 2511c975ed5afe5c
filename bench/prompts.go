package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// prompts measures what ralph's own words cost, with one-line tasks and no context.
func prompts(l *lab) {
	rows := []string{"tasks in the plan\tbytes in a prompt\tof those, the same in every task's and first"}
	for _, tasks := range []int{10, 10000} {
		p := l.project(10, planOf(numbered(tasks)), `cat >"$HOME/.cache/$RALPH_TASK.prompt"`+"\n"+doTask)
		var got [2][]byte
		for i, id := range numbered(2) {
			output(p.build("--verify", "git diff --check", "--only", id))
			got[i] = must(os.ReadFile(filepath.Join(p.home, ".cache", id+".prompt")))
		}
		shared := 0
		for shared < min(len(got[0]), len(got[1])) && got[0][shared] == got[1][shared] {
			shared++
		}
		rows = append(rows, fmt.Sprintf("%d\t%d\t%d", tasks, len(got[1]), shared))
		p.remove()
	}
	table(rows...)
}
