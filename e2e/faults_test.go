package e2e

import (
	"strconv"
	"testing"
	"time"
)

// The faults in doc.go that no test of a feature holds by the way.

func TestTheUsersLooseFilesAreNeitherCommittedNorLost(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(approvalTask).and(".gitignore", ".env\n"))
	p.write(files{"loose": "mine", "drafts/one": "too", ".env": "secret"})
	p.agent(`echo $RALPH_ATTEMPT >T1.txt; git add -A; git clean -qffdx`)
	untouched := func(when string) {
		t.Helper()
		equal(t, when, p.read("loose")+p.read("drafts/one")+p.read(".env")+" "+words(p.sh("git status --porcelain")),
			"minetoosecret ?? drafts/ ?? loose")
		equal(t, when+", in any commit", p.sh("git log --all --format=%s -- loose drafts .env"), "")
	}

	p.ralph(3, "build", "--verify", "true")
	p.ralph(0, "reject", "T1")
	untouched("after a rejection")
	p.ralph(3, "build", "--verify", "true")
	p.ralph(0, "approve", "T1")
	equal(t, "what landed", p.read("T1.txt"), "2\n")
	untouched("after a landing")
	p.ralph(0, "undo", "T1")
	untouched("after an undo")
}

func TestAnAgentThatSaysDoneGetsTheFailingOutputBack(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	p.agent(`echo $RALPH_ATTEMPT >T1.txt; echo "Done. All tests pass."`)

	p.ralph(0, "build", "--verify", `! grep -s 1 T1.txt || { echo "wanted $((1+1))"; false; }`)

	contains(t, "the second prompt", p.prompt("T1.2"), "wanted 2")
	equal(t, "commits and work", p.subjects("main")+" "+p.read("T1.txt"), "Start, One 2\n")
}

func TestALimitIsWaitedOutUntilItsResetTime(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").and(".ralph/config.toml", claudeFormat))
	p.env["TZ"] = "UTC"
	// Later than the first back-off would end.
	p.agent(onlyAtFirst(resetsIn(slowStep+2*time.Second)+refusedWith(429)) + `date +%s >T1.txt` + claudeResult)

	build := p.ralph(0, "build", "--no-verify", "--max-attempts", "1")

	named := words(p.read(p.side + "/reset"))
	reset, err := strconv.ParseInt(named, 10, 64)
	if err != nil || words(p.read("T1.txt")) < named {
		t.Errorf("the limit reset at %s, and the next turn ran at %s", named, p.read("T1.txt"))
	}
	build.says("paused until", time.Unix(reset, 0).UTC().Format(time.TimeOnly))
	equal(t, "turns", p.turns(), "T1.1 T1.1")
}

func TestARepairResumesItsOwnConversationAndNotTheLatest(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": unorderedPlan(2)})
	p.asClaude(`for flag; do case $flag in --resume*|--continue|-c) note $RALPH_TASK $flag;; esac; done
echo '{"type":"system","subtype":"init","session_id":"of-'$RALPH_TASK'"}'
hold $RALPH_TASK; echo $RALPH_ATTEMPT >$RALPH_TASK.txt; echo '{"type":"result"}'`)
	build := p.start("build", "--verify", "! grep -s 1 T1.txt")
	p.held("T1", "T2")
	p.release("T2")
	p.reaches("T2", "done")
	p.release("T1")

	build.exits(0)
	equal(t, "resumed", p.notes(), "T1 --resume=of-T1")
}

// asClaude makes a script the built-in agent claude, so that it gets claude's flags.
func (p *project) asClaude(script string) {
	p.env["RALPH_AGENT"], p.env["IS_SANDBOX"] = "claude", "1"
	p.write(files{p.env["PATH"] + "/claude": "#!/bin/sh\n. \"$SIDE/agent.sh\""})
	p.agent(script)
}
