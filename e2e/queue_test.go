package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// unorderedPlan has the tasks T1 to Tn, none of which needs another.
func unorderedPlan(n int) string {
	var plan strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&plan, "- [ ] T%d: Task %d\n  - needs: none\n", i, i)
	}
	return plan.String()
}

// withPrelude lets a check or a setup command use note and hold.
func withPrelude(script string) string { return `. "$SIDE/prelude.sh"; ` + script }

func sortedWords(s string) string {
	return strings.Join(slices.Sorted(slices.Values(strings.Fields(s))), " ")
}

// filesIn lists a commit's files, less the config and the plan.
func (p *project) filesIn(commit string) string {
	p.t.Helper()
	return words(p.sh("git ls-tree -r --name-only " + commit + " | sed '/^.ralph/d; /^PLAN.md$/d'"))
}

// poolSize counts the workspaces.
func (p *project) poolSize() int {
	folders, _ := filepath.Glob(p.env["HOME"] + "/.local/state/ralph/*/ralph-*/.git")
	return len(folders)
}

// heldTurn starts the agent of a test that uses queued.
const heldTurn = `hold turn.$RALPH_TASK; `

// queued ends each turn once the check before it is held. Work queues as it is
// saved, so even turns that run one at a time can overtake each other.
func (p *project) queued(ids ...string) {
	p.t.Helper()
	for _, id := range ids {
		p.release("turn." + id)
		p.held(id)
	}
}

func TestTasksThatPassAloneAndFailTogetherDoNotBothLand(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": unorderedPlan(2)})
	p.agent(`hold "$RALPH_TASK"; note "$RALPH_TASK"; ` + writeOwnFile)

	build := p.start("build", "--max-attempts", "1", "--verify", "! test -f T1.txt -a -f T2.txt")
	p.held("T1", "T2")
	p.release("T1")
	p.reaches("T1", "done")
	p.release("T2")
	build.exits(1)

	equal(t, "standings", p.standings(), "T1=done T2=failed")
	equal(t, "files", p.filesIn("main"), "T1.txt")
	equal(t, "T2's work", p.filesIn(p.task("T2").Ref), "T2.txt")
	equal(t, "T2's turns, of which the second had T1's work and counts", strings.Count(p.notes(), "T2"), 2)
}

func TestFailingOnlyTogetherWithNewerWorkCostsNoAttempt(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": unorderedPlan(2), "old": "a file that T1 renames and T2 uses\n"})
	p.agent(`hold "$RALPH_TASK"; note "$RALPH_TASK/$RALPH_ATTEMPT"
if [ "$RALPH_TASK" = T1 ]; then mv old new; elif [ -f old ]; then echo old >uses; else echo new >uses; fi`)

	build := p.start("build", "--max-attempts", "1", "--verify", `test ! -f uses || cat "$(cat uses)"`)
	p.held("T1", "T2")
	p.release("T1")
	p.reaches("T1", "done")
	p.release("T2")
	build.exits(0)

	equal(t, "turns", p.notes(), "T1/1 T2/1 T2/1")
	equal(t, "what T2 uses", p.sh("git show main:uses"), "new")
}

func TestTriesThatFailOnlyTogetherWithNewerWorkCostNoAttempt(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": unorderedPlan(1), "old": "a file that the user renames\n"})
	p.agent(`if [ -f old ]; then hold "$RALPH_TRY"; echo old >uses; else echo new >uses; fi`)

	build := p.start("build", "--best-of", "2", "--max-attempts", "1", "--verify", `test ! -f uses || cat "$(cat uses)"`)
	p.held("1", "2")
	p.sh("git mv old new && git commit -qm Rename")
	p.release("1")
	p.release("2")
	build.exits(0)

	equal(t, "what T1 uses", p.sh("git show main:uses"), "new")
}

func TestEachLandedTreeIsCheckedExactlyOnceInABoundedPool(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"PLAN.md":            unorderedPlan(8),
		".ralph/config.toml": "max_parallel_checks = 2\n" + scriptedConfig,
	})

	p.ralph(0, "build", "-j", "2", "--verify", withPrelude(`git add -Af && note "$(git write-tree)"`))

	equal(t, "checked trees", sortedWords(p.notes()), sortedWords(p.sh("git log -8 --format=%T main")))
	equal(t, "files", p.filesIn("main"), "T1.txt T2.txt T3.txt T4.txt T5.txt T6.txt T7.txt T8.txt")
	equal(t, "git status", p.sh("git status --porcelain"), "")
	if size := p.poolSize(); size > 6 { // work that is being checked keeps its own
		t.Errorf("two turns and two checks at a time took %d workspaces", size)
	}
}

func TestSlowChecksRunTogetherAndHoldUpNoAgent(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"PLAN.md":            unorderedPlan(3),
		".ralph/config.toml": "max_parallel_checks = 3\n" + scriptedConfig,
	})
	p.agent(heldTurn + writeOwnFile)

	build := p.start("build", "-j", "1", "--verify", withPrelude(`note $RALPH_TASK: *.txt; hold $RALPH_TASK`))
	p.queued("T1", "T2", "T3")
	equal(t, "commits while the checks run", p.subjects("main"), "Start")
	p.release("T3", "T2", "T1")
	build.exits(0)

	equal(t, "checks", p.sh(`sort "$SIDE/notes"`), "T1: T1.txt\nT2: T1.txt T2.txt\nT3: T1.txt T2.txt T3.txt")
	equal(t, "commits", p.subjects("main"), "Start, Task 1, Task 2, Task 3")
}

func TestAFailureAheadCostsThoseBehindNoAttempt(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"PLAN.md":            unorderedPlan(3),
		".ralph/config.toml": "max_parallel_checks = 3\n" + scriptedConfig,
	})
	p.agent(heldTurn + writeOwnFile)

	build := p.start("build", "-j", "1", "--max-attempts", "1",
		"--verify", withPrelude(`hold $RALPH_TASK; ! test -f T1.txt`))
	p.queued("T1", "T2", "T3")
	p.release("T3", "T2", "T1")
	build.exits(1)

	equal(t, "standings", p.standings(), "T1=failed T2=done T3=done")
	equal(t, "turns", p.turns(), "T1.1 T2.1 T3.1")
	equal(t, "files", p.filesIn("main"), "T2.txt T3.txt")
}

func TestARepairNeverSeesUnlandedWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"PLAN.md":            unorderedPlan(2),
		".ralph/config.toml": "max_parallel_checks = 2\n" + scriptedConfig,
	})
	p.agent(heldTurn + `[ $RALPH_ATTEMPT = 2 ] && note *.txt && touch mended; ` + writeOwnFile)

	build := p.start("build", "-j", "1", "--verify", withPrelude(`hold $RALPH_TASK; test -f mended || ! test -f T1.txt`))
	p.queued("T1", "T2")
	p.release("T1")
	p.await("the repair", func() bool { return p.notes() != "" })
	p.release("T2")
	build.exits(0)

	equal(t, "what the repair saw", p.notes(), "T1.txt")
	equal(t, "turns", p.turns(), "T1.1 T2.1 T1.2")
}

func TestConflicts(t *testing.T) {
	t.Parallel()
	const one, two = "echo one >f", "echo two >f"
	for name, c := range map[string]struct {
		first, second, repair string
		exit                  int
		want                  string // every file's lines, as landed
	}{
		"repaired":          {one, two, `grep -v '^[<=>]' f >g; mv g f`, 0, "f:one f:two"},
		"given up on":       {one, two, `echo Sorry`, 1, "f:one"},
		"markers left":      {one, two, `echo more >>f`, 1, "f:one"},
		"modified and kept": {"rm f", two, `echo 'keep: f' >>$RALPH_OUTBOX`, 0, "f:two"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": unorderedPlan(2), "f": "base\n"})
			p.agent(fmt.Sprintf(
				"case $RALPH_TASK.$prompt in *'Conflicts to resolve'*) %s;; T1.*) hold T1; %s;; *) hold T2; %s;; esac",
				c.repair, c.first, c.second))

			build := p.start("build", "--no-verify", "--max-attempts", "1")
			p.held("T1", "T2")
			p.release("T1")
			p.await("T1 to land", func() bool { return strings.Contains(p.read("PLAN.md"), "[x] T1") })
			p.release("T2")
			build.exits(c.exit)

			equal(t, "landed", words(p.sh("git grep -a '' main -- 'f*' 'g*' | cut -c6-")), c.want)
			equal(t, "turns", sortedWords(p.turns()), "T1.1 T2.1 T2.1")
			contains(t, "the repair's prompt", p.prompt("T2.1"), "Conflicts to resolve")
			equal(t, "git status", p.sh("git status --porcelain"), "")
		})
	}
}
