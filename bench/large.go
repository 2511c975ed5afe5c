package main

import (
	"fmt"
	"strings"
	"syscall"
	"time"
)

// large is growth for the real program, with its gits and agents. A chain rewrites one file,
// so that only the plan grows. Independent tasks each add one, so that git's trees do too.
func large(l *lab) {
	const rewrite = `echo "$RALPH_TASK" >all.work` + "\n"
	rows := []string{"instant tasks\ttime\tCPU\tthe largest process"}
	for _, shape := range []struct {
		name, agent, file string
		plan              func(ids []string) string
		flags             []string
	}{
		{"a chain", rewrite, "PLAN.md", planOf, nil},
		{"a chain in prd.json", rewrite, "prd.json", storiesOf, nil},
		{"independent, four at once", doTask, "PLAN.md", planOf, []string{"--independent", "-j", "4"}},
	} {
		var took, cpu [2]time.Duration
		var peak [2]int64
		for i, size := range []int{200, 2000} {
			p := l.project(10, "", shape.agent)
			p.write(shape.file, shape.plan(numbered(size)))
			p.commit()
			build := p.build(append(shape.flags, "--no-verify", shape.file)...)
			took[i] = timed(func() { output(build) })
			if commits := p.git("rev-list", "--count", "main", "--", "*.work"); commits != fmt.Sprint(size) {
				panic("the work of " + commits + " tasks is on the branch")
			}
			ended := build.ProcessState
			cpu[i], peak[i] = ended.UserTime()+ended.SystemTime(), ended.SysUsage().(*syscall.Rusage).Maxrss
			rows = append(rows, fmt.Sprintf("%s, %d\t%.1f s\t%.1f s\t%d MB",
				shape.name, size, took[i].Seconds(), cpu[i].Seconds(), peak[i]>>10))
			p.remove()
		}
		memory := fmt.Sprintf("%.2f×", float64(peak[1])/float64(peak[0]))
		rows = append(rows, row("  ratio", ratio(took[1], took[0]), ratio(cpu[1], cpu[0]), memory))
	}
	table(rows...)
}

// storiesOf is planOf for a prd.json.
func storiesOf(ids []string) string {
	stories := make([]string, len(ids))
	for i, id := range ids {
		stories[i] = fmt.Sprintf(`{"id": %q, "title": "Write %[1]s.work", "passes": false}`, id)
	}
	return "{\"userStories\": [\n" + strings.Join(stories, ",\n") + "\n]}\n"
}
