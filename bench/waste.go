package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// waste counts the turns and the runs of setup that a build pays for.
func waste(l *lab) {
	rows := []string{"work\tcounted\tagainst the ideal time\tplain git", l.changelog()}
	const install = "sleep 1; mkdir -p deps; echo x >deps/x"
	rows = append(rows, l.setups("setup for -j 3", install))
	table(append(rows, l.setups("  with its path in its output", install+"; pwd >deps/y"))...)
}

// tally is a line of shell that counted finds.
const tally = `echo >>"$HOME/.cache/tally"`

func (p *project) counted() int { return len(must(os.ReadFile(filepath.Join(p.home, ".cache/tally")))) }

// changelog has every task start from the same commit. Plain git gets the union driver, or it would stop.
func (l *lab) changelog() string {
	const tasks, ideal = 8, time.Second
	const addLine = `{ echo "- $RALPH_TASK"; cat CHANGELOG.md; } >new; mv new CHANGELOG.md`
	race := func(attributes string, run func(*project)) (took time.Duration, turns int) {
		p := l.project(10, planOf(numbered(tasks)), "sleep 1; "+tally+"; "+addLine+"\n"+doTask)
		defer p.remove()
		p.write("../.cache/tally", "")
		p.write("CHANGELOG.md", "- Start\n")
		p.write(".gitattributes", attributes)
		p.commit()
		took = timed(func() { run(p) })
		p.requireLanded(tasks)
		if lines := strings.Count(p.git("show", "main:CHANGELOG.md"), "- T"); lines != tasks {
			panic(fmt.Sprintf("the changelog has %d new lines", lines))
		}
		return took, p.counted()
	}
	took, turns := race("", func(p *project) { output(p.build("--no-verify", "--independent", "-j", "8")) })
	plain, _ := race("CHANGELOG.md merge=union\n", func(p *project) { newPlainGit(p).run(numbered(tasks), tasks) })
	return row("8 tasks, one changelog", fmt.Sprintf("%d turns, %d landed", turns, tasks),
		ratio(took, ideal), ratio(plain, ideal))
}

// setups has 6 turns and a setup of 1 s each, and an instant check.
func (l *lab) setups(name, setup string) string {
	const tasks, ideal = 6, 3 * time.Second
	p := l.project(10, planOf(numbered(tasks)), "sleep 1\n"+doTask)
	defer p.remove()
	p.write("../.cache/tally", "")
	p.write(".gitignore", "deps/\n")
	p.commit()
	build := p.build("--verify", "test -f deps/x", "--independent", "-j", "3")
	build.Env = append(build.Env, "RALPH_SETUP="+tally+"; "+setup)
	took := timed(func() { output(build) })
	p.requireLanded(tasks)
	return row(name, fmt.Sprint("runs of setup: ", p.counted()), ratio(took, ideal), "runs no setup")
}
