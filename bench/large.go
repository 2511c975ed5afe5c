package main

import (
	"fmt"
	"strings"
	"syscall"
	"time"
)

// A shape is a kind of plan, and a way to build it.
type shape struct {
	name, title, agent, file string
	plan                     func(ids []string) string
	build                    builder
}

// A builder returns the size of its largest process, in kB, or 0 if that is not known.
type builder func(p *project, file string, ids []string) (peak int64)

var shapes = []shape{
	{"chain", "a chain", rewriteFile, "PLAN.md", planOf, byRalph()},
	{"prd", "a chain in prd.json", rewriteFile, "prd.json", storiesOf, byRalph()},
	{"independent", "independent, four at once", doTask, "PLAN.md", planOf, byRalph("--independent", "-j", "4")},
	{"git", "independent, by plain git", doTask, "PLAN.md", planOf, byPlainGit},
}

func byRalph(flags ...string) builder {
	return func(p *project, file string, _ []string) int64 {
		build := p.build(append(flags, "--no-verify", file)...)
		output(build)
		return build.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	}
}

func byPlainGit(p *project, _ string, ids []string) int64 {
	newPlainGit(p).run(ids, 4)
	return 0
}

// large is growth for the real program, with its gits and agents. A chain rewrites one file,
// so that only the plan grows. Independent tasks each add one, so that git's trees do too.
func large(l *lab) {
	rows := []string{"instant tasks\ttime\tCPU\tthe largest process"}
	for _, s := range l.shapes {
		var took, cpu [2]time.Duration
		var peak [2]int64
		for i, size := range []int{200, 2000} {
			p, ids := l.project(10, "", s.agent), numbered(size)
			p.write(s.file, s.plan(ids))
			p.commit()
			before := cpuTime(syscall.RUSAGE_CHILDREN)
			took[i] = timed(func() { peak[i] = s.build(p, s.file, ids) })
			cpu[i] = cpuTime(syscall.RUSAGE_CHILDREN) - before
			if commits := p.git("rev-list", "--count", "main", "--", "*.work"); commits != fmt.Sprint(size) {
				panic("the work of " + commits + " tasks is on the branch")
			}
			p.remove()
		}
		memory := [3]string{}
		if peak[0] > 0 {
			growth := fmt.Sprintf("%.2f×", float64(peak[1])/float64(peak[0]))
			memory = [3]string{fmt.Sprint(peak[0]>>10, " MB"), fmt.Sprint(peak[1]>>10, " MB"), growth}
		}
		rows = append(rows,
			row(s.title+", 200", seconds(took[0]), seconds(cpu[0]), memory[0]),
			row(s.title+", 2000", seconds(took[1]), seconds(cpu[1]), memory[1]),
			row("  ratio", ratio(took[1], took[0]), ratio(cpu[1], cpu[0]), memory[2]))
	}
	table(rows...)
}

// shapesNamed returns the shape of that name, or all for "".
func shapesNamed(name string) ([]shape, error) {
	var names []string
	for _, s := range shapes {
		if names = append(names, s.name); s.name == name {
			return []shape{s}, nil
		}
	}
	if name != "" {
		return nil, fmt.Errorf("there is no shape %q; choose from: %s", name, strings.Join(names, ", "))
	}
	return shapes, nil
}

// storiesOf is planOf for a prd.json.
func storiesOf(ids []string) string {
	stories := make([]string, len(ids))
	for i, id := range ids {
		stories[i] = fmt.Sprintf(`{"id": %q, "title": "Write %[1]s.work", "passes": false}`, id)
	}
	return "{\"userStories\": [\n" + strings.Join(stories, ",\n") + "\n]}\n"
}
