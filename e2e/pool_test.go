package e2e

import (
	"strings"
	"syscall"
	"testing"
)

func threeAtOnce(t *testing.T) *project {
	t.Helper()
	p := newProject(t, planOf("T1: One", "T2: Two", "T3: Three"))
	p.env["GOMAXPROCS"] = "2" // so workspaces are made one at a time
	return p
}

// holdMaking stops the first checkout of a workspace at `hold making`.
func (p *project) holdMaking(name string) {
	p.t.Helper()
	p.sh(`echo 'PLAN.md filter=slow' >.git/info/attributes`)
	p.write(files{p.side + "/smudge": withPrelude(`case $1 in */` + name + `) hold making ;; esac; cat`)})
	p.sh(`git config filter.slow.smudge "sh $SIDE/smudge \$OLDPWD"`) // it is moved from the workspace to the checkout
}

func TestATaskTakesAVacantWorkspaceWhileAnotherIsMade(t *testing.T) {
	t.Parallel()
	p := threeAtOnce(t)
	p.holdMaking("ralph-2")
	p.agent("hold turn; " + writeOwnFile)
	build := p.start("build", "--independent", "-j", "3", "--no-verify")

	p.held("making", "turn")
	p.release("turn")
	p.await("two landings", func() bool { return strings.Count(p.filesIn("main"), ".txt") == 2 })
	p.release("making")
	build.exits(0)

	equal(t, "workspaces", p.poolSize(), 2)
	equal(t, "turns", sortedWords(p.turns()), "T1.1 T2.1 T3.1")
}

func TestAnInterruptMakesNoMoreWorkspaces(t *testing.T) {
	t.Parallel()
	p := threeAtOnce(t)
	p.holdMaking("ralph-1")
	build := p.start("build", "--independent", "-j", "3", "--no-verify")
	p.held("making")

	build.signal(syscall.SIGTERM)
	build.exits(143)
	p.release("making")

	equal(t, "folders", words(p.sh(`cd "$HOME"/.local/state/ralph/*/; ls -d ralph-?/`)), "ralph-1/")
	equal(t, "standings", p.standings(), "T1=ready T2=ready T3=ready")
	p.ralph(0, "build", "--independent", "--no-verify")
	equal(t, "turns", sortedWords(p.turns()), "T1.1 T2.1 T3.1")
}

func TestWithNoChecksEachSlotHasOneWorkspaceAndAConflictIsRepairedThere(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two", "T3: Three", "T4: Four"))
	p.agent(`echo $PWD >>"$SIDE/folders.$RALPH_TASK"; hold $RALPH_TASK
		case $RALPH_TASK in T[12]) echo $RALPH_TASK >both ;; *) ` + writeOwnFile + ` ;; esac`)
	build := p.start("build", "--independent", "-j", "2", "--no-verify")
	p.held("T1", "T2")
	p.release("T1")
	p.held("T3")
	p.reaches("T1", "done")

	p.release("T2")
	p.held("T4")
	p.release("T3", "T4")
	build.exits(0)

	equal(t, "turns", strings.Join(strings.Fields(p.turns())[2:], " "), "T3.1 T2.1 T4.1")
	equal(t, "T2's folders", words(p.sh(`uniq "$SIDE/folders.T2" | wc -l`)), "1")
	equal(t, "workspaces", p.poolSize(), 2)
}

func TestWorkspacesAreMadeWhileAgentsWorkAndOnlyForTasksThatWait(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": unorderedPlan(3)})
	p.agent(writeOwnFile + "; hold $RALPH_TASK")

	build := p.start("build", "-j", "2", "--verify", "true")
	p.held("T1", "T2")
	p.await("two workspaces for checks, and a third for turns", func() bool { return p.poolSize() == 5 })
	p.release("T1", "T2", "T3")
	build.exits(0)

	equal(t, "workspaces", p.poolSize(), 5)
}
