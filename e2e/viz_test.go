package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"ralph/e2e/rig"
)

const vizDiamond = `- [x] T1: Add the table
- [ ] T2: Add login
- [ ] T3: Write the guide
  - needs: T1
- [ ] T4: Release
  - needs: T2, T3
`

func TestVizDrawsThePlan(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": vizDiamond})
	equal(t, "the picture", p.ralph(0, "viz").output(), `PLAN.md: 1 of 4 done

1 ●      T1  done                 Add the table
  │
2 ├>●─╮  T2  ready                Add login
  ╰>●─┤  T3  ready                Write the guide
  ╭───╯
3 ■      T4  BLOCKED(dependency)  Release (needs T2, T3)

Numbers are layers. Lines lead down to what needs a task; nothing needs a ■.
`)
	p.ralph(0, "viz", "--format", "mermaid").says("flowchart TD", "n2 --> n4 n3 --> n4")
	p.ralph(0, "viz", "--format", "dot").says("digraph plan {", `"T2" -> "T4"; "T3" -> "T4";`)
	equal(t, "tasks", len(p.ralph(0, "viz", "--json").says(`"layers":[["T1"],["T2","T3"],["T4"]]`).object().Tasks), 4)

	p.ralph(2, "viz", "--format", "mermad").says("did you mean mermaid?")
	p.ralph(2, "viz", "--format", "dot", "--json").says("not both")
	p.ralph(2, "viz", "--watch", "OTHER.md").says("there is no plan at OTHER.md")
}

func TestVizRunsNoWordsIntoASuggestedCommand(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": gatedSolo})
	p.ralph(3, "build", "--no-verify")

	contains(t, "the picture", p.ralph(0, "viz").says("You can edit its files").output(), "ralph diff T1\n")
}

func TestVizWatchPrintsEachChangeInAPipe(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": vizDiamond})
	first := p.ralph(0, "viz").output()
	watch := p.start("viz", "--watch")
	p.await("the first picture", func() bool { return watch.output() == first })

	p.write(files{"PLAN.md": vizDiamond + "- [ ] T5: Oops\n  - needs: T9\n"})
	p.await("the error", func() bool { return strings.Contains(watch.stderr.String(), "T5 needs T9") })
	p.write(files{"PLAN.md": vizDiamond})
	p.ralph(0, "task", "skip", "T2")
	both := first + "\n" + p.ralph(0, "viz").output()
	p.await("the second picture", func() bool { return len(watch.stdout.String()) >= len(both) })

	watch.signal(syscall.SIGINT)
	equal(t, "stdout", watch.exits(130).stdout.String(), both)
}

func TestVizWatchFollowsABuildOnOneScreen(t *testing.T) {
	t.Parallel()
	plan := vizDiamond
	for i := 5; i <= 200; i++ {
		plan += fmt.Sprintf("- [ ] T%d: Later\n  - gate: manual\n", i)
	}
	p := newProject(t, files{"PLAN.md": plan})
	p.agent("hold work\n" + writeOwnFile)
	script := `before=$(stty -g); echo before; "$0" viz --watch; echo "exit $?"; ` +
		`[ "$(stty -g)" = "$before" ] && echo restored`
	term := rig.StartTerminal(t, p.env.Command(p.dir, "sh", "-c", script, rig.Binary(t)), 80, 24)
	term.WaitFor(`\APLAN.md: 1 of 200 done\n(?s:.*)T2 +ready(?s:.*)^… \d+ more below`)

	build := p.start("build", "--no-verify")
	term.WaitFor(`T2 +running.*\n.*T3 +running`)
	p.release("work")
	build.exits(3)
	term.WaitFor(`\APLAN.md: 4 of 200 done\n4 finished tasks folded away(?s:.*)T5 +BLOCKED\(manual\)`)

	term.Press("C-c")
	equal(t, "the screen", term.WaitFor("restored"), "before\nexit 130\nrestored")
}
