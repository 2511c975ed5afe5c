package e2e

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// atGit runs a script once, in place of the first git command whose arguments
// hold call, counting from when $SIDE/armed exists. The real one is $git.
func (p *project) atGit(call, script string) {
	p.t.Helper()
	wrapper := p.env["PATH"] + "/git"
	git, err := os.Readlink(wrapper)
	if err != nil {
		p.t.Fatal(err)
	}
	p.sh("rm " + wrapper)
	p.write(files{wrapper: `#!/bin/sh
git=` + git + `
case "$*" in *"` + call + `"*)
	if [ -e "$SIDE/armed" ] && mkdir "$SIDE/killed" 2>/dev/null; then
		` + script + `
		exit 1
	fi
esac
case "$*" in *"ralph: land"*) echo $$ >"$SIDE/landing" ;; esac
exec $git "$@"
`})
}

// The commands that serve many requests. Those that save work sync it; those that store a candidate do not.
const (
	savingCommits, savingRefs = "reference hash-object -w -t commit", "update-ref -z --stdin"
	storingTrees              = "hash-object -w -t tree"
)

// killAtGit has ralph killed just before or after a git command.
func (p *project) killAtGit(when, call string) {
	p.t.Helper()
	run := `$git "$@"`
	switch call {
	case savingRefs:
		run = "head -z -n 5 | " + run + " >/dev/null"
	case savingCommits, storingTrees:
		run = "head -n 1 | " + run + " >/dev/null"
	case "ralph: land": // ralph goes on at its last word, not at its exit
		run += ` | while read -r said; do [ "$said" = "commit: ok" ] && kill -9 $PPID || echo "$said"; done`
	}
	p.atGit(call, `[ `+when+` = before ] || `+run+`; kill -9 $PPID`)
}

func (r *process) killed() {
	r.t.Helper()
	r.signal(syscall.SIGKILL)
	r.exits(-1)
}

func TestAKillAtAnyGitStepLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	const setUp, turn = "a workspace is made", "the turn"
	for _, c := range []struct{ from, when, call string }{
		{setUp, "after", savingRefs},
		{setUp, "after", "read-tree --reset -u"},
		{turn, "before", "add --all"},
		{turn, "after", "write-tree"},
		{turn, "after", savingCommits},
		{turn, "after", savingRefs},
		{turn, "after", storingTrees},
		{turn, "after", "commit-tree"},
		{turn, "after", "read-tree --reset -u"},
		{turn, "before", "ralph: land"},
		{turn, "after", "--refresh"},
		{turn, "after", "read-tree -m -u"},
		{turn, "after", "--index-info"},
		{turn, "after", "ralph: land"},
	} {
		t.Run(c.when+" "+c.call+" once "+c.from, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": soloPlan, "changed": "", "deleted": "", "swapped": ""})
			p.agent(`echo new >changed; rm deleted swapped; mkdir swapped; touch added swapped/f "$SIDE/armed"`)
			if c.from == setUp {
				p.write(files{p.side + "/armed": ""})
			}
			p.sh("touch -t 200101010000 changed") // so the index needs a refresh
			p.killAtGit(c.when, c.call)
			build := []string{"build", "--max-attempts", "1", "--verify", withPrelude("note checked")}

			p.ralph(-1, build...)
			p.ralph(0, build...)

			equal(t, "commits", p.subjects("main"), "Start, First")
			equal(t, "files", p.filesIn("main"), "added changed swapped/f")
			equal(t, "git status", p.sh("git status --porcelain"), "")
			equal(t, "turns and checks", p.turns()+" "+p.notes(), "T1.1 checked")
			equal(t, "workspaces", p.poolSize(), 2)
		})
	}
}

func TestAKillEndsEveryProcessAndCostsNoAttempt(t *testing.T) {
	t.Parallel()
	// Each stage notes its own id and that of a child in another session.
	const stage = `stage() {
		[ $1 = $STAGE ] && ! [ -e "$SIDE/held.stage" ] || return 0
		setsid sleep 1000 & note $$ $!
		hold stage
	}
	`
	for name, turns := range map[string]string{
		"setup": "T1.1 T2.1", "turn-T2": "T1.1 T2.1 T2.1", "check-T2": "T1.1 T2.1",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{
				"PLAN.md":            pairPlan,
				".ralph/config.toml": `setup = ['. "$SIDE/stage.sh"; stage setup']` + "\n" + scriptedConfig,
			})
			p.write(files{p.side + "/stage.sh": prelude + stage})
			p.env["STAGE"] = name
			p.agent(stage + `echo line >>$RALPH_TASK.txt; stage turn-$RALPH_TASK`)
			args := []string{"build", "--max-attempts", "1", "--verify", `. "$SIDE/stage.sh"; stage check-$RALPH_TASK`}

			build := p.start(args...)
			p.held("stage")
			build.killed()
			for field := range strings.FieldsSeq(p.notes()) {
				pid, _ := strconv.Atoi(field)
				p.await("process "+field+" to end", func() bool { return syscall.Kill(pid, 0) != nil })
			}
			p.sh(`rm -rf "$TMPDIR"; mkdir "$TMPDIR"`)
			p.ralph(0, args...)

			equal(t, "commits", p.subjects("main"), "Start, First, Second")
			equal(t, "turns", p.turns(), turns)
			equal(t, "lines, one from each turn", strings.Count(p.read("T2.txt"), "line"), strings.Count(turns, "T2"))
			equal(t, "attempts", p.task("T2").Attempts, 1)
		})
	}
}

func TestHalfDoneWorkIsSavedAfterAKill(t *testing.T) {
	t.Parallel()
	const loseJournal = "rm .git/ralph/journal.db*"
	for name, c := range map[string]struct {
		mishap  string
		command []string
		commits string
	}{
		"by clean":                  {"true", []string{"clean"}, "Start, First"},
		"by clean, with no journal": {loseJournal, []string{"clean"}, "Start, First"},
		"by build, with no journal": {loseJournal, []string{"build", "--no-verify"}, "Start, First, Second"},
		"with its .git gone": {`rm -r "$HOME"/.local/state/ralph/*/ralph-1/.git`,
			[]string{"build", "--no-verify"}, "Start, First, Second"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": pairPlan})
			p.agent(`[ $RALPH_TASK = T1 ] || { echo half >draft; hold turn; }; ` + writeOwnFile)
			build := p.start("build", "--no-verify")
			p.held("turn")
			build.killed()
			p.ralph(0, "status").says("The last build died", "to carry on: ralph build")
			p.sh(`for lock in "$HOME"/.local/state/ralph/*/ralph-*.lock; do flock "$lock" true; done; ` + c.mishap)
			p.agent("rm -f draft; " + writeOwnFile)

			p.ralph(0, c.command...)

			equal(t, "saved drafts", p.savedCopies("draft"), "half")
			equal(t, "commits", p.subjects("main"), c.commits)
			equal(t, "T1's turns", strings.Count(p.turns(), "T1"), 1)
		})
	}
}

func TestALandingIsNotRepeatedWhateverFollowsTheKill(t *testing.T) {
	t.Parallel()
	for name, mishap := range map[string]string{
		"a commit": "git commit -q --allow-empty -m Mine",
		"an amend": "git commit -q --amend -m First -m 'Ralph-Task: T1\nRalph-Plan: PLAN.md' --date 2001-01-01T00:00",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": soloPlan})
			p.agent(`echo line >>f; touch "$SIDE/armed"`)
			p.killAtGit("after", "ralph: land")
			p.ralph(-1, "build", "--no-verify")
			p.sh(mishap)

			p.ralph(0, "build", "--no-verify")

			equal(t, "landings", strings.Count(p.subjects("main"), "First"), 1)
			equal(t, "turns", p.turns(), "T1.1")
			equal(t, "git status", p.sh("git status --porcelain"), "")
		})
	}
}

func TestATurnThatIsKilledStillCounts(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").and(".ralph/config.toml", claudeFormat))
	p.agent(claudeResult + `echo '{"type":"system","subtype":"init"}'; hold forever`)
	killed := p.start("build", "--no-verify")
	p.await("its cost", func() bool { return p.sh("grep -ls cost_usd .ralph/logs/*/* || true") != "" })
	killed.signal(syscall.SIGKILL)
	<-killed.exited
	p.agent(writeOwnFile + claudeResult)

	p.ralph(0, "build", "--no-verify")

	p.ralph(0, "status").says("at least $0.50")
}
