package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"ralph/e2e/rig"
)

// untilTold is an agent whose tasks each get stuck in their own way, until their prompt has a person's words.
const untilTold = `case $prompt in
*"words for $RALPH_TASK."*) echo told >$RALPH_TASK.txt; note $RALPH_TASK; exit ;;
esac
case $RALPH_TASK in
T1) echo 'question: Which colour?' >>"$RALPH_OUTBOX" ;;
T3) exit 1 ;;
T4) echo begun >begun.txt; hold turn ;;
T8) echo 'incomplete: no data' >>"$RALPH_OUTBOX" ;;
*) echo first >$RALPH_TASK.txt ;;
esac`

type told struct{ ID, Effect, Message string }

// tellers give a task words through each face.
var tellers = map[string]func(*project) func(task, text string) string{
	"command": func(p *project) func(task, text string) string {
		return func(task, text string) string { return p.ralph(0, "tell", task, text, "--json").stdout.String() }
	},
	"page": func(p *project) func(task, text string) string {
		s := p.serve()
		return func(task, text string) string {
			return s.ask(200, "POST /api/tasks/"+task+"/tell",
				fmt.Sprintf(`{"text":%q}`, text), "Content-Type: application/json")
		}
	},
	"mcp": func(p *project) func(task, text string) string {
		c := p.connectMCP()
		return func(task, text string) string { return c.call("tell", toolArgs{"task": task, "text": text}) }
	},
}

func TestTellInEveryState(t *testing.T) {
	t.Parallel()
	for face, teller := range tellers {
		for _, running := range []bool{false, true} {
			t.Run(fmt.Sprint(face, " running=", running), func(t *testing.T) {
				t.Parallel()
				tellInEveryState(t, teller, running)
			})
		}
	}
}

func tellInEveryState(t *testing.T, teller func(*project) func(task, text string) string, running bool) {
	f := planOf("T1: Asks", "T2: Held | gate: approval", "T3: Fails", "T5: Waits | needs: T9", "T6: Lands | needs: none",
		"T8: Gives up", "T9: By hand | gate: manual").configured("max_attempts = 1\nverify = ['true']")
	p := newProject(t, f.and("PLAN.md", f["PLAN.md"]+"- [-] T7: Skipped\n"))
	p.agent(untilTold)
	type row struct{ task, standing, effect string }
	rows := []row{
		{"T4", "ready", "noted"},
		{"T1", "blocked/manual/question", "answered"},
		{"T2", "blocked/approval/gate", "rejected"},
		{"T3", "failed", "retried"},
		{"T5", "blocked/dependency/upstream", "noted"},
		{"T6", "done", "follow-up"},
		{"T7", "skipped", "retried"},
		{"T8", "blocked/manual/incomplete", "retried"},
		{"T9", "blocked/manual/gate", "started"},
	}
	if running {
		p.start("build", "--independent", "--wait")
	} else {
		p.ralph(1, "build", "--independent")
	}
	for _, r := range rows[1:] {
		p.reaches(r.task, r.standing)
	}
	p.ralph(0, "task", "add", "Runs", "--id", "T4", "--needs", "none")
	if running {
		p.ralph(0, "task", "add", "Checked", "--id", "T10", "--needs", "none",
			"--verify", `. "$SIDE/prelude.sh"; grep -q told T10.txt || hold check`)
		p.held("turn", "check")
		rows = append([]row{{"T10", "verifying", "rejected"}, {"T4", "running", "steered"}}, rows[1:]...)
	}

	tell, followUp := teller(p), ""
	for _, r := range rows {
		equal(t, r.task+" before", p.task(r.task).standing(), r.standing)
		text := "Some words for " + r.task + "."
		got := decoded[told](t, tell(r.task, text))
		equal(t, "the effect on "+r.task, got.Effect, r.effect)
		equal(t, got.Message+" waits", strings.Contains(got.Message, "Next: ralph build"), !running && r.effect != "started")
		if r.effect == "follow-up" {
			followUp = got.ID
		} else {
			contains(t, "the history", p.ralph(0, "logs", r.task).output(), text)
		}
	}

	p.await("the turn of T9", func() bool { return strings.Contains(p.notes(), "T9") })
	p.ralph(0, "task", "skip", "T9")
	if !running {
		p.ralph(3, "build", "--independent")
	}
	for _, id := range []string{"T1", "T3", "T4", "T5", "T7", "T8"} {
		p.reaches(id, "done")
		equal(t, "what landed for "+id, p.sh("git show main:"+id+".txt"), "told")
	}
	p.reaches("T2", "blocked/approval/gate")
	contains(t, "the new work of T2", p.ralph(0, "diff", "T2").output(), "+told")
	p.reaches(followUp, "done")
	contains(t, "the follow-up's prompt", p.prompt(followUp+".1"), "Some words for T6.", "follows up T6 (Lands)")
	if running {
		p.reaches("T10", "done")
		equal(t, "the steered turn's work", p.read("begun.txt"), "begun\n")
	}
}

func TestToldWordsAreBoundAndKept(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One | gate: approval"))
	p.agent(`date +%N >>one.txt`)
	p.ralph(3, "build", "--no-verify").says("Needs you: T1 Next: ralph review")
	p.ralph(2, "tell", "T1", "Old", "--work", "0123456789abcdef").says("has changed since it was shown")
	p.ralph(2, "tell", "T1", " ").says("the message is empty")
	for _, text := range []string{"Use tabs", "Be brief"} {
		p.ralph(0, "tell", "T1", text).says("T1 is rejected", "No build is running")
		p.ralph(3, "build", "--no-verify")
	}
	contains(t, "the last prompt", p.prompt("T1.3"), "Use tabs", "Be brief")
	lacks(t, "the last prompt", p.prompt("T1.3"), "Old\n")
}

func TestWordsAreNeverTakenForAnID(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{})
	p.agent(`echo '- [ ] T1: One' >"$RALPH_PLAN"`)
	p.ralph(0, "build", "--goal", "One thing", "--no-verify")

	p.ralph(0, "task", "add", "job-queue cleanup").says("Added T2")
	p.ralph(0, "task", "add", "goal").says("Added T3")
	p.ralph(0, "tell", "T1", "--", "- a list").says("T1 has your note")
	p.ralph(2, "tell", "T1", "\x1b[0m").says("the message is empty")
	p.ralph(2, "tell", "", "Words").says("the TASK is empty")
	p.ralph(2, "tell", "goal", "Less").says("goal (Write PLAN.md) is done", "edit that")
	p.ralph(2, "task", "skip", "goal").says("writes or judges a plan")
}

func TestATryOfAJobCanBeRead(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{}.configured("best_of = 2"))
	p.agent(`echo work >work.txt`)
	p.ralph(0, "do", "One thing", "--verify", "true").says("job-1+2")

	p.ralph(0, "logs", "job-1+2").says("job-1+2: turn at")
	p.ralph(0, "diff", "job-1+2").says("+work")
	p.ralph(2, "jobs", "cancel", "job-1+2").says("there is no job")
}

func TestReviewInATerminal(t *testing.T) {
	t.Parallel()
	for _, columns := range []int{80, 132} {
		t.Run(fmt.Sprint(columns), func(t *testing.T) {
			t.Parallel()
			p := newProject(t, planOf("T1: Asks", "T2: Held | gate: approval", "T3: Fails", "T8: Gives up").
				configured("max_attempts = 1\nverify = ['true']"))
			p.agent(`[ $RALPH_TASK != T3 ] || seq -f "$(printf 'many words %.0s' $(seq 11))%04g" 9; ` + untilTold)
			p.write(files{p.side + "/editor": "#!/bin/sh\necho edited >>\"$1\"\n"})
			p.env["EDITOR"] = p.side + "/editor"
			p.ralph(1, "build", "--independent", "--plain")
			p.ralph(0, "review").says("Which colour?", "Next: ralph tell T1 ANSWER", "Next: ralph approve T2", "T3: Fails")

			term := rig.StartTerminal(t, p.command("review"), columns, 24)
			term.Timeout = patience
			// asked waits for a question that is the last thing on the screen.
			asked := func(pattern string) string { return term.WaitFor(pattern + `.*\[q\]uit *\z`) }
			contains(t, "the question", asked(`^T1: \[t\]ell`), "1 of 4", "the agent asks: Which colour?")
			term.Press("t")
			term.WaitFor(`^Tell T1>`)
			term.Type("words for T1.\n")
			contains(t, "the held work", asked(`^T2: \[a\]pprove`), "T1 has your answer", "Evidence", "+first")
			term.Press("e")
			asked(`^\+edited\s+T2: \[a\]pprove`)
			p.write(files{p.task("T2").Workspace + "/T2.txt": "unseen\n"})
			term.Press("a")
			contains(t, "the refusal", words(asked(`^\+unseen\s+T2: \[a\]pprove`)), "has changed since it was shown")
			term.Press("a")
			contains(t, "the screen of a long failure", asked(`^T3: \[t\]ell \[R\]etry`), "3 of 4", "T3: Fails", "0009")
			equal(t, "the approved work", p.read("T2.txt"), "unseen\n")
			term.Press("o")
			term.WaitFor(`This shell is in the workspace of T3`)
			term.Type("echo mine >T3.txt; exit\n")
			asked(`^\+mine\s+T3: \[a\]pprove`)
			term.Press("n")
			asked(`^T8: `)
			term.Press("s")
			term.WaitFor(`Carry on with the build\?`)
			for line := range strings.Lines(term.Scrollback()) {
				if len([]rune(strings.TrimRight(line, " \n"))) > columns {
					t.Errorf("a line is wider than the screen: %s", line)
				}
			}
			term.Press("y")
			p.reaches("T1", "done")
			p.reaches("T3", "done")
			term.WaitFor(`waiting for you on T8\n.*ralph review`)
		})
	}
}

// planner writes a plan with a fault, and mends it when it is told of that.
const planner = `if [ $RALPH_KIND != plan ]; then [ -z "$HOLD" ] || hold build; ` + writeOwnFile + `; exit; fi
file=$(echo "$prompt" | sed -n 's/^Write the plan \(.*\), which is a new file.*/\1/p')
mkdir -p "$(dirname "$file")"
case $prompt in *"needs T9"*) need=none ;; *) need=T9 ;; esac
printf -- '- [ ] T1: Reach %s\n  - needs: %s\n  - verify: test -f T1.txt\n' "$file" $need >"$file"`

func TestAGoalIsPlannedOnceAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.agent("HOLD=1\n" + planner)
	p.ralph(0, "build", "--goal", "Greet people").says("T1: Reach PLAN.md", "nothing was built", "Next: ralph build")
	equal(t, "turns", p.turns(), "goal.1 goal.2")

	again := p.command("build", "--goal", "-", "--yes")
	again.Stdin = strings.NewReader("Greet people\n")
	killed := p.startCommand(again)
	p.held("build")
	killed.signal(syscall.SIGKILL)
	killed.exits(-1)
	p.release("build")
	p.ralph(0, "build", "--goal", "Greet people", "--yes").says("1 of 1 task done")
	equal(t, "turns after the kill", p.turns(), "goal.1 goal.2 T1.1 T1.1")

	first := p.read("PLAN.md")
	p.ralph(2, "build", "PLAN.md", "--goal", "Wave").says("never overwrites a plan")
	p.ralph(0, "build", "--goal", "Wave, too!").says("Next: ralph build plans/wave-too.md")
	equal(t, "the first plan", p.read("PLAN.md"), first)
	p.ralph(2, "build", "--goal", " ").says("the goal is empty")
	p.ralph(2, "build", "--yes").says("needs --goal")
}

func TestAGoalIsBuiltAsItsPlanWasEdited(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.agent(planner)
	p.env["EDITOR"] = "sed -i s/Reach/Edited/"
	term := rig.StartTerminal(t, p.command("build", "--goal", "Greet people", "--plain"), 80, 24)
	term.WaitFor(`T1: Reach PLAN.md(?s:.*)Build it\?`)
	term.Press("e")
	equal(t, "the exit code", term.Wait(), 0)
	equal(t, "commits", p.subjects("main"), "Start, Edited PLAN.md")
}

func TestAGoalThatIsNotBuiltShowsInStatusAndReview(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": "- [x] T1: Old\n"})
	p.agent(`case $RALPH_KIND$prompt in
plan*Blue*) printf -- '- [ ] T1: New\n  - It is there.\n  - verify: test -f T1.txt\n' >"$RALPH_PLAN" ;;
plan*) echo 'question: Which colour?' >>"$RALPH_OUTBOX" ;;
*) ` + writeOwnFile + ` ;;
esac`)
	p.ralph(3, "build", "--goal", "Paint").says("1 turn in", "s. Next: ralph tell goal ANSWER")
	p.ralph(0, "status").says("Your last goal has no plan yet", "Which colour?", "Needs you: goal Next: ralph review")

	term := rig.StartTerminal(t, p.command("review"), 80, 24)
	term.Timeout = patience
	term.WaitFor(`^goal: \[t\]ell skip to \[n\]ext`)
	term.Press("t")
	term.WaitFor(`^Tell goal>`)
	term.Type("Blue\n")
	term.WaitFor(`Carry on with the build\?`)
	term.Press("y")
	term.WaitFor(`Build it\?`)
	term.Press("n")
	equal(t, "the exit code", term.Wait(), 0)

	p.ralph(0, "status").says("is not built yet", "Next: ralph build plans/paint.md")
	p.ralph(0, "build", "plans/paint.md")
	lacks(t, "the status", p.ralph(0, "status").output(), "goal")
}

func TestAGoalsPlanningAndBuildShareOneBudget(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": "- [x] T1: Old\n", ".ralph/config.toml": claudeFormat})
	p.agent(`if [ $RALPH_KIND = plan ]; then printf -- '- [ ] T1: One\n- [ ] T2: Two\n' >PLAN.md; else ` +
		writeOwnFile + "; fi\n" + claudeResult)
	p.ralph(4, "build", "--goal", "Count", "--yes", "--verify", "true", "--max-cost", "0.5").says("spent $0.50")
	equal(t, "turns", p.turns(), "goal.1 T1.1")
	equal(t, "the first plan", p.read("PLAN.md"), "- [x] T1: Old\n")

	p.ralph(4, "build", "--goal", "Again", "--yes", "--verify", "true", "--max-cost", "0.25").says("spent $0.25")
	equal(t, "turns with all spent on planning", p.turns(), "goal.1 T1.1 goal.1")
}

func TestToldWordsOutliveASplitAndAnUndo(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Big", "T2: Small"))
	p.agent(`if [ $RALPH_TASK = T1 ]; then ` + splitInTwo + `; exit; fi
case $prompt in *Purple*) note $RALPH_TASK ;; esac
` + writeOwnFile)
	p.ralph(0, "tell", "T1", "Purple")
	p.ralph(0, "tell", "T2", "Purple")
	p.ralph(0, "build", "--verify", "true")
	p.ralph(0, "undo", "T2")
	p.ralph(0, "build", "--verify", "true")
	equal(t, "the turns that were told", p.notes(), "T1.1 T1.2 T2 T2")
}

func TestWordsOutliveARewordingAndTooManyAreRefused(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Add login"))
	p.agent(`case $prompt in *Green*) ` + writeOwnFile + `;; *) echo 'question: Which?' >>"$RALPH_OUTBOX";; esac`)
	p.ralph(0, "tell", "T1", "Purple")
	p.ralph(3, "build", "--no-verify")

	p.write(planOf("T1: Add a login page"))
	p.ralph(0, "tell", "T1", "Green").says("has your note")
	p.ralph(0, "tell", "T1", strings.Repeat("a", 100<<10))
	for _, letter := range "bdefghijk" {
		p.ralph(0, "tell", "T1", strings.Repeat(string(letter), 100<<10))
	}
	p.ralph(2, "tell", "T1", strings.Repeat("c", 100<<10)).says("T1 was not told", "the limit is 1024 KB")
	p.ralph(0, "build", "--no-verify")

	contains(t, "the prompt", p.prompt("T1.1"), "Add a login page", "Purple", "has been reworded", "Green", "aaaa", "bbbb")
	lacks(t, "the prompt", p.prompt("T1.1"), "cccc")
}

const plansOnlyATitle = `if [ $RALPH_KIND = plan ]; then echo '- [ ] T1: One' >"$RALPH_PLAN"; else ` +
	writeOwnFile + "; fi"

func TestMissingCriteriaAreSentBackOnceAndAMissingCheckNeverPasses(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.agent(plansOnlyATitle)

	p.ralph(0, "build", "--goal", "Count", "--yes", "--verify", "true").
		says("PLAN.md:1: T1 has no criteria", "1 of 1 task done")
	equal(t, "turns", p.turns(), "goal.1 goal.2 T1.1")
	contains(t, "the second prompt", p.prompt("goal.2"), "T1 has no criteria")

	p.ralph(0, "build", "--goal", "Once", "--verify", "true", "--max-attempts", "1").
		says("T1 has no criteria", "nothing was built")
	p.ralph(1, "build", "--goal", "Unchecked").says("T1 has no way to check it")
	equal(t, "the unchecked plan is there", p.exists("plans/unchecked.md"), false)
}

func TestTimeLimitsAGoalsPlanning(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.agent(plansOnlyATitle)

	p.ralph(4, "build", "--goal", "Count", "--yes", "--verify", "true", "--max-time", "1ns").says("the time is up")

	equal(t, "the plan is there", p.exists("PLAN.md"), false)
}

func TestReviewOffersNoApprovalOfAConflict(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One | gate: approval").configured("max_attempts = 1\nverify = ['true']"))
	p.agent(`echo agent >>same.txt`)
	p.ralph(3, "build")
	p.sh("echo user >same.txt; git add same.txt; git commit -qm Mine")
	p.ralph(0, "tell", "T1", "Go on")
	p.ralph(1, "build").says("conflict markers are left")
	p.env["EDITOR"] = `sed -i /^[\<=\>\|]/d`

	term := rig.StartTerminal(t, p.command("review"), 80, 24)
	term.Timeout = patience
	term.WaitFor(`Conflict +it cannot be approved(?s:.*)^T1: \[t\]ell.*\[q\]uit *\z`)
	term.Press("e")
	term.WaitFor(`^T1: \[a\]pprove.*\[q\]uit *\z`)
	term.Press("a")
	p.reaches("T1", "done")
}

func TestReviewOffersNoApprovalOfWorkThatHasFailed(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").configured("max_attempts = 1\nverify = ['grep good T1.txt']"))
	p.agent(`echo bad >T1.txt`)
	p.ralph(1, "build")
	p.env["EDITOR"] = "sed -i s/bad/good/"

	term := rig.StartTerminal(t, p.command("review"), 80, 24)
	term.Timeout = patience
	lacks(t, "the keys", term.WaitFor(`^T1: .*\[R\]etry.*\[q\]uit *\z`), "[a]pprove")
	term.Press("e")
	term.WaitFor(`^T1: \[a\]pprove.*\[q\]uit *\z`)
	term.Press("a")
	p.reaches("T1", "done")
}
