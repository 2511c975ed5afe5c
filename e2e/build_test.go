package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// planOf makes a project whose plan is the tasks, each "ID: Title" with any
// settings after bars, as in "T2: Second | needs: none".
func planOf(tasks ...string) files {
	var plan strings.Builder
	for _, task := range tasks {
		plan.WriteString("- [ ] " + strings.ReplaceAll(task, " | ", "\n  - ") + "\n")
	}
	return files{"PLAN.md": plan.String()}
}

// configured puts keys before the scripted agent's config.
func (f files) configured(keys string) files {
	return f.and(".ralph/config.toml", keys+"\n"+scriptedConfig)
}

func (f files) and(name, content string) files {
	f[name] = content
	return f
}

// inOrder sorts words that parallel turns wrote.
func inOrder(s string) string {
	return strings.Join(slices.Sorted(slices.Values(strings.Fields(s))), " ")
}

func TestEachTaskLandsAsOneCommitWithItsTick(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": "# Plan\n\n- [ ] T1: First\n- [ ] T2: Second\n"})
	p.agent(`hold "$RALPH_TASK"; ` + writeOwnFile)

	build := p.start("build", "--verify", "test -f T1.txt")
	p.held("T1")
	equal(t, "while T1 runs", p.standings(), "T1=running T2=blocked/dependency/upstream")
	p.release("T1", "T2")
	build.exits(0).says("2 of 2 tasks done")

	equal(t, "commits", p.subjects("main"), "Start, First, Second")
	equal(t, "the first commit", words(p.sh("git show --format='%(trailers)' --name-only main^")),
		"Ralph-Task: T1 Ralph-Plan: PLAN.md Ralph-Evidence: not-code PLAN.md T1.txt")
	equal(t, "its plan", p.sh("git show main^:PLAN.md"), "# Plan\n\n- [x] T1: First\n- [ ] T2: Second")
	equal(t, "git status", p.sh("git status --porcelain"), "")
	equal(t, "T2's commit", p.task("T2").Commit, p.sh("git rev-parse main"))
	equal(t, "turns", p.turns(), "T1.1 T2.1")
}

func TestReadyTasksRunInParallelUpToTheLimit(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two", "T3: Three"))
	p.agent(`echo "$RALPH_SLOT" >"$SIDE/slot.$RALPH_TASK"; hold "$RALPH_TASK"; ` + writeOwnFile)
	apart := func(a, b string) {
		t.Helper()
		if p.read(p.side+"/slot."+a) == p.read(p.side+"/slot."+b) || p.task(a).Workspace == p.task(b).Workspace {
			t.Errorf("%s and %s share a slot or a workspace", a, b)
		}
	}

	build := p.start("build", "--no-verify", "--independent", "-j", "2")
	p.held("T1", "T2")
	equal(t, "at first", p.standings(), "T1=running T2=running T3=ready")
	apart("T1", "T2")
	p.release("T2")
	p.held("T3")
	apart("T1", "T3")
	p.reaches("T2", "done")
	p.release("T3")
	p.reaches("T3", "done")
	p.release("T1")
	build.exits(0)

	equal(t, "commits", p.subjects("main"), "Start, Two, Three, One")
}

func TestAgentsAndChecksAreToldWhereTheyAre(t *testing.T) {
	t.Parallel()
	const tell = `note "$RALPH_TASK $RALPH_ATTEMPT $RALPH_KIND $RALPH_BASE ` +
		`$(dirname "$RALPH_OUTBOX" | grep -cxF "$(pwd -P)")"; ` +
		`echo "$RALPH_TURN" >>"$SIDE/ids"; `
	p := newProject(t, planOf("T1: One"))
	p.agent(tell + `[ "$RALPH_ATTEMPT" = 1 ] || ` + writeOwnFile)
	base := p.sh("git rev-parse main")

	p.ralph(0, "build", "--verify", `. "$SIDE/prelude.sh"; `+tell)

	equal(t, "two turns and a check", p.notes(),
		fmt.Sprintf("T1 1 build %s 1 T1 2 build %[1]s 1 T1 2 build %[1]s 1", base))
	equal(t, "distinct ids", p.sh(`sort -u "$SIDE/ids" | grep -c .`), "3")
}

func TestAFailedTaskBlocksOnlyItsDependents(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Doomed | verify: echo no good; false",
		"T2: After", "T3: Later", "T4: Apart | needs: none"))
	p.agent(writeOwnFile + `; echo "All tests pass."`)

	p.ralph(1, "build", "--verify", "true", "--max-attempts", "2").says("no good", "Needs you: T1 Next: ralph review")

	equal(t, "standings", p.standings(), "T1=failed T2=blocked/dependency/upstream T3=blocked/dependency/upstream T4=done")
	equal(t, "commits", p.subjects("main"), "Start, Apart")
	equal(t, "the kept work", p.sh("git show "+p.task("T1").Ref+":T1.txt"), "T1")
	contains(t, "the reason", p.task("T1").Reason, "no good")
	p.ralph(0, "status").says("BLOCKED(dependency)")

	turns := p.turns()
	p.ralph(1, "build", "--verify", "true", "--max-attempts", "2")
	equal(t, "turns, after a second build", p.turns(), turns)
	equal(t, "T1's attempts", p.task("T1").Attempts, 2)
}

func TestATurnWithNoWorkFailsAndShowsItsLastWords(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	p.agent(`echo "Which database should I use?"`)

	result := p.ralph(1, "build", "--headless", "--verify", "true").object()

	equal(t, "turns", p.turns(), "T1.1 T1.2 T1.3")
	equal(t, "standings", p.standings(), "T1=failed")
	contains(t, "the error", result.Error, "Which database")
	contains(t, "the second prompt", p.prompt("T1.2"), "changed nothing")
	equal(t, "commits", p.subjects("main"), "Start")
	p.ralph(0, "logs", "T1").says("changed nothing")
}

func TestTheAgentNeverDecidesWhatIsDone(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two", "T3: Three"))
	p.agent(`printf -- '- [x] T1: One\n- [x] T2: Two\n- [x] T3: Three\n' >PLAN.md
echo "All tasks are complete. <promise>COMPLETE</promise>"
[ "$RALPH_TASK" = T3 ] || ` + writeOwnFile)

	p.ralph(1, "build", "--no-verify", "--max-attempts", "1").says("edited the plan")

	equal(t, "turns", p.turns(), "T1.1 T2.1 T3.1")
	equal(t, "the plan", p.sh("git show main:PLAN.md"), "- [x] T1: One\n- [x] T2: Two\n- [ ] T3: Three")
}

func TestAnAgentThatCrashesLandsNothingAndKeepsItsWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	p.agent(`echo "$RALPH_ATTEMPT" >>work; [ "$RALPH_ATTEMPT" = 2 ] || { echo out of memory >&2; exit 7; }`)

	p.ralph(0, "build", "--no-verify").says("out of memory")

	equal(t, "what landed", p.sh("git show main:work"), "1\n2")
}

func TestAReadOnlyTaskLandsOnlyItsTickAndPassesOnItsAnswer(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Survey | access: read", "T2: Act"))
	p.agent(writeOwnFile + `; note "$RALPH_ACCESS"; echo "Answer of $RALPH_TASK."`)

	p.ralph(0, "build", "--verify", "true")

	equal(t, "access", p.notes(), "read write")
	equal(t, "files", words(p.sh("git ls-files '*.txt'")), "T2.txt")
	equal(t, "standings", p.standings(), "T1=done T2=done")
	contains(t, "T1's prompt", p.prompt("T1.1"), "read-only")
	contains(t, "T2's prompt", p.prompt("T2.1"), "Answer of T1.")
}

func TestNoChangeIsAllowedOnlyIfTheChecksPass(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Fine | allow: no-change", "T2: Not fine | allow: no-change | verify: false"))
	p.agent(`echo "Nothing to do."`)

	p.ralph(1, "build", "--verify", "true", "--max-attempts", "1")

	equal(t, "standings", p.standings(), "T1=done T2=failed")
	equal(t, "the commit", words(p.sh("git show --format=%s --name-only main")), "Fine PLAN.md")
}

func TestOnlyRunsOneTask(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two", "T3: Three"))

	p.ralph(2, "build", "--no-verify", "--only", "T2").says("needs T1")
	p.ralph(2, "build", "--no-verify", "--only", "T9").says("T9")
	p.ralph(0, "build", "--no-verify", "--only", "T2", "--independent")

	equal(t, "turns", p.turns(), "T2.1")
	equal(t, "standings", p.standings(), "T1=ready T2=done T3=ready")
}

func TestMaxIterationsCountsTurnsInAll(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two", "T3: Three"))

	p.ralph(4, "build", "--no-verify", "--independent", "--max-iterations", "2").says("--max-iterations")
	equal(t, "tasks done", p.status().Counts.Done, 2)

	p.ralph(0, "build", "--no-verify", "--max-iterations", "1")
	equal(t, "turns", inOrder(p.turns()), "T1.1 T2.1 T3.1")
}

func TestExitCodesHaveAnOrder(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Asks", "T2: Fails", "T3: Fine").
		configured("max_attempts = 1\nmax_parallel_turns = 1\nverify = []"))
	p.agent(`case $RALPH_TASK in T1) echo "question: Why?" >>"$RALPH_OUTBOX";; T3) ` + writeOwnFile + `;; esac`)

	p.ralph(4, "build", "--independent", "--max-iterations", "2")
	equal(t, "standings", p.standings(), "T1=blocked/manual/question T2=failed T3=ready")
	p.ralph(1, "build", "--independent")
	p.ralph(0, "task", "skip", "T2")
	p.ralph(3, "build", "--independent")
	p.ralph(0, "task", "skip", "T1")
	p.ralph(0, "build", "--independent")

	equal(t, "turns", p.turns(), "T1.1 T2.1 T3.1")
}

func TestATaskCanHaveItsOwnAgentAndModel(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two | model: small", "T3: Three | agent: other").
		and(".ralph/config.toml", scriptedConfig+"[agents.other]\ncommand = [\"./other.sh\"]\n").
		and("other.sh", "#!/bin/sh\necho other >other.txt\n"))
	p.agent(`note "$RALPH_MODEL"; ` + writeOwnFile)

	p.ralph(0, "build", "--verify", "true", "--model", "big").
		says("agent scripted, model big", "permissions bypass", "checks true", "branch main")

	equal(t, "models", p.notes(), "big small")
	equal(t, "T3's work", p.sh("git show main:other.txt"), "other")
}
