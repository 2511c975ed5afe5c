package e2e

import (
	"fmt"
	"syscall"
	"testing"
)

// failsOnce is a check that fails only the first time.
const failsOnce = `! mkdir "$SIDE/failed"`

func TestVerifyFinalRunsOnceWhenThePlanIsDone(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": planOfTwo})
	p.configure(`verify = ['git diff --name-only $RALPH_BASE -- "*.txt" >>"$SIDE/notes"']
verify_final = ['echo final >>"$SIDE/notes"']
max_parallel_checks = 1 # or T2's could overtake T1's`)

	p.ralph(0, "build").says("2 of 2 tasks done")
	p.ralph(0, "build")

	equal(t, "checks", p.notes(), "T1.txt T2.txt final")
	equal(t, "commits", p.subjects("main"), "Start, One, Two")
	equal(t, "tasks", p.standings(), "T1=done T2=done")

	p.ralph(0, "task", "add", "Three")
	p.ralph(0, "build")
	equal(t, "checks", p.notes(), "T1.txt T2.txt final T3.txt final")
}

func TestVerifyFinalJudgesAfreshWhatLandsAfterItsRepair(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": planOfOne})
	p.configure("verify = ['true']\nverify_final = ['echo final >>\"$SIDE/notes\"; cat T2.txt']")
	p.write(files{".git/hooks/commit-msg": "#!/bin/sh\n"})
	p.agent(writeOwnFile + "\n[ $RALPH_TASK != T2 ] || hold repair")
	build := p.start("build")
	p.held("repair")
	p.ralph(0, "task", "add", "Three")
	p.release("repair")
	build.exits(0)

	equal(t, "turns", p.turns(), "T1.1 T2.1 T3.1")
	equal(t, "checks", p.notes(), "final final final")
}

func TestAFailureOfVerifyFinalBecomesARepairTask(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": planOfOne})
	p.configure("verify = ['true']\nverify_final = ['cat T2.txt']")

	p.ralph(0, "build")
	p.ralph(0, "build")

	equal(t, "turns", p.turns(), "T1.1 T2.1")
	contains(t, "the repair's prompt", p.prompt("T2.1"), "T2.txt: No such file")
	equal(t, "commits", p.subjects("main"),
		fmt.Sprintf("Start, One, Repair the final checks, which fail at %.7s", p.sh("git rev-parse main^")))
	equal(t, "tasks", p.standings(), "T1=done T2=done")
}

func TestARepairTurnThatChangesNothingIsCheckedAgain(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": planOfOne})

	p.ralph(0, "build", "--verify", failsOnce).says("flaky, having both failed and passed on the same files: " + failsOnce)

	equal(t, "turns", p.turns(), "T1.1 T1.2")
	equal(t, "commits", p.subjects("main"), "Start, One")
}

func TestDoctorTriesSetupAndTheChecksInAFreshWorkspaceEachTime(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{".gitignore": "secret\n"})
	p.write(files{"secret": ""})
	const config = `setup = ['echo setup >>"$SIDE/notes"']
verify = ['cat secret']
verify_final = ['echo final >>"$SIDE/notes"']
`
	p.configure(config)
	p.ralph(2, "doctor").
		says("FAIL trial", "check failed: cat secret (exit 1), in a fresh workspace", "secret: No such file")

	p.configure(config + `copy = ["secret"]`)
	for range 2 {
		p.ralph(0, "doctor").says("setup passed in", "check passed in", `verify_timeout = "2m", turn_timeout = "30m"`)
	}

	equal(t, "commands", p.notes(), "setup setup final setup final")
	equal(t, "turns", p.turns(), "")
	equal(t, "refs", p.sh("git for-each-ref --format='%(refname)'"), "refs/heads/main")
	equal(t, "commits", p.subjects("main"), "Start")
}

func TestAnInterruptedTrialIsNoFinding(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.configure(`verify = ['. "$SIDE/prelude.sh"; hold check']`)
	doctor := p.start("doctor")
	p.held("check")

	doctor.signal(syscall.SIGINT)

	lacks(t, "the output",
		doctor.exits(130).says("running setup and the checks", "the trial was interrupted").output(), "FAIL")
}

func TestACheckThatCannotStartStopsTheBuild(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": planOfTwo + "  - needs: none\n", "test.sh": "#!/bin/sh\nexec no-such-tool\n"})
	p.ralph(2, "build", "--verify", "no-such-tool ./...").says("cannot start: no-such-tool is not on the PATH")
	p.configure("verify_final = ['no-such-tool']")
	p.ralph(2, "build", "--verify", "true").says("cannot start: no-such-tool is not on the PATH")
	equal(t, "turns", p.turns(), "")

	p.configure("")
	p.ralph(1, "build", "--verify", "./test.sh", "--only", "T1").says(`the check "./test.sh" cannot start`, "no-such-tool")

	p.write(files{p.side + "/bin/no-such-tool": "#!/bin/sh\n"})
	p.env["PATH"] += ":" + p.side + "/bin"
	p.ralph(0, "build", "--verify", "./test.sh")
	equal(t, "turns", p.turns(), "T1.1 T2.1")
}

func TestABuildSaysWhatShapeThePlanHas(t *testing.T) {
	t.Parallel()
	for plan, shape := range map[string]string{
		planOfTwo:                       "2 tasks in one chain: one failure holds up the rest",
		planOfTwo + "  - needs: none\n": "2 tasks, all independent",
		planOfTwo + "- [ ] T3: Three\n  - needs: T1\n": "3 tasks, up to 2 at once; the longest chain has 2",
	} {
		newProject(t, files{"PLAN.md": plan}).ralph(0, "build", "--no-verify", "--dry-run").says(shape)
	}
}
