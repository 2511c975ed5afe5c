package e2e

import "testing"

func TestAQuestionKeepsTheWorkAndSpendsNoAttempt(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two").configured("verify = []\nmax_attempts = 1"))
	p.agent(`case $prompt in
*Postgres*|*T2:*) echo second >>work;;
*) echo first >work; echo "question: Which database?" >>"$RALPH_OUTBOX";;
esac`)

	p.ralph(3, "build").says("Which database?", "ralph tell T1 ANSWER")
	p.ralph(3, "build")

	asking := p.task("T1")
	equal(t, "T1", asking.standing(), "blocked/manual/question")
	equal(t, "attempts", asking.Attempts, 0)
	equal(t, "the kept work", p.sh("git show "+asking.Ref+":work"), "first")
	equal(t, "commits", p.subjects("main"), "Start")

	p.ralph(0, "task", "retry", "T1", "-m", "Postgres")
	p.ralph(0, "build")

	equal(t, "turns", p.turns(), "T1.1 T1.1 T2.1")
	contains(t, "the prompt", p.prompt("T1.1"), "Which database?", "Postgres")
	equal(t, "what T1 landed", p.sh("git show main^:work"), "first\nsecond")
}

func TestTheOutboxAddsATaskALessonAndASubject(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two"))
	p.agent(writeOwnFile + `; [ "$RALPH_TASK" = T2 ] || printf '%s\n' \
		"task: Tidy up" "lesson: Tests need TZ=UTC" "commit: Add the first file" noise >>"$RALPH_OUTBOX"`)

	p.ralph(3, "build", "--no-verify").says("Tidy up")

	equal(t, "standings", p.standings(), "T1=done T2=done T3=blocked/manual/gate")
	equal(t, "the new task", p.task("T3").Title, "Tidy up")
	contains(t, "the plan", p.read("PLAN.md"), "gate: manual")
	equal(t, "the notes", p.read(".ralph/notes.md"), "- Tests need TZ=UTC\n")
	contains(t, "the next prompt", p.prompt("T2.1"), "Tests need TZ=UTC")
	equal(t, "commits", p.subjects("main"), "Start, Add the first file, Two")
	equal(t, "files", words(p.sh("git ls-tree -r --name-only main")), ".ralph/config.toml PLAN.md T1.txt T2.txt")
}

func TestTheOutboxAloneIsNotWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	p.agent(`echo "commit: Do it all" >>"$RALPH_OUTBOX"; git add -Af; git commit -qm Mine`)

	p.ralph(1, "build", "--no-verify", "--max-attempts", "1").says("changed nothing")
}
