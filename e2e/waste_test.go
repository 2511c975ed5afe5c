package e2e

import (
	"strings"
	"testing"
)

func TestTasksThatAddToOneChangelogTakeOneTurnEach(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": unorderedPlan(8), "CHANGELOG.md": "- Start\n"})
	p.agent(`hold $RALPH_TASK; { echo "- $RALPH_TASK"; cat CHANGELOG.md; } >new; mv new CHANGELOG.md`)
	tasks := strings.Fields("T1 T2 T3 T4 T5 T6 T7 T8")

	build := p.start("build", "-j", "8", "--verify", "! grep -v '^- ' CHANGELOG.md")
	p.held(tasks...)
	p.release(tasks...)
	build.exits(0)

	equal(t, "turns", sortedWords(p.turns()), strings.Join(tasks, ".1 ")+".1")
	equal(t, "the changelog", sortedWords(p.sh("git show main:CHANGELOG.md | cut -c3-")), "Start "+strings.Join(tasks, " "))
}

func TestSetupRunsOnceForAllWorkspaces(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": unorderedPlan(6), ".gitignore": "deps/\n"}.
		configured(`setup = ['echo setup >>"$SIDE/notes"; mkdir deps; echo good >deps/x']`))
	p.agent(`grep good deps/x && ` + writeOwnFile + `; echo bad >deps/x`)

	p.ralph(0, "build", "-j", "3", "--max-attempts", "1", "--verify", "grep good deps/x")

	equal(t, "runs of setup", p.notes(), "setup")
}
