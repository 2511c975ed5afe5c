package e2e

import (
	"strings"
	"testing"

	"ralph/e2e/rig"
	"ralph/e2e/rig/model"
)

const guardedTests = "def test_add():\n    assert add(1, 2) == 3\n\ndef test_read():\n    read('file')\n"

func guardedProject(t *testing.T, config, plan, script string) *project {
	p := newProject(t, files{
		".ralph/config.toml": "verify = ['true']\n" + config + "\n" + scriptedConfig,
		"PLAN.md":            plan,
		"test_a.py":          guardedTests,
	})
	p.agent(script)
	return p
}

const cutATest = `head -n 2 test_a.py >kept && mv kept test_a.py`

func TestTheGuardHoldsWorkWhileOtherTasksLand(t *testing.T) {
	t.Parallel()
	p := guardedProject(t, "protect = ['db/']", "- [ ] T1: Cut\n- [ ] T2: Other\n  - needs: none\n",
		`if [ $RALPH_TASK = T1 ]; then `+cutATest+
			`; mkdir db; echo x >db/a; echo KEY=hunter2 >.env; head -c 10485761 /dev/zero >big; else `+writeOwnFile+`; fi`)
	lacks(t, "the output", p.ralph(3, "build").says("BLOCKED(approval)", "ralph approve T1").output(), "hunter2")
	equal(t, "standings", p.standings(), "T1=blocked/approval/guard T2=done")
	contains(t, "the reason", p.task("T1").Reason, `
.env: new file that looks like a secret
big: new file over 10 MB
db/a: protected path added
test_a.py:4: test removed: def test_read():
`)
	equal(t, "the tests", p.read("test_a.py"), guardedTests)

	p.ralph(3, "build")
	p.ralph(0, "approve", "T1")
	equal(t, "commits", p.subjects("main"), "Start, Other, Cut")
	equal(t, "turns of T1", p.task("T1").Attempts, 1)
	p.ralph(0, "undo", "T1") // it deletes a protected file
	equal(t, "db/a exists", p.exists("db/a"), false)
}

func TestAnApprovalCoversOnlyFindingsThatWereShown(t *testing.T) {
	t.Parallel()
	p := guardedProject(t, "", "- [ ] T1: Cut\n  - gate: manual\n", cutATest)
	p.ralph(0, "turn", "send", "T1", "Go")

	p.ralph(3, "approve", "T1").says("test_a.py:4: test removed", "approve it again")
	p.write(files{p.task("T1").Workspace + "/.env": "KEY=1"})
	p.ralph(3, "approve", "T1").says(".env: new file that looks like a secret")
	equal(t, "commits", p.subjects("main"), "Start")

	p.write(files{"test_a.py": "import a\n" + guardedTests}) // which moves the finding
	p.sh("git commit -qam Mine")
	p.ralph(0, "approve", "T1")
	equal(t, "commits", p.subjects("main"), "Start, Mine, Cut")
}

func TestRejectedWorkGoesBackWithWhatTheGuardFound(t *testing.T) {
	t.Parallel()
	p := guardedProject(t, "", "- [ ] T1: Tidy\n",
		`if [ $RALPH_ATTEMPT = 1 ]; then `+cutATest+`; else git show HEAD:test_a.py >test_b.py; rm test_a.py; fi`)
	p.ralph(3, "build")
	p.ralph(0, "reject", "T1", "-m", "Keep it")
	p.ralph(0, "build")
	contains(t, "the prompt", p.prompt("T1.2"), "Keep it", "test_a.py:4: test removed")
	equal(t, "the moved tests", p.read("test_b.py"), guardedTests)
}

func TestHeldWorkLandsOnceItIsAllowed(t *testing.T) {
	t.Parallel()
	for name, allow := range map[string]func(*project){
		"by the plan":   func(p *project) { p.write(files{"PLAN.md": "- [ ] T1: Cut\n  - allow: tests\n"}) },
		"by the config": func(p *project) { p.env["RALPH_GUARD"] = "false" },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := guardedProject(t, "", "- [ ] T1: Cut\n", cutATest)
			p.ralph(3, "build")
			allow(p)
			p.ralph(0, "build")
			equal(t, "turns", p.turns(), "T1.1")
		})
	}
}

// reviewedProject has a reviewer that runs the script, and notes its turns as "review:ID.ATTEMPT".
func reviewedProject(t *testing.T, config, format, plan, script string) *project {
	p := guardedProject(t, config+"\nreview = 'critic'\nagents.critic.format = '"+format+`'
agents.critic.command = ["sh", "-c", ". \"$SIDE/critic.sh\""]`, plan,
		`echo "attempt $RALPH_ATTEMPT" >"$RALPH_TASK.txt"`)
	p.write(files{
		p.side + "/critic.sh": prelude +
			`cat >"$SIDE/prompt.review"; note "$RALPH_KIND:$RALPH_TASK.$RALPH_ATTEMPT"` + "\n" + script,
	})
	return p
}

func TestOnlyAnExplicitPassLands(t *testing.T) {
	t.Parallel()
	p := reviewedProject(t, "", "text", "- [ ] T1: Greet\n  It must rhyme.\n", `echo scribble | tee T1.txt >stray
case $RALPH_ATTEMPT in
1) printf 'It does not rhyme.\nVERDICT: FAIL\n';;
2) echo 'I cannot say VERDICT: PASS';;
3) printf 'Good.\n**Verdict: pass**\n';;
esac`)
	p.ralph(0, "build").says("critic is reviewing", "the reviewer asks for changes",
		"the reviewer did not end with VERDICT: PASS", "review passed")
	equal(t, "reviews", p.notes(), "review:T1.1 review:T1.2 review:T1.3")
	contains(t, "the second prompt", p.prompt("T1.2"), "It does not rhyme.")
	contains(t, "the reviewer's prompt", p.prompt("review"), "It must rhyme.", "+attempt 3", "# How to review")
	equal(t, "what landed", p.sh("git show --format= --name-only main; cat T1.txt"), "PLAN.md\nT1.txt\nattempt 3")
	p.ralph(0, "logs", "T1").says("T1: review at", "Good.")
}

func TestAReviewerComesAfterAPersonAndIsNotShownASecret(t *testing.T) {
	t.Parallel()
	p := reviewedProject(t, "", "text", "- [ ] T1: Greet\n", `cat T1.txt .env >"$SIDE/seen"; echo 'VERDICT: PASS'`)
	p.agent(writeOwnFile + "; echo KEY=hunter2 >.env")

	p.ralph(3, "build")
	equal(t, "a review before the approval", p.exists(p.side+"/seen"), false)
	p.ralph(0, "approve", "T1")

	equal(t, "the reviewer's files", p.read(p.side+"/seen"), "T1\n")
	contains(t, "its prompt", p.prompt("review"), "+T1", ".env")
	lacks(t, "its prompt", p.prompt("review"), "hunter2")
	equal(t, "what landed", p.sh("git show main:.env"), "KEY=hunter2")
}

func TestRealClaudeReviews(t *testing.T) {
	if !isolated(t) {
		return
	}
	script := func(r model.Request) model.Reply {
		if strings.Contains(r.Prompt, "+attempt 1") {
			return model.Steps(model.Shell(`echo x >"$SIDE/scribble"`), model.Say("It does not rhyme.\n\nVERDICT: FAIL"))(r)
		}
		return model.Say("VERDICT: PASS")
	}
	p := guardedProject(t, "review = 'claude'", "- [ ] T1: Greet\n", `echo "attempt $RALPH_ATTEMPT" >T1.txt`)
	rig.Agent(t, p.env, "claude", model.Start(t, script), p.dir)

	p.ralph(0, "build").says("claude is reviewing", "review passed")

	contains(t, "the second prompt", p.prompt("T1.2"), "It does not rhyme.")
	equal(t, "what landed", p.read("T1.txt"), "attempt 2\n")
	equal(t, "the reviewer wrote", p.exists(p.side+"/scribble"), false)
}

func TestAReviewThatBreaksDownIsNoPassAndNoAttempt(t *testing.T) {
	t.Parallel()
	const (
		refusal = `echo '{"type":"result","subtype":"success","is_error":true,` +
			`"api_error_status":STATUS,"result":"VERDICT: PASS"}'; exit 1`
		pass = `echo '{"type":"result","subtype":"success","result":"VERDICT: PASS"}'`
	)
	for status, want := range map[string]struct {
		exit, reviews   int
		standing, first string
	}{"429": {4, 1, "ready", resetsIn(slowStep)}, "401": {1, 1, "ready", ""}, "400": {1, 3, "failed", ""}} {
		t.Run(status, func(t *testing.T) {
			t.Parallel()
			p := reviewedProject(t, "max_limit_wait = '1s'", "claude",
				"- [ ] T1: Greet\n", want.first+strings.Replace(refusal, "STATUS", status, 1))
			p.ralph(want.exit, "build")
			equal(t, "standing", p.task("T1").standing(), want.standing)
			equal(t, "reviews", len(strings.Fields(p.notes())), want.reviews)
			equal(t, "commits", p.subjects("main"), "Start")

			p.write(files{p.side + "/critic.sh": pass})
			p.env["RALPH_MAX_LIMIT_WAIT"] = "6h"
			p.ralph(0, "build")
			equal(t, "turns", p.turns(), "T1.1")
		})
	}
}

func TestScratchFilesGoBackToTheAgentOnceAndAreThenHeld(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Tidies", "T2: Insists"))
	p.agent(writeOwnFile + `
if [ -e T1.log ]; then rm T1.log; else echo output >$RALPH_TASK.log; fi`)

	p.ralph(3, "build", "--verify", "true").says("scratch files or logs", "T2.log: scratch file or log")
	equal(t, "standings", p.standings(), "T1=done T2=blocked/approval/guard")
	p.ralph(0, "approve", "T2")
	equal(t, "files", p.landedFiles("main"), "PLAN.md T1.txt T2.log T2.txt")
}
