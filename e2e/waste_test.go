package e2e

import (
	"slices"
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
	equal(t, "the changelog", sortedWords(p.sh("git show main:CHANGELOG.md | cut -c3-")),
		"Start "+strings.Join(tasks, " "))
}

func TestSetupRunsOnceForAllWorkspaces(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": unorderedPlan(6), ".gitignore": "deps/\n"}.
		configured(`setup = ['echo setup >>"$SIDE/notes"; mkdir deps; echo good >deps/x']`))
	p.agent(`grep good deps/x && ` + writeOwnFile + `; echo bad >deps/x`)

	p.ralph(0, "build", "-j", "3", "--max-attempts", "1", "--verify", "grep good deps/x")

	equal(t, "runs of setup", p.notes(), "setup")
}

func TestNoTreeIsCheckedTwiceButToShowAFlake(t *testing.T) {
	t.Parallel()
	check := withPrelude(`git add -Af && note "$(git write-tree)"; ! grep -qs bad code.sh`)
	for name, c := range map[string]struct {
		plan, agent string
		commands    []string // each starts with its exit code
		runs, trees int
	}{
		"work that waits through two runs": {"T1: One | gate: approval", writeOwnFile, []string{"3 build", "3 build"}, 1, 1},
		"identical tries that pass":        {"T1: One | best-of: 3", "echo same >f.txt", []string{"0 build -j 3"}, 1, 1},
		"identical tries that fail, and the base": {
			"T1: One | best-of: 3", "echo bad >code.sh", []string{"1 build -j 3 --max-attempts 1"}, 2, 2,
		},
		"a repair that changes nothing": {"T1: One", "echo bad >code.sh", []string{"1 build --max-attempts 2"}, 3, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, planOf(c.plan).configured("verify = ['''"+check+"''']"))
			p.agent(c.agent)
			for _, command := range c.commands {
				p.ralph(int(command[0]-'0'), strings.Fields(command)[1:]...)
			}
			runs := strings.Fields(sortedWords(p.notes()))
			equal(t, "repeats", len(runs)-len(slices.Compact(slices.Clone(runs))), c.runs-c.trees)
			equal(t, "trees", len(slices.Compact(runs)), c.trees)
		})
	}
}
