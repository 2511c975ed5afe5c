package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ralph/e2e/rig"
)

// asksOnce is an agent that asks until it has been told of Postgres.
const asksOnce = `case $prompt in
	*Postgres*) ` + writeOwnFile + ` ;;
	*) printf 'question: Which store?\n- a) SQLite\n- b) Something bigger\n' >>"$RALPH_OUTBOX" ;;
esac`

func TestWhatIsSentBackWithNoBuildStaysInTheInboxAndCanBeStarted(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Asks", "T2: Rejected | gate: approval", "T3: Fails").configured(noBadFile))
	p.agent(`case $RALPH_TASK.$prompt in
		*Postgres*) rm -f bad; echo again >$RALPH_TASK.txt ;;
		T1.*) ` + asksOnce + ` ;;
		T3.*) touch bad ;;
		*) ` + writeOwnFile + ` ;;
	esac`)
	p.ralph(1, "build", "--independent", "--max-attempts", "1")
	b := p.browse(p.serve().page + "#/inbox")

	for i, action := range []string{"Answer", "Reject", "Retry"} {
		id := fmt.Sprint("T", i+1)
		b.Click(item(id)+" button", action)
		submit(b, "Postgres")
		b.WaitFor(".toast", id)
		b.WaitFor(unbuilt+item(id), "")
		b.WaitFor(".toast button", "Resume the build")
		equal(t, "the focus is still in the view after "+action, b.Eval(`!!document.activeElement.closest("main")`), "true")
	}
	b.Click(unbuilt+"button", "Resume the build")
	b.WaitFor("dialog", "ralph build --independent --max-attempts 1")
	b.Click("dialog button", "Resume the build")
	b.WaitFor(".landed", "Asks")
	b.WaitFor(".landed", "Fails")
	b.WaitFor(item("T2"), "Needs approval")
	p.buildEnds()
	equal(t, "the console", strings.Join(b.Console(), "\n"), "")
}

const unbuilt = `[aria-label="Waits for a build"] `

func TestTheFocusStaysInTheViewWhenWhatOpenedADialogGoesMeanwhile(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Asks").configured(noBadFile))
	p.agent(asksOnce)
	p.ralph(3, "build")
	b := p.browse(p.serve().page + "#/inbox")
	b.Click(item("T1")+" button", "Answer")
	p.ralph(0, "task", "retry", "T1", "-m", "Postgres")
	b.WaitFor(unbuilt+item("T1"), "")

	b.Click("dialog button", "Not now")

	equal(t, "the focus is in the view", b.Eval(`!!document.activeElement.closest("main")`), "true")
}

func TestAnApprovalThatFailsStaysInTheInboxWithItsFailure(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(approvalTask).
		configured(`verify = ['test ! -e "$SIDE/broken" || ! echo "$((1+1)) disks are full"']`))
	p.ralph(3, "build")
	p.write(files{p.side + "/broken": ""})
	b := p.browse(p.serve().page + "#/inbox")
	b.Click(item("T1")+" button", "Approve")
	b.WaitFor(item("T1"), "2 disks are full")
	b.WaitFor(".toast", "T1 was approved, but did not land")
	p.buildEnds()
	b.WaitFor(unbuilt+item("T1"), "2 disks are full")
}

func TestMoreWindowsThanConnectionsFollowALog(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(approvalTask).configured(noBadFile))
	p.agent(`echo thinking; hold first; echo writing; hold second; ` + writeOwnFile)
	p.start("build", "--wait")
	page := p.serve().page + "#/tasks/T1"
	windows := []*rig.Browser{p.browse(page)}
	for range 6 {
		windows[len(windows)-1].WaitFor(".entry", "thinking")
		windows = append(windows, windows[0].NewWindow())
		windows[len(windows)-1].Open(page)
	}
	p.release("first")
	for _, window := range windows {
		equal(t, "the window shows", window.Eval("document.visibilityState"), `"visible"`)
		window.WaitFor(".entry", "writing")
	}
	p.release("second")
	windows[0].Click("button", "Approve")
	windows[6].WaitFor(".heading .badge", "Done")
}

func TestAStaleLinkLocksOutOnlyItself(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Private"))
	s := p.serve()
	b := p.browse(s.page + "#/plan")
	b.WaitFor(card("T1"), "Private")
	old := b.NewWindow()
	old.Open("http://" + s.host + "/?token=STALE#/plan")
	lacks(t, "the page with a wrong token", old.WaitFor("body", "This page needs its token"), "Private")

	p.write(planOf("T1: Private", "T2: New"))
	b.WaitFor(card("T2"), "New")
	b.Reload()
	b.WaitFor(card("T2"), "New")
}

func TestThirtyFindingsAndThirtyDoubtsAreCountedAndAllShown(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Held").configured(`protect = ["kept/*"]`+"\n"+noBadFile))
	p.agent(`[ "$RALPH_KIND" != review ] || { echo "VERDICT: PASS"; exit; }
		mkdir kept; for n in $(seq 30); do echo "# TODO: part $n" >kept/$n.py; done`)
	p.ralph(3, "build")
	b := p.browse(p.serve().page + "#/tasks/T1")
	const clipped = `[...document.querySelectorAll(".notes *")]` +
		`.some(e => e.scrollHeight > e.clientHeight + 1 && e.clientHeight > 0)`
	inSight := func(selector, phrase string) int {
		return strings.Count(b.Eval(fmt.Sprintf(`document.querySelector(%q).innerText`, selector)), phrase)
	}

	b.WaitFor(".notes", "kept/1.py")
	equal(t, "findings cut off by their box", b.Eval(clipped), "false")
	b.WaitFor(".notes", "30 findings")
	b.Click(".notes summary", "and 26 more")
	equal(t, "the findings", inSight(".notes", "protected path added"), 30)
	b.Click(".outcome summary", "more")
	equal(t, "the doubts", inSight(".outcome", "a new TODO"), 30)
	b.Click(".tabs a", "Diff")
	b.WaitFor(".doubt", "")
	equal(t, "findings in the diff", strings.Count(texts(b, ".doubt"), "Protected path added"), 30)
	equal(t, "doubts at their lines", strings.Count(texts(b, ".line + .doubt"), "A new TODO"), 30)
	b.Click("nav a", "Inbox")
	b.WaitFor(item("T1"), "30 findings")

	p.dashboard("watch").WaitFor(`BLOCKED\(approval\) · 30 findings · unproven, 3\d doubts`)
}

func TestAStoryHasTheQuestionTheAnswerAndTheFeedbackInOrder(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(approvalTask).configured(noBadFile))
	p.agent(`case $prompt in *tabs*) echo tabs >T1.txt ;; *) ` + asksOnce + ` ;; esac`)
	p.ralph(3, "build")
	p.ralph(0, "task", "retry", "T1", "-m", "Postgres")
	p.ralph(3, "build")
	p.ralph(0, "reject", "T1", "-m", "Use tabs")
	p.ralph(3, "build")

	story := p.browse(p.serve().page+"#/tasks/T1").WaitFor("main", "Attempt 3")
	const order = `(?s)Attempt 1.*Which store\?.*Postgres.*Attempt 2.*Use tabs.*Attempt 3`
	if !regexp.MustCompile(order).MatchString(story) {
		t.Errorf("the story is not %s:\n%s", order, story)
	}
}

func TestAQuestionKeepsItsOptionsInThePageAndTheTerminal(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Asks").configured(noBadFile))
	p.agent(asksOnce)
	p.ralph(3, "build")
	b := p.browse(p.serve().page + "#/inbox")
	const options = "- a) SQLite\n- b) Something bigger"
	contains(t, "the inbox", b.WaitFor(item("T1"), "Which store?"), options)
	b.Click(item("T1")+" button", "Answer")
	contains(t, "the dialog", b.WaitFor("dialog", "Which store?"), options)

	p.dashboard("watch").WaitFor(`asks: Which store\?\n - a\) SQLite\n - b\) Something bigger`)
}

func TestAJobAndAPlansTaskOfItsNameAreTwoThings(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{}.configured(noBadFile))
	p.agent(`case $prompt in *"A job"*) echo mine >of-the-job.txt ;; *) echo planned >of-the-plan.txt ;; esac`)
	b := p.browse(p.serve().page + "#/jobs")
	submit(b, "A job")
	b.WaitFor(`.row[data-task="job-1"]`, "Done")
	p.write(planOf("job-1: Planned | gate: approval"))
	p.sh("git add -A && git commit -qm Plan")
	p.ralph(3, "build", "PLAN.md")

	b.Click("nav a", "Plan")
	b.Click(card("job-1"), "Planned")
	equal(t, "the task that opens", b.WaitFor("h1", "job-1"), "job-1 Planned")
	b.Click(".tabs a", "Diff")
	b.WaitFor(".paths code", "of-the-plan.txt")
	b.Click("nav a", "Inbox")
	b.Click(".landed", "A job")
	b.WaitFor(".paths code", "of-the-job.txt")

	term := p.dashboard("watch")
	term.WaitFor(`job-1: Planned`)
	term.Press("d")
	lacks(t, "the terminal view", term.WaitFor(`of-the-plan.txt`), "of-the-job")
	term.Press("a")
	term.WaitFor(`1 of 1 done`)
	p.buildEnds()

	b.Click("nav a", "Jobs")
	p.write(files{"PLAN.md": p.read("PLAN.md") + "- [ ] job-2: Planned too\n"})
	submit(b, "A job again")
	b.Click(".row a", "A job again")
	b.WaitFor("h1", "A job again")
	p.await("the job to end", func() bool {
		return !strings.Contains(p.ralph(0, "jobs", "--json").output(), `"running":true`)
	})
	b.Click("nav a", "Plan")
	b.Click(card("job-2"), "Ready")
	b.WaitFor("h1", "Planned too")
	p.runsLetGo()
}

func TestARefusalNamesThePagesOwnControls(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(manualTask).configured(noBadFile))
	p.waitingBuild()
	b := p.browse(p.serve().page + "#/inbox")
	b.Click(item("T1")+" button", "Approve")
	equal(t, "the advice", b.WaitFor(".toast p, .toast span", "no work to approve"),
		"T1 has no work to approve. Use Send a turn to have the agent work on it.")
}

func TestADraftOutlivesAReload(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(approvalTask).configured(noBadFile))
	p.ralph(3, "build")
	b := p.browse(p.serve().page + "#/inbox")
	b.Click(item("T1")+" button", "Reject")
	b.Type("Use tabs")
	b.Reload()
	b.Click(item("T1")+" button", "Reject")
	b.WaitFor("dialog", "Feedback")
	equal(t, "the draft", b.Eval(`document.querySelector("textarea").value`), `"Use tabs"`)
	contains(t, "the button", b.WaitFor(item("T1")+" button", "Reject"), "Draft")

	b.Type(kb.Enter, chromedp.ModifierCtrl)
	b.WaitFor(".toast", "T1 goes back")
	lacks(t, "the storage", b.Eval(`Object.values(localStorage)`), "Use tabs")
}

// smallTargets lists the controls under 44 pixels either way.
const smallTargets = `[...document.querySelectorAll("a[href], button, summary, input, textarea")].filter(e => {
	const {width, height} = e.getBoundingClientRect();
	return e.checkVisibility() && !e.matches(".skip, p a") && Math.min(width, height) < 44;
}).map(e => e.outerHTML.slice(0, 80))`

func TestEveryTargetOnAPhoneFitsAThumb(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(approvalTask, "T2: After").configured(noBadFile))
	p.agent(`seq -f "line %g" 150 >T1.txt`)
	p.start("build", "--wait")
	p.reaches("T1", "blocked/approval/gate")
	b := p.browse(p.serve().page + "#/inbox")
	b.Resize(360, 740, 1)
	fits := func(selector, text string) {
		t.Helper()
		b.WaitFor(selector, text)
		equal(t, "targets too small with "+selector, b.Eval(smallTargets), "[]")
		equal(t, "the page's width with "+selector, b.Eval(`document.documentElement.scrollWidth <= innerWidth`), "true")
	}
	fits(item("T1"), "Approve")
	for view, selector := range map[string]string{
		"plan": ".card", "timeline": ".step", "jobs": "textarea", "runs": "a.row", "tasks/T1/log": ".following",
	} {
		b.Eval(fmt.Sprintf("location.hash = %q", "#/"+view))
		fits(selector, "")
	}

	b.Eval(`location.hash = "#/tasks/T1/diff"`)
	fits(".line", "line 1")
	const line = `.line:has([data-new="60"])`
	b.Eval(`document.querySelector('` + line + `').scrollIntoView({block: "center"})`)
	b.Click(".unsent button", "Comment")
	fits(".gutter", "")
	onScreen := `(top => top > 0 && top < innerHeight)` +
		`(document.querySelector('` + line + `').getBoundingClientRect().top)`
	equal(t, "the line is still on the screen", b.Eval(onScreen), "true")
	b.Click(line+" ins", "")
	b.Type("Why?")
	fits(".unsent", "Send 1 comment")
	b.Click(".unsent button", "Send 1 comment")
	fits("dialog", "T1.txt:60\n> line 60\nWhy?")
}
