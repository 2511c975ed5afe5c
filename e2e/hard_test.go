package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestLaterAttemptsEscalateAndTheReportCountsEachModel(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Easy", "T2: Hard").
		and(".ralph/config.toml", `escalate = ["scripted:big", "spare:huge"]`+"\nreview = 'off'\n"+withSpare))
	p.agent(`note "$RALPH_TASK:$spare:$RALPH_MODEL"; echo $RALPH_MODEL >$RALPH_TASK.txt` + claudeResult)

	p.ralph(0, "build", "--model", "small",
		"--verify", `test ! -e T2.txt || grep huge T2.txt || { echo "too $(cat T2.txt)"; false; }`).
		says("escalated to scripted:big", "escalated to spare:huge")

	equal(t, "turns", p.notes(), "T1::small T2::small T2::big T2:1:huge")
	contains(t, "the last prompt", p.prompt("T2.3"),
		"What has been tried", "By scripted:small", "too small", "By scripted:big", "too big")
	p.ralph(0, "report").says(
		"| scripted | small | 2 | 1 | 1 | $0.50 | $0.50 |",
		"| scripted | big | 1 | 0 | 0 | $0.25 | - |",
		"| spare | huge | 1 | 1 | 0 | $0.25 | $0.25 |")
	p.ralph(0, "report", "--json").says("cost_per_landed_usd")

	p.env["RALPH_ESCALATE"] = "nobody:big"
	p.write(files{"PLAN.md": "- [ ] T3: More\n"})
	p.ralph(2, "build", "--no-verify").says("escalate:", "nobody")
}

func (p *project) tries() (all string) {
	p.t.Helper()
	var s struct {
		Tasks []struct {
			Tries []struct {
				ID, State, Model, Ref string
				Picked                bool
			}
		}
	}
	if err := json.Unmarshal([]byte(p.ralph(0, "status", "--json").stdout.String()), &s); err != nil {
		p.t.Fatal(err)
	}
	for _, try := range s.Tasks[0].Tries {
		contains(p.t, "the refs", p.sh("git for-each-ref refs/ralph/"), try.Ref)
		all += fmt.Sprintf("%s:%s:%s:%v:%v ", try.ID, try.Model, try.State, try.Picked, try.Ref != "")
	}
	return strings.TrimSpace(all)
}

func TestOfSeveralTriesTheBestLandsAfterAKillAndTheOthersAreKept(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").configured(`escalate = ["scripted:big"]`))
	p.agent(`hold $RALPH_TRY; case $RALPH_TRY in 1) seq 9;; 2) seq 3;; 3) echo bad;; esac >$RALPH_TASK.txt`)
	args := []string{"build", "--best-of", "3", "--verify", `echo check >>"$SIDE/notes"; ! grep bad T1.txt`}
	build := p.start(args...)
	p.held("1", "2", "3")
	equal(t, "standings", p.standings(), "T1=running")
	build.signal(syscall.SIGKILL)
	build.exits(-1)
	p.release("1", "2", "3")

	p.ralph(0, args...).says("goes on with T1+2, the best of 3 tries")

	equal(t, "commits", p.subjects("main"), "Start, One")
	equal(t, "what landed", words(p.read("T1.txt")+p.read("PLAN.md")), "1 2 3 - [x] T1: One")
	contains(t, "the commit", p.sh("git log -1"), "Ralph-Task: T1\n")
	p.ralph(0, "clean")
	equal(t, "tries", p.tries(), "T1+2:big:passed:true:true T1+1::passed:false:true T1+3::failed:false:true")
	p.ralph(0, "status").says("T1+2 passed, picked, scripted:big", "9 lines")
	p.ralph(0, "diff", "T1+1").says("+9")
	p.ralph(0, "logs", "T1+3").says("bad")
	p.ralph(2, "task", "retry", "T1+3").says("T1+3")
}

func TestTriesKeepToTheSlotsAndTheBudget(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One | best-of: 4", "T2: Two").
		and(".ralph/config.toml", "review = 'off'\n"+claudeFormat))
	p.agent(`echo $RALPH_TRY >T1.txt` + claudeResult)

	r := p.ralph(4, "build", "--verify", "echo >>$SIDE/checks", "-j", "1", "--max-cost", "0.5")

	r.says("spent $0.50")
	equal(t, "turns", p.turns(), "T1.1 T1.1")
	equal(t, "standings", p.standings(), "T1=done T2=ready")
	equal(t, "the task's cost", *p.task("T1").Cost, 0.5)
	equal(t, "checks, of which the picked try's stands", p.read(p.side+"/checks"), "\n\n")
}

func TestWhenEveryTryFailsTheTaskGoesOnFromOne(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One | gate: approval").configured("best_of = 3"))
	p.agent(`echo $RALPH_ATTEMPT >>T1.txt`)

	p.ralph(3, "build", "--verify", "test ! -e T1.txt || grep 2 T1.txt")

	equal(t, "turns", p.turns(), "T1.1 T1.1 T1.1 T1.2")
	p.ralph(0, "approve", "T1")
	equal(t, "what landed", words(p.read("T1.txt")), "1 2")
}

const splitInTwo = `printf 'split: Front\nsplit: Back\n' >>"$RALPH_OUTBOX"`

func TestASplitTasksPartsTakeItsPlaceAndItsCheckComesLast(t *testing.T) {
	t.Parallel()
	for check, want := range map[string]string{
		"T1.2.txt": "T1.1 T1.1.1 T1.2.1 T2.1",
		"T1.txt":   "T1.1 T1.1.1 T1.2.1 T1.1 T2.1",
	} {
		t.Run(check, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{
				"PLAN.md": "- [ ] T1: Big\n  Serve both ends.\n  - verify: `test -e " + check + "`\n" +
					"- [ ] T2: After\n  - needs: T1\n",
			})
			p.agent(onlyAtFirst("touch junk; "+splitInTwo+"; exit") + writeOwnFile)

			p.ralph(0, "build", "--no-verify", "--independent").says("T1 is split into T1.1, T1.2")

			equal(t, "turns", p.turns(), want)
			equal(t, "commits", p.subjects("main"), "Start, Front, Back, Big, After")
			equal(t, "standings", p.standings(), "T1.1=done T1.2=done T1=done T2=done")
			equal(t, "its first turn's file has landed", p.exists("junk"), false)
			contains(t, "a part's prompt", p.prompt("T1.2.1"), "Your task is a part of T1", "Serve both ends.")
			p.ralph(0, "clean")
			contains(t, "kept work", p.sh("git log --name-only --glob='refs/ralph/*'"), "junk")
		})
	}
}

func TestTheReviewerHoldsASplitTasksPartsToItsCriteria(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": "- [ ] T1: Big\n  Serve both ends.\n"}.configured(`review = "scripted"`))
	p.agent(`if [ $RALPH_ACCESS = read ]; then
	case $prompt in *"its parts have landed"*) printf 'An end is not served.\nVERDICT: FAIL\n';;
	*) echo VERDICT: PASS;; esac; exit
fi
` + onlyAtFirst(splitInTwo+"; exit") +
		`[ $RALPH_TASK != T1 ] || echo "incomplete: no way" >>"$RALPH_OUTBOX"` + "\n" + writeOwnFile)

	p.ralph(3, "build", "--no-verify").says("An end is not served.")

	equal(t, "standings", p.standings(), "T1.1=done T1.2=done T1=blocked/manual/incomplete")
}

func TestASplitThatCannotBeMadeIsAQuestion(t *testing.T) {
	t.Parallel()
	for reason, c := range map[string]struct{ file, plan, agent, id string }{
		"at most 2 deep":  {"PLAN.md", "- [ ] T1: Big\n  - best-of: 1\n", splitInTwo, "T1.1.1"},
		"at most 8 parts": {"PLAN.md", "- [ ] T1: Big\n", `seq 9 | sed 's/^/split: Part /' >>"$RALPH_OUTBOX"`, "T1"},
		"has no place":    {"docs/sprint-status.yaml", "development_status:\n  1-1-big: ready-for-dev\n", splitInTwo, "1-1"},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{c.file: c.plan})
			p.agent(c.agent)

			p.ralph(3, "build", "--no-verify").says(reason)

			equal(t, "its standing", p.task(c.id).standing(), "blocked/manual/question")
		})
	}
}

func TestAStoryOfAnotherToolsPlanIsSplit(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"prd.json": `{"userStories":[{"id":"T1","title":"Big","passes":false},` +
			`{"id":"T2","title":"After","passes":false}]}`,
	})
	p.agent(onlyAtFirst(splitInTwo+"; exit") + writeOwnFile)

	p.ralph(0, "build", "--no-verify").says("T1 is split into T1.1, T1.2")

	equal(t, "commits", p.subjects("main"), "Start, Front, Back, Big, After")
	equal(t, "stories that pass", strings.Count(p.read("prd.json"), `"passes":true`), 4)
	contains(t, "the first prompt", p.prompt("T1.1"), "`split: TITLE`")
}

func TestTheReserveIsLeftForThePerson(t *testing.T) {
	t.Parallel()
	agent := fmt.Sprintf(`note "$RALPH_TASK:$spare"; [ "$spare" ] || echo `+
		`'{"type":"rate_limit_event","rate_limit_info":{"status":"allowed",`+
		`"unifiedWindows":{"five_hour":{"utilization":0.1},"seven_day":{"utilization":0.85,"resetsAt":%d}}}}'`+"\n",
		time.Now().Add(48*time.Hour).Unix())
	const said = "scripted has used 85% of its 7-day window, and reserve leaves 20% for you"
	start := func(t *testing.T, config string) *project {
		t.Parallel()
		p := newProject(t, planOf("T1: One", "T2: Two").and(".ralph/config.toml", "reserve = 20\nreview = 'off'\n"+config))
		p.agent(agent + writeOwnFile + claudeResult)
		return p
	}
	t.Run("by a fallback", func(t *testing.T) {
		p := start(t, withSpare)
		p.ralph(0, "build", "--no-verify").says(said, "spare stands in")
		equal(t, "turns", p.notes(), "T1: T2:1")
	})
	t.Run("by any later run, after a kill in mid-turn", func(t *testing.T) {
		p := start(t, claudeFormat)
		p.agent(agent + "hold turn")
		build := p.start("build", "--no-verify")
		p.awaitOutput(build, "is paused until")
		p.await("the journal", func() bool { return strings.Contains(p.ralph(0, "status").output(), "is paused") })
		build.signal(syscall.SIGKILL)
		build.exits(-1)

		p.ralph(4, "do", "A job", "--no-verify").says(said)
		equal(t, "turns", p.notes(), "T1:")
	})
	t.Run("by waiting, until it is lowered", func(t *testing.T) {
		p := start(t, claudeFormat)
		p.ralph(4, "build", "--no-verify").says(said)
		p.ralph(4, "build", "--no-verify").says("scripted is paused until")
		equal(t, "standings", p.standings(), "T1=done T2=ready")
		p.env["RALPH_RESERVE"] = "10"
		p.ralph(0, "build", "--no-verify")
	})
}

func TestWordsForATaskReachAllItsTries(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One | best-of: 2"))
	p.agent(`case $prompt in *"Use tabs"*) note $RALPH_TRY;; *) hold $RALPH_TRY;; esac; ` + writeOwnFile)
	build := p.start("build", "--no-verify")
	p.held("1", "2")

	p.ralph(0, "tell", "T1", "Use tabs").says("each of its tries")

	build.exits(0)
	equal(t, "the tries that heard", inOrder(p.notes()), "1 2")
	equal(t, "commits", p.subjects("main"), "Start, One")
}

func TestAJobAndALoopsRoundGetTriesToo(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PROMPT.md": "Go on."}.configured("best_of = 2\nverify = ['true']"))
	p.agent(`note $RALPH_TRY; ` + writeOwnFile)

	p.ralph(0, "do", "Add a file")
	p.ralph(4, "build", "--prompt", "PROMPT.md", "--max-iterations", "2")

	equal(t, "tries", inOrder(p.notes()), "1 1 2 2")
	equal(t, "commits", p.sh("git rev-list --count main"), "3")
}
