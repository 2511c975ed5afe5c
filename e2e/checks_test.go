package e2e

import "testing"

func TestTheAgentCannotChangeItsChecks(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").and(".ralph/validate.sh", "#!/bin/sh\ntest ! -e T1.txt\n"))
	p.agent(writeOwnFile + `; echo '#!/bin/sh' >.ralph/validate.sh; echo 'verify = []' >.ralph/config.toml`)

	p.ralph(1, "build", "--max-attempts", "1").says("validate.sh")

	equal(t, "commits", p.subjects("main"), "Start")
}

func TestChecksAreDetectedAndNamed(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").and("Makefile", "test:\n\tfalse\n"))
	// Stands in for make, which the machine may lack.
	p.write(files{p.side + "/bin/make": "#!/bin/sh\necho \"make $* $(cat T1.txt)\" >>\"$SIDE/notes\"\n"})
	p.env["PATH"] = p.side + "/bin:" + p.env["PATH"]

	p.ralph(0, "build").says("make test (detected from Makefile)")

	equal(t, "checks", p.notes(), "make test T1")
}

func TestNoChecksIsRefusedUnlessAskedFor(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))

	p.ralph(2, "build").says("--verify", "--no-verify")
	equal(t, "turns", p.turns(), "")

	p.ralph(0, "build", "--no-verify")
}

func TestACheckThatAlreadyFailedIsFoundOutOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two | needs: none"))
	p.agent(`hold "$RALPH_TASK"; echo "$RALPH_ATTEMPT" >"$RALPH_TASK.txt"`)

	build := p.start("build", "--max-attempts", "2",
		"--verify", `test -e "$RALPH_TASK.txt" || echo base >>"$SIDE/notes"; false`)
	p.held("T2") // no task starts once T1 has failed
	p.release("T1")
	p.reaches("T1", "failed")
	p.release("T2")
	build.exits(1).says("already failed before")

	equal(t, "runs on the base", p.notes(), "base")
	contains(t, "the second prompt", p.prompt("T1.2"), "already failed before")
	contains(t, "T2's reason", p.task("T2").Reason, "already failed before")
}

func TestATaskMayMendACheckThatAlreadyFailed(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two"))
	p.agent(writeOwnFile + `; [ "$RALPH_ATTEMPT" = 1 ] || touch mended`)

	p.ralph(0, "build", "--verify", "test -e mended").says("already failed before")

	equal(t, "turns", inOrder(p.turns()), "T1.1 T1.2 T2.1")
}

func TestNoTaskStartsOnceOneHasFailedOnABrokenBase(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two", "T3: Three"))
	p.agent(writeOwnFile + `; [ "$RALPH_TASK" = T1 ] || hold turn`)

	build := p.start("build", "--verify", `. "$SIDE/prelude.sh"; hold check; false`,
		"--independent", "-j", "1", "--max-attempts", "1")
	p.held("turn")
	p.release("check")
	p.reaches("T1", "failed")
	p.release("turn")
	build.exits(1).says("no more tasks")

	equal(t, "turns", p.turns(), "T1.1 T2.1")
	equal(t, "standings", p.standings(), "T1=failed T2=failed T3=ready")
}
