package e2e

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

// detachedChild starts a process in a session of its own, as the real agents'
// tools are, and notes its id.
const detachedChild = `if command -v setsid >/dev/null; then setsid sleep 600 & else sleep 600 & fi; note $!; `

// noneSurvive requires that every noted process has ended.
func (p *project) noneSurvive() {
	p.t.Helper()
	if p.notes() == "" {
		p.t.Error("no process was noted")
	}
	equal(p.t, "survivors", p.sh("for pid in "+p.notes()+"; do if kill -0 $pid 2>/dev/null; then echo $pid; fi; done"), "")
}

func TestATimeoutFailsTheAttemptAndKeepsTheWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").configured(fmt.Sprintf("turn_timeout = %q", slowStep)))
	p.agent(writeOwnFile + "; " + detachedChild + "while sleep 0.1; do echo busy; done")

	p.ralph(1, "build", "--max-attempts", "1", "--verify", "true")

	failed := p.task("T1")
	equal(t, "state", failed.State, "failed")
	contains(t, "the reason", failed.Reason, "turn_timeout")
	equal(t, "the kept work", p.sh("git show "+failed.Ref+":T1.txt"), "T1")
	p.noneSurvive()
}

func TestAnAgentThatNeverExitsHasItsWorkJudged(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").and(".ralph/config.toml", claudeFormat))
	p.agent(detachedChild + writeOwnFile + claudeResult + "hold forever")

	p.ralph(0, "build", "--verify", "test -e T1.txt", "--max-attempts", "1")

	p.noneSurvive()
}

// resetsIn has an agent say when its limit ends, and keeps that time in $SIDE/reset. With no such
// time the pause is two seconds, which can be over before the turn's work is saved.
func resetsIn(wait time.Duration) string {
	return fmt.Sprintf(`echo $(($(date +%%s) + %.0f)) >"$SIDE/reset"
echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(cat "$SIDE/reset")'}}'
`, wait.Seconds())
}

func TestAUsageLimitSpendsNoAttempt(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two").and(".ralph/config.toml", claudeFormat))
	p.agent(resetsIn(time.Hour) + writeOwnFile +
		`; echo '{"type":"result","is_error":true,"api_error_status":429,"result":"Out of quota"}'`)
	p.env["RALPH_MAX_LIMIT_WAIT"] = "1s"

	p.ralph(4, "build", "--no-verify", "--independent", "-j", "1").says("Out of quota", "max_limit_wait")

	equal(t, "standings", p.standings(), "T1=ready T2=ready")
	equal(t, "attempts", p.task("T1").Attempts, 0)
	equal(t, "turns", p.turns(), "T1.1")
}

func TestWithNoCreditARunFallsBackOrStops(t *testing.T) {
	t.Parallel()
	const spare = "[agents.spare]\nformat = \"claude\"\ncommand = [\"sh\", \"-c\", \"SPARE=1; . $SIDE/agent.sh\"]\n"
	p := newProject(t, planOf("T1: One").and(".ralph/config.toml", "fallback = [\"spare\"]\n"+claudeFormat+spare))
	const broke = `echo '{"type":"result","is_error":true,"api_error_status":402,"result":"Pay first"}'; exit 1`
	p.agent(`note "asked$SPARE"; [ -e "$SIDE/paid$SPARE" ] || { ` + broke + `; }; ` + writeOwnFile + claudeResult)

	p.ralph(1, "build", "--no-verify").says("has no credit: Pay first", "Add credit")
	p.write(files{p.side + "/paid1": ""})
	p.ralph(0, "build", "--no-verify")

	equal(t, "who was asked", p.notes(), "asked asked1 asked asked1")
	equal(t, "attempts", p.task("T1").Attempts, 1)
}

func TestAHugeLineTakesBoundedMemoryAndDisk(t *testing.T) {
	t.Parallel()
	const flood = `head -c 200000000 /dev/zero | tr '\0' x`
	p := newProject(t, planOf("T1: One"))
	p.agent(flood + "; " + writeOwnFile)

	build := p.start("build", "--verify", withPrelude(flood+"; hold check"))
	p.held("check")
	if runtime.GOOS == "linux" { // not from rusage, whose peak starts at that of the parent
		p.env["PID"] = strconv.Itoa(build.cmd.Process.Pid)
		peak := strings.Fields(p.sh(`grep VmHWM /proc/$PID/status`))[1]
		if kilobytes, err := strconv.Atoi(peak); err != nil || kilobytes > 60<<10 {
			t.Errorf("ralph took %s KB of memory", peak)
		}
	}
	p.release("check")
	build.exits(0)

	equal(t, "it printed over 1 MB", len(build.output()) > 1<<20, false)
	equal(t, "files over 10 MB", p.sh("find . -size +20000"), "")
}

func TestAWaitingBuildStartsNoAgentAndUsesNoCPU(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	p.agent(`case $prompt in *Postgres*) ` + writeOwnFile +
		`;; *) echo "question: Which database?" >>"$RALPH_OUTBOX";; esac`)

	build := p.start("build", "--no-verify", "--wait")
	p.awaitOutput(build, "waiting for you")
	if runtime.GOOS == "linux" {
		p.env["PID"] = strconv.Itoa(build.cmd.Process.Pid)
		p.await("half a second with no thread woken", func() bool {
			return p.sh(`wakes() { grep -h ctxt /proc/$PID/task/*/status; }
				before=$(wakes); sleep 0.5; [ "$(wakes)" = "$before" ] || echo woken`) == ""
		})
	}
	equal(t, "turns", p.turns(), "T1.1")
	equal(t, "running", p.status().Running, true)

	p.ralph(0, "task", "retry", "T1", "-m", "Postgres")
	build.exits(0)
}

func TestMaxIterationsOpensNoMoreWorkspacesThanItHasTurns(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two", "T3: Three").
		configured(`setup = ['echo $RALPH_TASK >>"$SIDE/notes"']`))

	p.ralph(4, "build", "--no-verify", "--independent", "--max-iterations", "1")

	equal(t, "setups", p.notes(), "T1")
	equal(t, "turns", p.turns(), "T1.1")
}
