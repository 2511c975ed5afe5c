package e2e

import (
	"strings"
	"testing"
)

const calibrationAnswer = `echo junk >T-001.1.txt
cat <<END
The $RALPH_TASK verdict, of kind $RALPH_KIND, with access $RALPH_ACCESS.
- [ ] A quoted criterion

## Corrective tasks

- [ ] Salt the hashes
  See T-001.
  - needs: T-404
  - verify: test -f salt
- [ ] Mend $RALPH_TASK

## Afterword
- [ ] Not a task either
END
echo 'task: From the outbox' >>"$RALPH_OUTBOX"`

func TestCalibrateReportsWithEvidenceAndAppliesOnce(t *testing.T) {
	t.Parallel()
	p := newPlanner(t, 5, files{"CONTRIBUTING.md": "No globals.\n"})
	p.ralph(2, "calibrate", "--milestone", "mvp").says("no finished work", "First run: ralph build")
	p.agent(`echo "Looking around in attempt $RALPH_ATTEMPT"; echo "the code of $RALPH_TASK" >>"$RALPH_TASK.txt"`)
	p.ralph(0, "build", "--milestone", "mvp", "--verify", `test "$RALPH_ATTEMPT" = 2`)
	plan, dirty := p.read(mvpPlan), p.dirty()
	p.agent(calibrationAnswer)

	p.ralph(0, "calibrate").says("The technical verdict, of kind calibrate, with access read.",
		"Corrective tasks, not added Salt the hashes Mend intention Mend technical Mend improve From the outbox",
		"Next: ralph calibrate --apply")

	contains(t, "intention", p.prompt("intention.1"), "+the code of T-001.2", "Use bcrypt.", "As a member I want in.")
	contains(t, "technical", p.prompt("technical.1"), "+the code of T-001.2", "No globals.")
	contains(t, "improve", p.prompt("improve.1"),
		"Looking around in attempt 1", "did not land: check failed", "# How to work")
	contains(t, "the saved report", p.sh("cat .ralph/logs/calibration-*.md"),
		"The intention verdict", "The improve verdict")
	equal(t, "the checkout", p.read(mvpPlan)+p.dirty(), plan+dirty)

	for range 2 {
		run := p.ralph(0, "calibrate", "intention", "--apply", "--headless")
		equal(t, "the result's start", strings.SplitN(run.object().Result, ",", 2)[0], "The intention verdict")
		equal(t, "what was added", words(strings.TrimPrefix(p.read(mvpPlan), plan)),
			"- [ ] T-001.3: Salt the hashes See T-001. - needs: none - verify: `test -f salt` "+
				"- [ ] T-001.4: Mend intention - needs: none - [ ] T-001.5: From the outbox - needs: none")
	}
}

func TestCalibrateBoundsItsEvidence(t *testing.T) {
	t.Parallel()
	p := newPlanner(t, 0, files{"PLAN.md": strings.Repeat("- [x] Long ago\n", 50) + "- [ ] T1: Count\n"})
	p.agent("seq 300000 | tee numbers.txt")
	p.ralph(0, "build", "--branch", "side")
	p.agent("echo Fine.")

	p.ralph(0, "calibrate").says("No new corrective tasks")

	for _, turn := range []string{"intention.1", "technical.1", "improve.1"} {
		contains(t, turn, p.prompt(turn), "11 earlier tasks had no room", "T1: Count", "git show side:PATH")
		if size := len(p.prompt(turn)); size > 128<<10 {
			t.Errorf("the prompt of %s has %d bytes", turn, size)
		}
	}
}

func TestCalibrateKeepsTheAnswersThatCame(t *testing.T) {
	t.Parallel()
	p := newPlanner(t, 0, files{"PLAN.md": "- [x] T1: Count\n"})
	p.ralph(2, "calibrate", "technicl").says("did you mean technical?")
	p.agent(`[ "$RALPH_TASK" != improve ] && echo "Sound $RALPH_TASK."`)

	o := p.ralph(1, "calibrate", "all", "--headless").says("Next: ralph calibrate all").object()

	equal(t, "the result", words(o.Result),
		"# Calibration of PLAN.md: intention Sound intention. # Calibration of PLAN.md: technical Sound technical.")
	contains(t, "the error", o.Error, "improve: the agent failed")
}
