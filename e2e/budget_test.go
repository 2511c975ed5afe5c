package e2e

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"time"

	"ralph/e2e/rig/model"
)

func TestABudgetStopsNewTurnsAndLetsFinishedWorkLand(t *testing.T) {
	t.Parallel()
	for flag, reason := range map[string]string{
		"--max-cost=0.5":    "spent $0.50, and --max-cost is $0.50",
		"--max-tokens=1000": "used 1460 tokens, and --max-tokens is 1000",
	} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, planOf("T1: One", "T2: Two", "T3: Three").and(".ralph/config.toml", claudeFormat))
			p.agent(`echo '{"type":"system","subtype":"init","apiKeySource":"none"}'; ` + writeOwnFile + claudeResult)

			build := p.ralph(4, "build", "--no-verify", "--independent", "-j", "1", flag).says(reason, "$0.50 (estimate)")
			contains(t, "stdout", build.stdout.String(), "$0.50")

			equal(t, "standings", p.standings(), "T1=done T2=done T3=ready")
			p.ralph(0, "report").says("$0.50 (estimate)")
			p.ralph(0, "build", "--no-verify", flag)
		})
	}
}

func TestParallelTurnsShareWhatIsLeft(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two"))
	p.asClaude(`for flag; do case $flag in --max-budget-usd=*) note $RALPH_TASK:${flag#*=};; esac; done; hold $RALPH_TASK
if [ $RALPH_TASK = T1 ]; then ` +
		onlyAtFirst(`echo '{"type":"result","subtype":"error_max_budget_usd","total_cost_usd":2}'; exit 1`) +
		"fi\n" + writeOwnFile + claudeResult)
	build := p.start("build", "--no-verify", "--independent", "-j", "2", "--max-cost", "4", "--max-attempts", "1")
	p.held("T1", "T2")
	equal(t, "the shares", sortedWords(p.notes()), "T1:2 T2:2")

	p.release("T1")
	p.awaitOutput(build, "$2.00")
	p.release("T2")

	build.exits(0)
	equal(t, "turns", sortedWords(p.turns()), "T1.1 T1.1 T2.1")
}

func TestUntilStopsARunAtThatTimeOfDay(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two"))
	p.agent("hold turn; " + writeOwnFile)
	// A zone in which 06:00 is a few seconds away, as a file of the first version.
	const day = 24 * 60 * 60
	offset := (day + 6*60*60 - time.Now().Add(slowStep+time.Second).Unix()%day) % day
	zone := append([]byte("TZif"), make([]byte, 32)...)
	for _, n := range []uint32{1, 4, uint32(offset)} { // one type, four bytes of names, its offset
		zone = binary.BigEndian.AppendUint32(zone, n)
	}
	p.env["TZ"] = p.side + "/zone"
	p.write(files{p.env["TZ"]: string(zone) + "\x00\x00ODD\x00"})

	build := p.start("build", "--no-verify", "--until", "06:00")
	p.awaitOutput(build, "the time is up (--until 06:00)")
	p.release("turn")

	build.exits(4)
	equal(t, "standings", p.standings(), "T1=done T2=ready")
}

func TestWhenTimeIsUpARunningTurnStillLands(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two"))
	p.agent("hold turn; " + writeOwnFile)

	build := p.start("build", "--no-verify", "--max-time", slowStep.String(), "--max-cost", "5")
	p.awaitOutput(build, "the time is up")
	p.release("turn")

	build.exits(4).says("scripted reports no cost, so --max-cost cannot hold it")
	equal(t, "standings", p.standings(), "T1=done T2=ready")
}

func TestBudgetFlagsAreCheckedAndShown(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))

	for _, flag := range []string{"--until=25:00", "--max-time=0s", "--max-tokens=0", "--max-cost=-1"} {
		name, _, _ := strings.Cut(flag, "=")
		p.ralph(2, "build", "--no-verify", flag).says(name)
	}
	p.ralph(0, "build", "--no-verify", "--dry-run", "--until", "06:00", "--max-cost", "5").
		says("budget $5.00, until", "06:00:00")
}

func TestRealClaudeStopsItselfAtTheBudget(t *testing.T) {
	if !isolated(t) {
		return
	}
	endless := func(model.Request) model.Reply { return model.Shell("echo more >>work.txt") }
	p, _ := newRealProject(t, "claude", endless, planOf("T1: One"))

	p.ralph(4, "build", "--no-verify", "--max-cost", "0.00001").says("and --max-cost is")

	equal(t, "standings", p.standings(), "T1=ready")
	equal(t, "attempts", p.task("T1").Attempts, 0)
}

func TestRealClaudeHasItsWholeShareInAResumedConversation(t *testing.T) {
	if !isolated(t) {
		return
	}
	script := func(r model.Request) model.Reply {
		if isRepair(r) {
			return model.Shell("echo more >>work.txt")
		}
		return model.Steps(slices.Repeat([]model.Reply{model.Shell("echo more >>work.txt")}, 3)...)(r)
	}
	p, server := newRealProject(t, "claude", script, planOf("T1: One"))

	// An answer costs $0.00125, so the cap is reached by the seventh.
	p.ralph(4, "build", "--verify", "test ! -e work.txt", "--model", "claude-haiku-4-5", "--max-cost", "0.008")

	equal(t, "answers", len(server.Requests()), 7)
	turns := slices.DeleteFunc(p.logEntries("T1"), func(e logEntry) bool { return e.Outcome == nil })
	equal(t, "turns", len(turns), 2)
}
