package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"
)

// withSpare is claudeFormat with a second agent, whose turns have $spare set.
const withSpare = `fallback = ["spare"]` + "\n" + claudeFormat + `[agents.spare]
command = ["sh", "-c", "spare=1; . \"$SIDE/agent.sh\""]
format = "claude"
`

// refusedWith ends a turn with a provider's error.
func refusedWith(status int) string {
	return fmt.Sprintf(`echo '{"type":"result","is_error":true,"api_error_status":%d,"result":"Not now"}'; exit 1`, status)
}

func limitedUntil(reset time.Time) string {
	return fmt.Sprintf(`echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%d}}'; `,
		reset.Unix()) + refusedWith(429)
}

// onlyAtFirst runs a script in the project's first turn, and in no other.
func onlyAtFirst(script string) string {
	return `if mkdir "$SIDE/first" 2>/dev/null; then ` + script + "; fi\n"
}

func TestARefusalIsWaitedOutAtNoAttemptAndNoIteration(t *testing.T) {
	t.Parallel()
	for name, refusal := range map[string]string{
		"limit":    refusedWith(429),
		"overload": refusedWith(529),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, planOf("T1: One", "T2: Two").and(".ralph/config.toml", claudeFormat))
			p.agent(onlyAtFirst(refusal) + writeOwnFile + claudeResult)

			p.ralph(0, "build", "--no-verify", "--independent", "-j", "1", "--max-attempts", "1", "--max-iterations", "2").
				says("scripted is paused until")

			equal(t, "turns", p.turns(), "T1.1 T1.1 T2.1")
		})
	}
}

func TestAPauseOutlastsARestartUntilAPersonSendsATurn(t *testing.T) {
	t.Parallel()
	reset := time.Now().Add(time.Hour).UTC()
	p := newProject(t, planOf("T1: One").and(".ralph/config.toml", claudeFormat))
	p.env["TZ"] = "UTC"
	p.agent(onlyAtFirst(limitedUntil(reset)) + writeOwnFile + claudeResult)
	build := p.start("build", "--no-verify")
	p.await("the pause", func() bool { return p.task("T1").Reason != "" })
	contains(t, "the reason", p.task("T1").Reason, "scripted is paused until", reset.Format(time.TimeOnly))
	build.signal(syscall.SIGKILL)
	build.exits(-1)

	p.ralph(0, "status").says("scripted is paused until", reset.Format(time.TimeOnly), "Not now")
	p.ralph(4, "build", "--no-verify", "--max-time", "1s").
		says(reset.Format(time.TimeOnly), "the time is up (--max-time 1s)")
	equal(t, "turns", p.turns(), "T1.1")

	p.ralph(0, "turn", "send", "T1", "Try now")
	equal(t, "standings", p.standings(), "T1=done")
}

func TestAFallbackStandsInWithItsOwnModel(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One | model: big", "T2: Two").and(".ralph/config.toml", withSpare))
	p.agent(`note "$RALPH_TASK:$spare:$RALPH_MODEL"; [ "$spare" ] || { ` +
		limitedUntil(time.Now().Add(time.Hour)) + "; }\n" + writeOwnFile + claudeResult)

	p.ralph(0, "build", "--no-verify", "--model", "small").says("spare stands in for scripted")

	equal(t, "turns", p.notes(), "T1::big T1:1: T2:1:")
}

func TestAFallbackStandsInForAPausedReviewerButNotOnItsOwnWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two | agent: spare").
		and(".ralph/config.toml", "review = \"scripted\"\nstart_early = false\n"+withSpare))
	p.agent(`note $RALPH_TASK:$RALPH_ACCESS:$spare; if [ $RALPH_ACCESS = read ]; then [ "$spare" ] || { ` +
		limitedUntil(time.Now().Add(24*time.Hour)) + "; }\n" +
		`echo '{"type":"result","result":"VERDICT: PASS"}'; exit; fi` + "\n" + writeOwnFile + claudeResult)

	p.ralph(4, "build", "--no-verify").says("spare is reviewing")

	equal(t, "turns", p.notes(), "T1:write: T1:read: T1:read:1 T2:write:1")
	equal(t, "standings", p.standings(), "T1=done T2=ready")
}

func TestATurnThatCannotWaitSaysWhenTheLimitResets(t *testing.T) {
	t.Parallel()
	reset := time.Now().Add(time.Hour).UTC()
	p := newProject(t, planOf("T1: One").and(".ralph/config.toml", claudeFormat).and("specs/a.md", "A spec."))
	p.env["TZ"] = "UTC"
	p.agent(limitedUntil(reset))
	want := []string{"scripted is at its usage limit: Not now",
		"The limit resets at " + reset.Format("Jan 2 "+time.TimeOnly)}

	p.ralph(4, "plan", "subtasks", "--spec", "specs/a.md").says(want...)
	repl := p.command("repl")
	repl.Stdin = strings.NewReader("Do it\ny\n")
	p.startCommand(repl).exits(0).says(want...)
}

// A process that is stopped is as near to a laptop's sleep as a test can come.
func TestTimeAsleepUsesUpNoTimeout(t *testing.T) {
	t.Parallel()
	const timeout = 8 * time.Second // enough for a busy machine to reach a hold, and later to leave it
	config := fmt.Sprintf("turn_timeout = '%[1]s'\nidle_timeout = '%[1]s'\nverify_timeout = '%[1]s'", timeout)
	// Each step has a build of its own, so that its time does not run while the other gets under way.
	asleep := map[*project]*process{}
	for held, other := range map[string]string{"turn": "check", "check": "turn"} {
		p := newProject(t, planOf("T1: One").configured(config))
		p.agent(`hold turn; ` + writeOwnFile)
		p.release(other)
		build := p.start("build", "--max-attempts", "1", "--verify", withPrelude("hold check"))
		p.held(held)
		build.signal(syscall.SIGSTOP)
		defer build.signal(syscall.SIGCONT) // or a test that fails could not end it
		asleep[p] = build
	}

	time.Sleep(timeout + 500*time.Millisecond)

	for p, build := range asleep {
		build.signal(syscall.SIGCONT)
		p.status() // time for an alarm to ring
		p.release("turn", "check")
		build.exits(0)
	}
}

func TestConflictsAreNotFailingAlike(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": unorderedPlan(5), "f": "base\n"})
	p.agent(`hold $RALPH_TASK; grep -q "^<<<" f || echo $RALPH_TASK >f`)
	build := p.start("build", "--no-verify", "-j", "5", "--max-attempts", "1")
	p.held("T1", "T2", "T3", "T4", "T5")
	p.release("T1", "T2", "T3", "T4", "T5")

	lacks(t, "the output", build.exits(1).says("conflict with newer work").output(), "alike")
}

func TestStuckWorkGoesAfreshToTheFallback(t *testing.T) {
	t.Parallel()
	for work, want := range map[string]string{"same": "1: 2: 3:1", "$RALPH_ATTEMPT": "1: 2: 3:"} {
		t.Run(work, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, planOf("T1: One").and(".ralph/config.toml", withSpare))
			p.agent(`note "$RALPH_ATTEMPT:$spare"; echo ` + work + ` >T1.txt` + claudeResult)

			p.ralph(1, "build", "--verify", "test ! -e T1.txt")

			equal(t, "turns", p.notes(), want)
			if lacks(t, "the second prompt", p.prompt("T1.2"), "Start afresh"); work == "same" {
				contains(t, "the third prompt", p.prompt("T1.3"), "Start afresh")
			}
		})
	}
}

func TestThreeTasksThatFailAlikeStopTheRun(t *testing.T) {
	t.Parallel()
	for words, want := range map[string]string{"broken after 0.$$s": "ready", "$RALPH_TASK is hard": "failed"} {
		t.Run(words[:6], func(t *testing.T) {
			t.Parallel()
			p := newProject(t, planOf("T1: One", "T2: Two", "T3: Three", "T4: Four", "T5: Five", "T6: Six"))
			p.agent(`echo "` + words + `"; exit 1`)

			p.ralph(1, "build", "--no-verify", "--independent", "-j", "1", "--max-attempts", "1")

			equal(t, "the last task", p.task("T6").State, want)
		})
	}
}
