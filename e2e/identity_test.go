package e2e

import (
	"strings"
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

	equal(t, "what landed", words(p.sh("git show --format=%s --name-only")), "Add billing PLAN.md billing")
	contains(t, "the saved work", p.sh("git log --all --format= --name-only"), "login")
}

func TestARewordedTaskKeepsItsWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Add login | gate: approval"))
	p.ralph(3, "build", "--no-verify")

	p.write(files{"PLAN.md": "- [ ] T1: Add the login page\n  - gate: approval\n"})
	p.ralph(0, "approve", "T1")

	equal(t, "turns", p.turns(), "T1.1")
	equal(t, "commits", p.subjects("main"), "Start, Add the login page")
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

func TestAFailedPushSuggestsTheSameBuild(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	p.sh(`git remote add origin "$SIDE/remote.git"`)
	_, again, _ := strings.Cut(p.ralph(1, "build", "--no-verify", "--push", "--branch", "feature").stderr.String(), "To try again: ralph ")
	p.sh(`git init -q --bare "$SIDE/remote.git"`)

	p.ralph(0, strings.Fields(again)...)

	equal(t, "pushed", p.sh(`git -C "$SIDE/remote.git" branch --format='%(refname:short)'`), "feature")
	equal(t, "turns", p.turns(), "T1.1")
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
