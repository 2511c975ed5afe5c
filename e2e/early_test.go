package e2e

import (
	"strings"
	"syscall"
	"testing"
)

// firstCheckWaits holds T1's check, and then fails any tree that has the word bad.
var firstCheckWaits = withPrelude(`[ $RALPH_TASK = T1 ] && hold check; ! grep -qs bad *.txt log`)

// startsEarly has T1 go wrong once. T2 runs a script on top of that, and another if it gets a second turn.
func startsEarly(t *testing.T, attributes, second, again string, flags ...string) (*project, *process) {
	p := newProject(t, planOf("T1: One", "T2: Two").and("log", "start\n").and(".gitattributes", attributes))
	p.agent(`case $RALPH_TASK.$RALPH_ATTEMPT.$prompt in
		T1.1.*) echo bad >T1.txt; echo bad >stray.txt; echo bad >>log ;;
		T1.*) echo good >T1.txt; rm stray.txt; echo start >log ;;
		*'then sent back'*) ` + again + ` ;;
		*) note "$(cat T1.txt)"; ` + second + ` ;; esac`)
	build := p.start(append([]string{"build", "--verify", firstCheckWaits}, flags...)...)
	p.held("check")
	p.await("T2's turn on T1's candidate", func() bool { return p.notes() == "bad" })
	p.reaches("T2", "verifying")
	equal(t, "commits while T1 is checked", p.subjects("main"), "Start")
	return p, build
}

func TestEarlyWorkIsCarriedOverToItsRepairedDependency(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ attributes, second, again, turns, log string }{
		"it still passes":     {"", writeOwnFile, "exit 1", "T1.1 T2.1 T1.2", "start"},
		"it no longer passes": {"", "cp T1.txt T2.txt", writeOwnFile, "T1.1 T2.1 T1.2 T2.1", "start"},
		"it found nothing to do": {"", "[ -e stray.txt ] && echo 'already-done: so' >>$RALPH_OUTBOX || " + writeOwnFile,
			"exit 1", "T1.1 T2.1 T1.2 T2.1", "start"},
		"a union would keep the dependency's line": {
			"log merge=union", writeOwnFile + "; echo own >>log", "exit 1", "T1.1 T2.1 T1.2", "start own",
		},
		"its repair keeps both sides": {
			"", writeOwnFile + "; echo own >>log", `grep -v '^[<=>]' log >x; mv x log`, "T1.1 T2.1 T1.2 T2.1", "start own",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, build := startsEarly(t, c.attributes, c.second, c.again)
			p.release("check")
			build.exits(0)

			equal(t, "turns", p.turns(), c.turns)
			equal(t, "commits", p.subjects("main"), "Start, One, Two")
			equal(t, "files", p.filesIn("main"), ".gitattributes T1.txt T2.txt log")
			equal(t, "the log", words(p.read("log")), c.log)
			equal(t, "T2's attempts", p.task("T2").Attempts, 1)
			report := p.ralph(0, "report").output()
			equal(t, "the report tells of waste", strings.Contains(report, "wasted 1 turn"), strings.Count(c.turns, "T2") == 2)
		})
	}
}

func TestEarlyWorkOutlivesAKillAndLandsNothingOfAFailedDependency(t *testing.T) {
	t.Parallel()
	p, build := startsEarly(t, "", writeOwnFile, "exit 1", "--max-attempts", "1")
	build.signal(syscall.SIGKILL)
	build.exits(-1)
	p.release("check")

	p.ralph(1, "build", "--verify", firstCheckWaits, "--max-attempts", "1")
	equal(t, "standings", p.standings(), "T1=failed T2=blocked/dependency/upstream")
	p.ralph(0, "report").says("wasted 1 turn")
	p.ralph(0, "task", "skip", "T1")
	p.ralph(0, "build", "--verify", firstCheckWaits)

	equal(t, "turns", p.turns(), "T1.1 T2.1")
	equal(t, "files", p.filesIn("main"), ".gitattributes T2.txt log")
	equal(t, "the log", p.read("log"), "start\n")
}

func TestADependencyThatBreaksSetupFailsNoTaskThatStartsOnIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two").configured(`setup = ["sh setup.sh"]`).and("setup.sh", "true\n"))
	p.agent(`echo "[ $RALPH_TASK.$RALPH_ATTEMPT != T1.1 ]" >setup.sh; ` + writeOwnFile)

	p.ralph(0, "build", "--verify", "true").says("may be the cause of this: setup failed")

	equal(t, "turns", p.turns(), "T1.1 T1.2 T2.1")
}

func TestNoTaskStartsEarlyWhenThatIsOffOrOnWorkForAPerson(t *testing.T) {
	t.Parallel()
	for name, plan := range map[string]files{
		"off":     planOf("T1: One", "T2: Two").configured("start_early = false"),
		"gated":   planOf("T1: One | gate: approval", "T2: Two"),
		"doubted": planOf("T1: Change named.py", "T2: Two").and("named.py", "x = 1\n"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, plan)
			p.ralph(1, "build", "--max-attempts", "1", "--verify", "! test -f T1.txt")
			equal(t, "turns", p.turns(), "T1.1")
		})
	}
}

func TestEachTaskLosesOneRaceAtMostAndNoAttempt(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": unorderedPlan(4), "f": "base\n"})
	p.agent(`hold $RALPH_TASK; echo $RALPH_TASK >f`)
	build := p.start("build", "--verify", "true", "-j", "4", "--max-attempts", "1")
	p.held("T1", "T2", "T3", "T4")
	p.release("T1", "T2", "T3", "T4")
	build.exits(0)

	equal(t, "turns", len(strings.Fields(p.turns())), 7)
}

func TestATaskStartsOnTheCandidateThatItWouldConflictWith(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Add to f.txt", "T2: Add more to f.txt | needs: none").and("f.txt", "base\n"))
	p.agent(`echo $RALPH_TASK >>f.txt`)
	build := p.start("build", "--verify", firstCheckWaits, "-j", "1", "--max-attempts", "1")
	p.held("check")
	p.await("T2's turn", func() bool { return p.turns() == "T1.1 T2.1" })
	p.release("check")
	build.exits(0)

	equal(t, "turns", p.turns(), "T1.1 T2.1")
	equal(t, "the file", words(p.read("f.txt")), "base T1 T2")
}

func TestTheHeaderListsTheLongestPathFirst(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Alone", "T2: Base | needs: none", "T3: Top | needs: T2"))
	p.ralph(0, "build", "--dry-run", "--no-verify").says("first T2: Base T1: Alone T3: Top agent")
	p.ralph(0, "build", "--dry-run", "--no-verify", "--only", "t1").says("first T1: Alone agent")
}
