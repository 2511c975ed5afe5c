package e2e

import (
	"strings"
	"testing"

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

			p.ralph(4, "build", "--no-verify", "--independent", "-j", "1", flag).says(reason, "$0.50 (estimate)")

			equal(t, "standings", p.standings(), "T1=done T2=done T3=ready")
			p.ralph(0, "build", "--no-verify", flag)
		})
	}
}

func TestWhenTimeIsUpARunningTurnStillLands(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two"))
	p.agent("hold turn; " + writeOwnFile)

	build := p.start("build", "--no-verify", "--max-time", "3s", "--max-cost", "5")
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
	p.ralph(0, "build", "--no-verify", "--dry-run", "--until", "06:00", "--max-cost", "5").says("budget $5.00, until", "06:00:00")
}

func TestRealClaudeStopsItselfAtTheBudget(t *testing.T) {
	if !isolated(t) {
		return
	}
	endless := func(model.Request) model.Reply { return model.Shell("echo more >>work.txt") }
	p, _ := newRealProject(t, "claude", endless, planOf("T1: One"))

	p.ralph(4, "build", "--no-verify", "--max-cost", "0.00001").says("spent what was left of --max-cost")

	equal(t, "standings", p.standings(), "T1=ready")
	equal(t, "attempts", p.task("T1").Attempts, 0)
}
