package e2e

import "testing"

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
	equal(t, "the first commit", words(p.sh("git show --format='%(trailers)' --name-only main^")), "Ralph-Task: T1 Ralph-Plan: PLAN.md PLAN.md T1.txt")
	equal(t, "its plan", p.sh("git show main^:PLAN.md"), "# Plan\n\n- [x] T1: First\n- [ ] T2: Second")
	equal(t, "git status", p.sh("git status --porcelain"), "")
	equal(t, "T2's commit", p.task("T2").Commit, p.sh("git rev-parse main"))
	equal(t, "turns", p.turns(), "T1.1 T2.1")
}
