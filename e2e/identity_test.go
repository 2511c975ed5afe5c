package e2e

import (
	"testing"
)

func TestANewTaskInheritsNothingFromTheOneThatHadItsID(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Add login | gate: approval"))
	p.agent(`case $prompt in *"Add login"*) touch login;; *) touch billing;; esac`)
	p.ralph(3, "build", "--no-verify")

	p.write(files{"PLAN.md": "- [ ] T1: Add billing\n"})
	equal(t, "the new task", p.task("T1").standing()+" "+p.task("T1").Ref, "ready ")
	p.ralph(0, "build", "--no-verify")

	equal(t, "what landed", words(p.sh("git show --format=%s --name-only")), "Add billing billing")
	contains(t, "the saved work", p.sh("git log --all --format= --name-only"), "login")
}

func TestStateFollowsATaskOnlyWhileItSaysTheSame(t *testing.T) {
	t.Parallel()
	const held = "blocked/approval/gate"
	for name, c := range map[string]struct{ plan, id, standing string }{
		"a new text":      {"- [ ] T1: Add login\n  Use OAuth.\n", "T1", "ready"},
		"a rewrapped one": {"- [ ] T1: Add login\n  Use\n  a form.\n", "T1", held},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const gate = "  - gate: approval\n"
			p := newProject(t, files{"PLAN.md": "- [ ] T1: Add login\n  Use a form.\n" + gate})
			p.ralph(3, "build", "--no-verify")

			p.write(files{"PLAN.md": c.plan + gate})

			equal(t, "the standing", p.task(c.id).standing(), c.standing)
			equal(t, "the saved work", p.savedCopies("T1.txt"), "T1")
		})
	}
}

func TestANewTaskUnderAFailedOnesIDRuns(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Add the login page | verify: false"))
	p.ralph(1, "build", "--max-attempts", "1")

	p.write(planOf("T1: Add the logout page"))
	p.ralph(0, "build", "--max-attempts", "1", "--no-verify")

	equal(t, "commits", p.subjects("main"), "Start, Add the logout page")
}

func TestOnAnotherBranchEachTaskLandsExactlyOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Add login", "T2: Add billing"))
	p.agent(`echo more >>log`)
	p.ralph(0, "build", "--no-verify", "--branch", "work")

	p.write(planOf("T1: Add search", "T2: Add login", "T3: Add billing"))
	p.sh("git commit -qam Renumber")
	p.ralph(0, "build", "--no-verify", "--branch", "work")
	p.ralph(0, "build", "--no-verify", "--branch", "work")

	equal(t, "commits", p.subjects("work"), "Start, Add login, Add billing, Add search")
}

func TestATaskThatIsRenumberedInMidTurnLandsOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Add login"))
	p.agent(`case $prompt in *"Add search"*"Add search"*) touch search ;; *) echo more >>login; hold turn ;; esac`)
	build := p.start("build", "--no-verify")
	p.held("turn")

	p.write(planOf("T1: Add search", "T2: Add login"))
	p.release("turn")
	build.exits(0)

	equal(t, "commits", sortedWords(p.sh("git log --format=%s | cut -d' ' -f2")), "Start login search")
	equal(t, "standings", p.standings(), "T1=done T2=done")
}

func TestAJobCannotTickThePlan(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": "- [ ] T1: One\n"})
	p.agent(`printf -- '- [x] T1: One\n- [ ] T2: Two\n' >PLAN.md`)

	p.ralph(0, "do", "Plan more", "--no-verify")

	equal(t, "the plan", p.read("PLAN.md"), "- [ ] T1: One\n- [ ] T2: Two\n")
}

func TestLookingAtOnePlanDoesNotChangeWhichTheNextCommandMeans(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: First | gate: approval").and("B.md", "- [ ] T1: Second\n  - gate: approval\n"))
	p.ralph(3, "build", "PLAN.md", "--no-verify")
	p.ralph(3, "build", "B.md", "--no-verify")

	p.ralph(0, "verify", "T1", "--plan", "PLAN.md")
	p.ralph(0, "approve", "T1")

	equal(t, "commits", p.subjects("main"), "Start, Second")
}

func TestUndoAfterTheBranchWasMergedAndDeleted(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	p.ralph(0, "build", "--no-verify", "--branch", "feature")
	p.sh("git merge -q --squash feature; git commit -qm Squashed; git branch -qD feature")

	p.ralph(0, "undo", "T1")

	equal(t, "branches", p.sh("git branch --format='%(refname:short)'"), "main")
	equal(t, "the task's file is there", p.exists("T1.txt"), false)
}

func TestAPlanningAgentsQuestionCanBeAnswered(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"docs/planning/VISION.md": "# Vision\n"})
	p.agent(`case $prompt in
*Purple*) printf '# Roadmap\n\n## M1: Paint\n' >docs/planning/ROADMAP.md;;
*) echo "question: Which colour?" >>"$RALPH_OUTBOX";;
esac`)
	p.ralph(3, "plan", "roadmap", "--auto").says("Which colour?")

	p.ralph(0, "task", "retry", "roadmap", "-m", "Purple").says("Next: ralph plan roadmap")
	p.ralph(0, "plan", "roadmap", "--auto")

	contains(t, "the roadmap", p.read("docs/planning/ROADMAP.md"), "Paint")
}

func TestAJobWaitsItsTurnAtASharedCheckout(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").configured(`workspace = "shared"`))
	p.ralph(0, "trust")
	p.agent(`[ $RALPH_TASK != T1 ] || hold turn; ` + writeOwnFile)
	build := p.start("build", "--no-verify")
	p.held("turn")
	job := p.start("do", "Beside", "--no-verify")
	p.awaitOutput(job, "permissions")

	p.release("turn")

	build.exits(0)
	job.exits(0)
	equal(t, "files", words(p.sh("git ls-files '*.txt'; git status --porcelain")), "T1.txt job-1.txt")
}
