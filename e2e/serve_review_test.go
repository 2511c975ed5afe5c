package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ralph/e2e/rig"
	"ralph/e2e/rig/model"
)

func item(id string) string { return fmt.Sprintf(".item[data-task=%q]", id) }

// texts lists the text of each element that matches, as JSON.
func texts(b *rig.Browser, selector string) string {
	return b.Eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent)`, selector))
}

func TestADiffIsReviewedInThePage(t *testing.T) {
	t.Parallel()
	p := newShop(t, scriptedConfig, planOf("T1: Guide | best-of: 2", "T2: Mean", "T3: Bare", "T4: Max")["PLAN.md"])
	p.agent(`case $RALPH_TASK.$prompt in
		T1.*) seq $RALPH_TRY >GUIDE.md ;;
		T2.*) ` + addMean + testMean + ` ;;
		T3.*) echo bare >>shop.c ;;
		*"Say why"*) echo because >WHY.md ;;
		*) sed -i s/sum/max/ shop.c tests/sum.txt ;;
	esac`)
	build := p.start("build", "--wait")
	p.reaches("T4", "blocked/approval/evidence")
	b := p.browse(p.serve().page)

	b.WaitFor(".landed", "Guide")
	equal(t, "the sections", texts(b, "main h2"), `["Needs you","Landed"]`)
	equal(t, "what landed, riskiest first", texts(b, ".landed .id"), `["T3","T1","T2"]`)

	b.Type("n")
	b.WaitFor(".line:has(ins) + .doubt", "This changes what the tests expect")
	equal(t, "the files", texts(b, ".paths code"), `["shop.c","tests/sum.txt"]`)
	b.Click(`.gutter[aria-label="Comment on added line 1"]`, "")
	b.Type("Say why")
	b.Type(kb.Enter, chromedp.ModifierCtrl)
	b.Type(kb.ArrowUp + kb.Enter + "Keep this")
	b.Reload()
	b.WaitFor(".unsent", "2 comments")
	equal(t, "controls with no name", fmt.Sprint(b.Unnamed()), "[]")
	b.Click(".unsent button", "Send 2 comments")
	b.Click("dialog button", "Tell")
	b.Until(`!document.querySelector("dialog")`, nil)
	b.WaitFor(".paths", "WHY.md")
	contains(t, "the one message", words(p.prompt("T4.2")),
		"shop.c:1 > max Say why shop.c:1 (a removed line) > sum Keep this")
	p.reaches("T4", "blocked/approval/evidence")
	b.WaitFor(".heading .badge", "Has doubts")
	equal(t, "comments left", texts(b, ".unsent, textarea"), "[]")

	b.Open(p.serve().page + "#/tasks/T4/diff") // on another port, so with nothing in the browser's storage
	b.Click("button", "Since you last read")
	b.Until(`document.querySelectorAll(".file").length == 1`, nil)
	equal(t, "what is new", texts(b, ".line ins, .line del"), `["because"]`)
	b.Click("button", "Approve")
	build.exits(0)
	b.WaitFor(".heading .badge", "Done") // the page marks as read only what it knows to have landed

	b.Click("nav a", "Inbox")
	b.Click(".landed", "Guide")
	b.WaitFor(".line ins", "1")
	b.Click(".tabs a", "Tries")
	b.WaitFor(`[aria-label="T1+2"] ins`, "2")
	b.WaitFor(`[aria-label="T1+1"] ins`, "1")
	contains(t, "the best try", b.WaitFor(".try", ""), "T1+1", "Picked")
	equal(t, "side by side",
		b.Eval(`new Set([...document.querySelectorAll(".tries .file")].map(e => e.offsetTop)).size`), "1")
	b.Click(".try:nth-child(2) a", "Its story")
	b.WaitFor(".story", "Attempt 1")

	b.Click("nav a", "Inbox")
	b.Click("button", "Mark all as read")
	b.WaitFor(".read", "4 that you have read")
	equal(t, "the console", strings.Join(b.Console(), "\n"), "")
}

func TestAGoalIsTypedReadBuiltStoppedAndResumedInThePage(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{}.configured(noBadFile))
	p.agent(`case $RALPH_KIND.$prompt in
		plan.*French*) printf -- '- [ ] T1: Say bonjour\n- [ ] T2: Say adieu\n' >"$RALPH_PLAN" ;;
		plan.*) echo "question: In which language?" >>"$RALPH_OUTBOX" ;;
		*) hold $RALPH_TASK; ` + writeOwnFile + ` ;;
	esac`)
	b := p.browse(p.serve().page)
	confirm := func(selector, label string) {
		t.Helper()
		b.Click(selector, label)
		b.Click("dialog button", label)
		b.Until(`!document.querySelector("dialog")`, nil)
	}
	b.WaitFor("h1", "Nothing is planned yet")
	submit(b, "--greet people; it's $(polite)")
	b.WaitFor(item("goal"), "In which language?")
	p.runsLetGo() // or the planning would take the answer, and go on by itself
	b.Click(item("goal")+" button", "Answer")
	submit(b, "French")
	confirm(".goal button", "Resume planning")
	b.WaitFor(".plan-text", "T2: Say adieu")
	p.runsLetGo()
	contains(t, "the planner's prompt", p.prompt("goal.1"), "--greet people; it's $(polite)")

	b.Click(".goal button", "Build this plan")
	p.write(files{"PLAN.md": p.read("PLAN.md") + "- [ ] T3: Unread\n"})
	b.Click("dialog button", "Build this plan")
	b.WaitFor(".toast", "PLAN.md has changed since it was shown")
	b.WaitFor(".plan-text", "T3: Unread")
	lacks(t, "turns before the plan was agreed", p.turns(), "T1")
	confirm(".goal button", "Build this plan")
	p.held("T1")
	confirm(".bar button", "Stop")
	p.release("T1", "T2", "T3")
	b.WaitFor(".note", "The last build stopped")
	p.runsLetGo()
	equal(t, "after the stop", p.standings(), "T1=done T2=ready T3=blocked/dependency/upstream")
	confirm(".heading button", "Resume the build")
	b.WaitFor(".heading .badge", "Finished")
	b.WaitFor(".figure", "3 of 3")

	for message, want := range map[string]string{
		"T1 is landing; if no build is running, finish that with: ralph build": "T1 is landing.",
		"there is no job \"job-7\"; list them with: ralph jobs": `there is no job "job-7". ` +
			`Jobs lists them all.`,
		"T1 has changed. Its agent now asks: May I run this: ralph approve T1": "T1 has changed. " +
			"Its agent now asks: May I run this: ralph approve T1",
		"there is no branch to land on; name one with --branch NAME": `there is no branch to land on; ` +
			`name one with branch = "NAME" in .ralph/config.toml`,
		"T1 has your answer. It is BLOCKED(manual). Next: ralph turn send T1 TEXT": "T1 has your answer. " +
			"It is BLOCKED(manual). Use Send a turn to have the agent work on it.",
	} {
		equal(t, "the advice", b.Eval(fmt.Sprintf(`import("./js/advice.js").then(m => m.forPage(%q).words)`, message)),
			strconv.Quote(want))
	}
}

func TestThePageFollowsARealAgentFromAnotherHostName(t *testing.T) {
	if !isolated(t) {
		return
	}
	script := func(r model.Request) model.Reply {
		if strings.Contains(r.Prompt, "Spell it right") {
			return model.Steps(model.Shell("echo hello >hello.txt"))(r)
		}
		return model.Steps(model.Write("hello.txt", "hullo\n").Saying("Writing it."))(r)
	}
	p, _ := newRealProject(t, "claude", script, planOf("T1: Greet | gate: approval | verify: test -s hello.txt"))
	host, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	b := p.browse(strings.Replace(p.serve("--host", "0.0.0.0").page, "127.0.0.1", host+".local", 1))
	equal(t, "the page counts as secure", b.Eval("isSecureContext"), "false")
	build := p.start("build", "--wait")

	b.Click(item("T1")+" a", "Read the diff")
	b.WaitFor(".line ins", "hullo")
	b.Type("l")
	b.WaitFor(`.entry[data-kind="say"]`, "Writing it.")
	b.WaitFor(`.entry[data-kind="tool_start"]`, "hello.txt")
	b.Type("dr")
	submit(b, "Spell it right")
	b.WaitFor(".line ins", "hello")
	b.WaitFor(".heading .badge", "Needs approval")
	b.Click("button", "Approve")
	b.WaitFor(".heading .badge", "Done")
	build.exits(0)
	b.Type("s")
	b.WaitFor(".outcome", fmt.Sprintf("$%.2f", *p.task("T1").Cost))
	equal(t, "what landed", p.read("hello.txt"), "hello\n")
}

func TestThePageWorksInFirefox(t *testing.T) {
	if !isolated(t) {
		return
	}
	p := newProject(t, planOf(approvalTask).configured(noBadFile))
	p.agent(`echo "thinking"; hold T1; echo "const answer = 42" >T1.go`)
	build, f := p.start("build", "--wait"), rig.StartFirefox(t)
	f.Open(p.serve().page + "#/tasks/T1")
	f.WaitFor(".entry", "thinking")
	p.release("T1")
	f.WaitFor(".heading .badge", "Needs approval")
	f.Click(".tabs a", "Diff")
	f.WaitFor(".line .keyword", "const")
	equal(t, "a nested rule's colour", f.Eval(`getComputedStyle(document.querySelector(".keyword")).color`),
		`"rgb(122, 69, 199)"`)
	f.Type("a")
	f.Click("dialog button", "Approve") // Enter presses no button in a headless window, which never has the focus
	f.WaitFor(".heading .badge", "Done")
	build.exits(0)
	f.Type("2")
	f.WaitFor(card("T1"), "Done")
}
