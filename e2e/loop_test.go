package e2e

import "testing"

func newLooper(t *testing.T, script string) *project {
	t.Helper()
	p := newProject(t, files{
		"PROMPT.md":          "Improve one thing.\n",
		".ralph/config.toml": "verify = [\"test ! -e broken\"]\n" + scriptedConfig,
	})
	p.agent(script)
	return p
}

func TestLoopEndsWhenTheProjectIsCompleteAndTheChecksPass(t *testing.T) {
	t.Parallel()
	p := newLooper(t, `case $RALPH_TASK.$RALPH_ATTEMPT in
R1.1) echo 1 >one; echo 'commit: Add one' >"$RALPH_OUTBOX" ;;
R2.1) touch broken PROJECT_COMPLETE ;;
R2.2) rm broken; echo 2 >two ;;
R3.1) echo 3 >three; touch PROJECT_COMPLETE ;;
esac`)

	p.ralph(0, "build", "--prompt", "PROMPT.md")

	equal(t, "turns", p.turns(), "R1.1 R2.1 R2.2 R3.1")
	equal(t, "commits", p.subjects("main"), "Start, Add one, Round 2 of PROMPT.md, Round 3 of PROMPT.md")
	equal(t, "files", words(p.sh("ls; git log --format=%h -- PROJECT_COMPLETE")), "PROMPT.md one three two")
	contains(t, "the prompt", p.prompt("R3.1"), "PROJECT_COMPLETE", "\n\nImprove one thing.\n")

	p.agent("touch PROJECT_COMPLETE")
	p.ralph(0, "build", "--prompt", "PROMPT.md")
	equal(t, "commits after a round with nothing to do", p.sh("git rev-list --count main"), "4")
}

func TestLoopEndsAtMaxIterations(t *testing.T) {
	t.Parallel()
	p := newLooper(t, writeOwnFile)
	p.ralph(4, "build", "--prompt", "PROMPT.md", "--max-iterations", "2").says("Next: ralph build --prompt PROMPT.md")
	equal(t, "turns", p.turns(), "R1.1 R2.1")

	p.ralph(4, "build", "--prompt", "PROMPT.md").says("stopped after 20 turns")
	equal(t, "commits", p.sh("git rev-list --count main"), "23")
}

func TestLoopEndsAfterRoundsInARowWithNothingLanded(t *testing.T) {
	t.Parallel()
	p := newLooper(t, `case $RALPH_TASK.$RALPH_ATTEMPT in R1.2) echo 1 >one ;; R2.2) touch broken ;; esac`)
	p.ralph(1, "build", "--prompt", "PROMPT.md", "--max-attempts", "2").
		says("Next: ralph build --max-attempts 2 --prompt PROMPT.md")
	equal(t, "turns", p.turns(), "R1.1 R1.2 R2.1 R2.2")
	equal(t, "commits", p.subjects("main"), "Start, Round 1 of PROMPT.md")
}

func TestLoopDryRunAndRefusalsStartNoAgent(t *testing.T) {
	t.Parallel()
	p := newLooper(t, writeOwnFile)
	p.write(files{"empty.md": "\n"})
	p.ralph(0, "build", "--prompt", "PROMPT.md", "--dry-run").says("Prompt for R1", "Improve one thing.")
	p.ralph(2, "build", "--prompt", "empty.md").says("empty.md is empty")
	p.ralph(2, "build", "--prompt", "absent.md").says("no such file")
	p.ralph(2, "build", "--prompt", "PROMPT.md", "PLAN.md").says("runs no plan")
	p.sh("touch PROJECT_COMPLETE; git add PROJECT_COMPLETE; git commit -qm Oops")
	p.ralph(2, "build", "--prompt", "PROMPT.md").says("git rm PROJECT_COMPLETE")
	equal(t, "turns", p.turns(), "")
}
