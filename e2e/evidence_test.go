package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"ralph/e2e/rig/model"
)

// The shop's check notes each of its runs, and fails for a test whose line is not in shop.c.
const (
	shopCheck = `echo run >>"$SIDE/notes"; for f in tests/*; do grep -qxf $f shop.c || { echo "$f fails"; exit 1; }; done`
	addMean   = "echo mean >>shop.c; "
	testMean  = "echo mean >tests/mean.txt; "
	alterSum  = "echo max | tee shop.c >tests/sum.txt; "
)

func shopFiles(plan string) files {
	return files{"PLAN.md": plan, "shop.c": "sum\n", "tests/sum.txt": "sum\n", "check.sh": shopCheck}
}

func newShop(t *testing.T, config, plan string) *project {
	return newProject(t, shopFiles(plan).and(".ralph/config.toml", "verify = ['sh check.sh']\n"+config))
}

func (p *project) evidenceTrailers() string {
	return words(p.sh("git log --reverse --format='%(trailers:key=Ralph-Evidence,valueonly)' main"))
}

func TestEvidenceIsInTheCommitTheJSONAndTheReport(t *testing.T) {
	t.Parallel()
	for _, workspace := range []string{"worktree", "shared"} {
		t.Run(workspace, func(t *testing.T) {
			t.Parallel()
			p := newShop(t, scriptedConfig, planOf("T1: Guide", "T2: Mean", "T3: Idle", "T4: Bare", "T5: Max")["PLAN.md"])
			p.env["RALPH_WORKSPACE"] = workspace
			p.write(files{".git/hooks/commit-msg": "#!/bin/sh\necho 'Change-Id: 7' >>\"$1\"\n"})
			p.agent(`echo "It does $RALPH_TASK."; case $RALPH_TASK in T1) echo Shop >GUIDE.md;; T2) ` + addMean + testMean + `;;
T3) echo idle >>shop.c; echo sum >tests/idle.txt;; T4) echo bare >>shop.c;;
T5) sed -i s/sum/max/ shop.c tests/*;; esac`)
			equal(t, "before it is judged", fmt.Sprintf("%q %#v", p.task("T1").Evidence, p.task("T1").Doubts), `"" []string{}`)

			p.ralph(3, "build").says("no reviewer has cleared", "ralph approve T5")

			equal(t, "T5", p.task("T5").standing(), "blocked/approval/evidence")
			if workspace == "shared" { // beside each other, a run that has become needless may be cut short
				equal(t, "runs of the check", len(strings.Fields(p.notes())), 1+2+2+1+2)
			}
			p.ralph(0, "approve", "T5")
			const want = "not-code proven unproven unproven changed-expectations"
			var all []string
			for _, task := range p.status().Tasks {
				all = append(all, task.Evidence)
			}
			equal(t, "the JSON", strings.Join(all, " "), want)
			equal(t, "the trailers", p.evidenceTrailers(), want)
			equal(t, "turns", p.turns(), "T1.1 T2.1 T3.1 T4.1 T5.1")
			equal(t, "T3's message", p.sh("git log -1 --format=%B main~2"),
				"Idle\n\nIt does T3.\n\nChecks that passed:\n- sh check.sh\n\n"+
					"Doubts about it:\n- shop.c:3: the new tests pass without this code\n\n"+
					"Ralph-Task: T3\nRalph-Plan: PLAN.md\nRalph-Evidence: unproven\nChange-Id: 7\n")
			p.ralph(0, "report").says("## Read first - **T5** Max", "this changes what the tests expect", "- **T3** Idle")
			equal(t, "the checkout", p.sh("git status --porcelain"), "")
		})
	}
}

func TestTheRunsOfTheEvidenceGoBesideTheCheckAndAreNoFlakes(t *testing.T) {
	t.Parallel()
	p := newShop(t, scriptedConfig, planOf("T1: Mean")["PLAN.md"])
	p.agent(addMean + testMean)
	build := p.start("build", "--verify", `. "$SIDE/prelude.sh"; hold "$(grep -c mean shop.c)"; sh check.sh`)

	p.held("0", "1")
	p.release("0", "1")

	lacks(t, "the output", build.exits(0).output(), "flaky", "alone")
	equal(t, "the evidence", p.evidenceTrailers(), "proven")
}

func TestOnlyWorkWithDoubtsIsReviewed(t *testing.T) {
	t.Parallel()
	const reply = `echo '{"type":"result","subtype":"success","result":"%s","total_cost_usd":0.25}'`
	for name, c := range map[string]struct{ config, work, review, standing, readers string }{
		"proven":                     {"", addMean + testMean, "", "done", ""},
		"unproven, by another agent": {"fallback = ['spare']\n", addMean, "MET 1: yes\\\\nVERDICT: PASS", "done", "spare"},
		"changed and passed":         {"", alterSum, "VERDICT: PASS", "done", "own"},
		"changed and unreadable":     {"", alterSum, "Hm.", "blocked/approval/evidence", "own"},
		"unproven and unreadable":    {"", addMean, "Hm.", "done", "own"},
		"changed, with review off":   {"review = 'off'\n", alterSum, "", "blocked/approval/evidence", ""},
		"already done": {"", `echo 'already-done: see shop.c' >"$RALPH_OUTBOX"; `,
			"VERDICT: PASS", "done", "own"},
		"not done, whatever it says": {"max_attempts = 1\n", `echo 'already-done: see shop.c' >"$RALPH_OUTBOX"; `,
			"VERDICT: FAIL", "failed", "own"},
		"given up, with failing work": {"", testMean + `echo 'incomplete: no data' >"$RALPH_OUTBOX"; `,
			"", "blocked/manual/incomplete", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newShop(t, c.config+strings.TrimPrefix(withSpare, `fallback = ["spare"]`), planOf("T1: Mean")["PLAN.md"])
			p.agent(`if [ $RALPH_KIND = review ]; then
				echo "$([ -n "$spare" ] && echo spare || echo own) $RALPH_ACCESS" >>"$SIDE/readers"; ` +
				fmt.Sprintf(reply, c.review) + "; else " + c.work + fmt.Sprintf(reply, "Done.") + "; fi")

			p.ralph(map[byte]int{'d': 0, 'b': 3, 'f': 1}[c.standing[0]], "build")

			task := p.task("T1")
			equal(t, "the standing", task.standing(), c.standing)
			equal(t, "attempts", task.Attempts, 1)
			equal(t, "the readers", strings.TrimSuffix(p.read(p.side+"/readers"), " read\n"), c.readers)
			equal(t, "reviewed", task.Reviewed, strings.HasSuffix(c.review, "PASS"))
			equal(t, "its doubts stay", len(task.Doubts) > 0 || c.readers == "", true)
			equal(t, "review's cost is apart",
				task.ReviewCost != nil && *task.ReviewCost == 0.25 && *task.Cost == 0.5, c.readers != "")
		})
	}
}

func TestAFallbackThatCannotLogInLeavesTheReviewToTheAuthor(t *testing.T) {
	t.Parallel()
	p := newShop(t, withSpare, planOf("T1: Mean", "T2: More")["PLAN.md"])
	p.agent(`if [ $RALPH_KIND = review ]; then note "$([ -n "$spare" ] && echo spare || echo own)"
		else echo $RALPH_TASK >>shop.c; fi
if [ -n "$spare" ]; then ` + refusedWith(401) + `
else echo '{"type":"result","subtype":"success","result":"VERDICT: PASS"}'; fi`)

	p.ralph(0, "build", "--verify", "true")

	equal(t, "the readers", words(p.notes()), "spare own own")
	equal(t, "reviewed", p.task("T1").Reviewed && p.task("T2").Reviewed, true)
}

func TestEveryFaceShowsEvidenceAndDoubts(t *testing.T) {
	t.Parallel()
	const doubt = "tests/sum.txt:1: this changes what the tests expect"
	p := newShop(t, scriptedConfig, planOf("T1: Max")["PLAN.md"])
	p.agent(alterSum)
	contains(t, "the build's object", p.ralph(3, "build", "--headless").stdout.String(), "changed-expectations", doubt)
	p.ralph(0, "status").says("BLOCKED(approval)", doubt)

	p.ralph(0, "approve", "T1")

	p.ralph(0, "status").says("changed-expectations, 1 doubt", doubt)
	contains(t, "MCP's status", p.connectMCP().call("status", nil), `"evidence":"changed-expectations"`, doubt)
	term := p.dashboard("watch")
	term.WaitFor(`changed-expectations, 1 doubt(?s:.*)` + doubt)
	term.Press("q")
	term.Wait()
	b := p.browse(p.serve().page)
	b.Click(".landed", "Changed expectations")
	b.Click(".tabs a", "Story")
	b.WaitFor(".outcome", doubt)

	p.agent("echo min | tee shop.c >tests/sum.txt")
	p.ralph(3, "do", "Min")
	contains(t, "the REPL", words(p.sit("/jobs job-1")), "Doubts "+doubt)
}

func TestGivingUpKeepsTheWorkForTheNextTurn(t *testing.T) {
	t.Parallel()
	p := newShop(t, scriptedConfig, planOf("T1: Mean")["PLAN.md"])
	p.agent(`if [ $RALPH_ATTEMPT = 1 ]; then ` + testMean +
		`echo 'incomplete: no data' >"$RALPH_OUTBOX"; else ` + addMean + `fi`)
	p.ralph(3, "build").says("the agent gave up, and its work is kept: no data", "ralph tell T1 ADVICE")
	p.ralph(3, "build")

	p.ralph(0, "task", "retry", "T1", "-m", "Use the sample")
	p.ralph(0, "build")

	equal(t, "turns and evidence", p.turns()+" "+p.evidenceTrailers(), "T1.1 T1.2 proven")
	contains(t, "the second prompt", p.prompt("T1.2"), "An earlier turn gave up", "no data", "Use the sample")
}

func TestAPlanningTurnCanGiveUp(t *testing.T) {
	t.Parallel()
	p := newPlanner(t, 1)
	p.agent(`echo 'incomplete: the vision names no user' >"$RALPH_OUTBOX"`)

	p.ralph(3, "plan", "roadmap", "-a").says("the agent gave up: the vision names no user")

	equal(t, "turns", p.turns(), "roadmap.1")
	contains(t, "the prompt", p.prompt("roadmap.1"), "incomplete: WHY", "already-done: WHY")
	p.agent(`echo 'already-done: it is there' >"$RALPH_OUTBOX"`)
	p.ralph(1, "plan", "roadmap", "-a").says("ROADMAP.md is missing or empty")
}

func TestASubjectIsInTheRepositorysConvention(t *testing.T) {
	t.Parallel()
	p := newShop(t, scriptedConfig, planOf("T1: Add the mean")["PLAN.md"])
	p.sh("for s in 'feat(shop): add sums' 'fix(till): round down'; do git commit -q --allow-empty -m \"$s\"; done")
	p.agent(addMean)

	p.ralph(0, "build")

	equal(t, "the subject", p.sh("git log -1 --format=%s"), "feat(shop): add the mean")
	contains(t, "the prompt", p.prompt("T1.1"), "fix(till): round down")
}

func TestRealClaudeIsReviewedSentBackAndLands(t *testing.T) {
	if !isolated(t) {
		return
	}
	script := func(r model.Request) model.Reply {
		switch reviews := strings.Contains(r.Prompt, "# How to review"); {
		case reviews:
			return model.Steps(model.Shell(`echo x >"$SIDE/scribble"`),
				model.Say("UNMET 1: there is no mean\nFINDING: tests/sum.txt:1: it was changed to fit\nVERDICT: FAIL"))(r)
		case isRepair(r):
			return model.Steps(model.Shell("git checkout HEAD -- shop.c tests; "+addMean+testMean),
				model.Say("Adds the mean."))(r)
		}
		return model.Steps(model.Shell(alterSum))(r)
	}
	p, server := newRealProject(t, "claude", script, shopFiles("- [ ] T1: Add the mean\n"))

	p.ralph(0, "build", "--verify", "sh check.sh").
		says("claude is reviewing", "the reviewer asks for changes", "for review")

	task, reviews := p.task("T1"), 0
	equal(t, "the task", fmt.Sprint(task.Attempts, " ", task.Evidence, task.Doubts), "2 proven[]")
	equal(t, "what landed", p.read("shop.c")+p.evidenceTrailers(), "sum\nmean\nproven")
	contains(t, "the message", p.sh("git log -1 --format=%b"), "Adds the mean.")
	equal(t, "the reviewer wrote", p.exists(p.side+"/scribble"), false)
	for _, r := range server.Requests() {
		if strings.Contains(r.Prompt, "# How to review") && r.Step == 0 {
			reviews++
			contains(t, "the review's prompt", r.Prompt, "tests/sum.txt:1: this changes what the tests expect", "+max")
			lacks(t, "its conversation", r.Conversation, "# How to work")
		} else if isRepair(r) {
			contains(t, "the repair's prompt", r.Prompt, "it was changed to fit", "to be reported, not changed")
		}
	}
	equal(t, "reviews", reviews, 1)
}

func TestAudit(t *testing.T) {
	t.Parallel()
	p := newProject(t, shopFiles(""))
	p.sh(`c() { git add -A; git commit -qm "$1"; }; git switch -qc side; echo Shop >GUIDE.md; c Guide; git switch -q main
` + addMean + testMean + `c Mean; git merge -q --no-edit side
echo more >>shop.c; echo broken >tests/broken.txt; c Broken; git rm -q tests/broken.txt; c Unbreak
sed -i s/sum/max/ shop.c tests/*; c Max; echo KEY=1 >.env; git add -f .env; c Leak; echo mine >>shop.c`)
	const look = "git status --porcelain --ignored; git for-each-ref; git diff"
	before := p.sh(look)
	audit := func(code int, revisions string) (verdicts string) {
		var result struct {
			Commits []struct {
				Subject, Evidence string
				Findings          []string
			}
		}
		out := p.ralph(code, "audit", revisions, "--verify", "sh check.sh", "--json").stdout.String()
		equal(t, "the JSON's fault", json.Unmarshal([]byte(out), &result), nil)
		for _, c := range result.Commits {
			verdicts += fmt.Sprint(c.Subject, "=", c.Evidence, strings.Repeat("!", min(1, len(c.Findings))), " ")
		}
		return verdicts
	}

	contains(t, "the verdicts", audit(1, "main"), "Start=unproven ", "Guide=not-code ", "Mean=proven ",
		"Broken=unproven Unbreak=changed-expectations Max=changed-expectations Leak=unproven! ")
	lacks(t, "the verdicts", audit(0, "side..main~4"), "Merge", "Guide")
	equal(t, "an empty range", audit(0, "main..main"), "")
	p.ralph(0, "audit", "main~2..main~1").says("no checks are set", "unproven Max", "1 commit: 1 unproven.")
	p.env["RALPH_SETUP"] = "echo installed"
	p.ralph(1, "audit", "main~2..main~1", "--verify", "sh check.sh").says("Setting up a workspace: echo installed")
	delete(p.env, "RALPH_SETUP")
	p.ralph(2, "audit", "nowhere..main").says("is no range of commits")

	interrupted := p.start("audit", "main", "--verify", `. "$SIDE/prelude.sh"; hold check`)
	p.held("check")
	interrupted.signal(syscall.SIGINT)
	interrupted.exits(130)
	equal(t, "the checkout, and turns", p.sh(look)+p.turns(), before)
	p.sh(`git clone -q --depth 1 "file://$PWD" ../shallow`)
	p.ralph(2, "-C", "../shallow", "audit", "HEAD").says("git fetch --unshallow")
}
