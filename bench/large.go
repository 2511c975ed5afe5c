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
	{"independent", "independent, four at once", rewriteOneOf100, "PLAN.md", planOf, fourAtOnce},
	{"adding", "independent, each adding a file", doTask, "PLAN.md", planOf, fourAtOnce},
	{"git", "the same by plain git", doTask, "PLAN.md", planOf, byPlainGit},
}

var fourAtOnce = byRalph("--independent", "-j", "4")

// rewriteOneOf100 is rewriteFile for tasks that run together.
const rewriteOneOf100 = `echo "$RALPH_TASK" >"$((${RALPH_TASK#T} % 100)).work"` + "\n"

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

// A cost is that of one build.
type cost struct {
	took, cpu time.Duration
	peak      int64
}

func (s shape) measure(l *lab, size int) (c cost) {
	p, ids := l.project(10, "", s.agent), numbered(size)
	defer p.remove()
	p.write(s.file, s.plan(ids))
	p.commit()
	before := cpuTime(syscall.RUSAGE_CHILDREN)
	c.took = timed(func() { c.peak = s.build(p, s.file, ids) })
	c.cpu = cpuTime(syscall.RUSAGE_CHILDREN) - before
	if commits := p.git("rev-list", "--count", "main", "--", "*.work"); commits != fmt.Sprint(size) {
		panic("the work of " + commits + " tasks is on the branch")
	}
	return c
}

// large is growth for the real program, with its gits and agents. Where tasks add files, git's index and
// trees grow too, and not just the plan. A short build varies the most, so its cost is the mean of four,
// of which two come before the long one.
func large(l *lab) {
	rows := []string{"instant tasks\ttime\tCPU\tthe largest process"}
	for _, s := range l.shapes {
		var short, long cost
		for _, size := range []int{200, 200, 2000, 200, 200} {
			if c := s.measure(l, size); size == 2000 {
				long = c
			} else {
				short = cost{short.took + c.took/4, short.cpu + c.cpu/4, short.peak + c.peak/4}
			}
		}
		memory := [3]string{}
		if short.peak > 0 {
			growth := fmt.Sprintf("%.2f×", float64(long.peak)/float64(short.peak))
			memory = [3]string{fmt.Sprint(short.peak>>10, " MB"), fmt.Sprint(long.peak>>10, " MB"), growth}
		}
		rows = append(rows,
			row(s.title+", 200", seconds(short.took), seconds(short.cpu), memory[0]),
			row(s.title+", 2000", seconds(long.took), seconds(long.cpu), memory[1]),
			row("  ratio", ratio(long.took, short.took), ratio(long.cpu, short.cpu), memory[2]))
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
