package e2e

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ralph/e2e/rig"
)

func (p *project) browse(page string) *rig.Browser {
	p.t.Helper()
	browser := rig.StartBrowser(p.t)
	browser.Open(page)
	return browser
}

func card(id string) string { return fmt.Sprintf(".card[data-task=%q]", id) }

// submit types in the page's text box, sends it, and waits for the answer, which empties or removes the box.
func submit(b *rig.Browser, text string) {
	b.Click("textarea", "")
	b.Type(text)
	b.Type(kb.Enter, chromedp.ModifierCtrl)
	b.Until(`![...document.querySelectorAll("textarea")].some(box => box.value)`, nil)
}

func TestThePageFollowsAndSteersARunningBuild(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Add login | gate: approval", "T2: Add logout", "T3: Document both").
		configured(`verify = ['. "$SIDE/prelude.sh"; echo "testing $RALPH_TASK"; hold check; echo "$((1+1)) passed"']`))
	p.agent(`echo "thinking about $RALPH_TASK"; hold "$RALPH_TASK"
		echo "const version = $RALPH_ATTEMPT" >"$RALPH_TASK.go"`)
	page := p.serve().page
	b := p.browse(page + "#/plan")
	b.WaitFor(card("T1"), "Ready")
	b.WaitFor(card("T2"), "Blocked")
	lacks(t, "the address bar", b.Eval("location.href"), "token")

	build := p.start("build", "--wait")
	b.Click(card("T1"), "Working")
	b.WaitFor(".entry", "thinking about T1")
	b.Click(".log button", "Prompt")
	equal(t, "the prompt", strings.TrimSpace(b.WaitFor(".prompt", "Add login")), strings.TrimSpace(p.prompt("T1.1")))
	p.release("T1")
	lacks(t, "the checks in mid-run", b.WaitFor(".log", "testing T1"), "2 passed")
	p.release("check")
	b.WaitFor(".log", "2 passed")

	b.Until(`document.title == "(1) T1: Add login · repo · ralph"`, nil)
	b.Click("nav a", "Inbox")
	b.Click(".item a", "Read the diff")
	b.WaitFor(".line ins", "const version = 1")
	b.WaitFor(".line .keyword", "const")
	b.Click("button", "Reject")
	submit(b, "Use bcrypt; a, m and S are text here")
	b.WaitFor(".line ins", "const version = 2")
	contains(t, "the second prompt", p.prompt("T1.2"), "Use bcrypt; a, m and S are text here")
	b.Click(".tabs a", "Story")
	b.WaitFor(".story", "Attempt 2")
	p.reaches("T1", "blocked/approval/gate")

	b.Click("button", "Interactive")
	b.WaitFor(`[aria-pressed="true"]`, "Interactive")
	equal(t, "the mode", p.status().Mode, "interactive")
	b.Click("button", "Approve")
	b.WaitFor(".story", "Landed as")
	equal(t, "what landed", p.sh("git show main:T1.go"), "const version = 2")
	b.Click("nav a", "Plan")
	b.WaitFor(card("T2"), "Awaits your word")
	b.Click("button", "Auto")
	b.WaitFor(card("T2"), "Working")

	b.Click("nav a", "Timeline")
	b.Until(`[...document.querySelectorAll("a.step")].map(bar => bar.title.split(" · ", 2).join(" ")).join() ==
		"T1: Turn Finished,T1: Checks Passed,T1: Turn Finished,T1: Checks Passed,T1: Checks Passed,T2: Turn Running"`, nil)
	b.Click("button", "Stop")
	b.Click("dialog button", "Stop")
	b.WaitFor(".toast", "will finish its running turns")
	p.release("T2")
	build.exits(3)
	b.Click("nav a", "Runs")
	b.Click("a.row", "Stopped · 2 of 3 done")
	b.Click(`[data-task="T1"] .step.turn`, "")
	b.WaitFor(`.log [aria-expanded="true"]:focus`, "Attempt 1")
	b.WaitFor(".entry", "thinking about T1") // the next plan has no such step to ask for

	// The page follows a new build to its plan, which has a T1 of its own.
	p.write(files{"OTHER.md": "- [ ] T1: Another\n"})
	p.agent(`echo "elsewhere"; ` + writeOwnFile)
	p.ralph(0, "build", "OTHER.md")
	lacks(t, "the story", b.WaitFor(".story", "elsewhere"), "bcrypt")
	b.Click("nav a", "Plan")
	b.WaitFor(card("T1"), "Done")
	p.write(files{"OTHER.md": p.read("OTHER.md") + "- [ ] T2: Typed in an editor\n"})
	b.WaitFor(card("T2"), "Typed in an editor")
	b.Click("nav a", "Runs")
	b.Click("a.row", "PLAN.md")
	b.WaitFor(".lane", "Add login")
	equal(t, "links from the old plan's run", b.Eval(`document.querySelectorAll(".lane [href]").length`), "0")
	equal(t, "the console", strings.Join(b.Console(), "\n"), "")
}

func TestAPlanThatBreaksInMidBuildIsReportedElsewhere(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(manualTask).configured(noBadFile))
	p.waitingBuild()
	b, sound := p.browse(p.serve().page+"#/plan"), p.read("PLAN.md")
	b.WaitFor(card("T1"), "Manual")

	p.write(files{"PLAN.md": sound + "- [ ] T2: Typo\n  - needs: T9\n"})
	b.WaitFor(".note", "T2 needs T9")
	p.ralph(0, "status").says("T2 needs T9", "carries on as it was", "BLOCKED(manual)")

	p.write(files{"PLAN.md": sound})
	b.Until(`!document.querySelector(".note")`, nil)
}

func TestThePageApprovesAManualTaskOnlyWithWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(manualTask).configured(noBadFile))
	p.waitingBuild()
	b := p.browse(p.serve().page)
	b.Click(".item a", "One")
	b.WaitFor(".note", "You can edit its files")
	equal(t, "the first action", b.WaitFor(".actions .primary", ""), "Send a turn")
	b.Click("button", "Approve")
	b.WaitFor(".toast", "no work to approve")

	p.write(files{p.task("T1").Workspace + "/mine.txt": "by hand\n"})
	b.Click("button", "Approve")
	lacks(t, "the refusal", b.WaitFor(".toast", "T1 has changed since it was shown"), "ralph")
	b.WaitFor(".line ins", "by hand")
	equal(t, "commits before the edit was shown", p.subjects("main"), "Start")
	b.Click("button", "Approve")
	b.WaitFor(".heading .badge", "Done")
	equal(t, "what landed", p.sh("git show main:mine.txt"), "by hand")
}

func TestThePageRecoversFromALostConnectionAndADeadBuild(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two", "T3: Three").configured(noBadFile))
	p.agent(`echo "thinking about $RALPH_TASK"; hold "$RALPH_TASK"; ` + writeOwnFile)
	s := p.serve()
	var down, answersItself, hangs atomic.Bool
	var hanging, relayed atomic.Int32
	relay := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.host})
	relay.ErrorLog = log.New(io.Discard, "", 0)
	tunnel := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case down.Load():
			panic(http.ErrAbortHandler)
		case answersItself.Load():
			w.WriteHeader(http.StatusBadGateway)
		case hangs.Load():
			hanging.Add(1)
			<-r.Context().Done()
			hanging.Add(-1)
		default:
			relayed.Add(1)
			relay.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(tunnel.Close)

	b := p.browse(tunnel.URL + "/?token=" + s.token)
	build := p.start("build")
	b.Click(`.row[data-task="T1"]`, "Working")
	b.WaitFor(".entry", "thinking about T1")

	down.Store(true)
	tunnel.CloseClientConnections()
	b.WaitFor(".trouble", "The connection to ralph is lost")
	p.release("T1")
	p.held("T2")
	down.Store(false)
	b.WaitFor(".story", "Landed as")
	b.Until(`!document.querySelector(".trouble").textContent`, nil)
	equal(t, "copies of the log", strings.Count(b.WaitFor(".following", "thinking"), "thinking about T1"), 1)

	answersItself.Store(true)
	b.WaitFor(".trouble", "The connection to ralph is lost")
	answersItself.Store(false)
	b.Until(`!document.querySelector(".trouble").textContent`, nil)

	hangs.Store(true)
	b.Eval(`document.dispatchEvent(new Event("visibilitychange"))`) // which asks for the overview
	b.WaitFor(".trouble", "The connection to ralph is lost")
	relayed.Store(0)
	hangs.Store(false)
	p.await("the page to go on asking", func() bool { return relayed.Load() >= 8 })
	equal(t, "requests that it still waits for", hanging.Load(), 0)

	b.Click("nav a", "Inbox")
	p.release("T2")
	b.WaitFor(`.row[data-task="T3"]`, "Working")
	p.reaches("T2", "done") // T3 starts while T2 is checked

	build.signal(syscall.SIGKILL)
	b.WaitFor(".trouble", "The build's process died")
	b.Click("nav a", "Runs")
	b.WaitFor("a.row", "Crashed · 2 of 3 done")
	p.release("T3")
	b.Click(".trouble button", "Resume the build")
	b.Click("dialog button", "Resume the build")
	b.WaitFor("a.row", "Finished · 3 of 3 done")
	b.Until(`!document.querySelector(".trouble").textContent`, nil)
	p.buildEnds()
}

func TestHostileTextIsTextOnAPhoneAndJobsRunThere(t *testing.T) {
	t.Parallel()
	const markup = `<img src=x onerror=alert(1)><script>alert(2)</script>`
	hostile := markup + strings.Repeat("W", 200)
	p := newProject(t, planOf("T1: "+hostile+" | gate: approval", "T2: Asks | needs: none").
		configured(`verify = ['cat "$SIDE/hostile"']`))
	p.write(files{p.side + "/hostile": hostile + "\x1b[2J\x00\xff\u202egnp.exe\n\ndata: {}\n\n"})
	p.agent(`cat "$SIDE/hostile"; case $RALPH_TASK.$prompt in
		T1.*) head -1 "$SIDE/hostile" | tr -d '\000' >'<img src=x onerror=alert(3)>.html' ;;
		job-2.*) hold job ;;
		job-1.* | *Postgres*) ` + writeOwnFile + ` ;;
		*) echo "question: $(head -1 "$SIDE/hostile")" >>"$RALPH_OUTBOX" ;;
	esac`)
	p.start("build", "--wait")
	b := p.browse(p.serve().page + "#/plan")
	b.Resize(360, 740, 1)
	shows := func(selector string) {
		t.Helper()
		b.WaitFor(selector, markup)
		equal(t, "elements from the text in "+selector,
			b.Eval(`document.querySelectorAll("body script, body img:not(.brand img)").length`), "0")
		equal(t, "the page's width with "+selector, b.Eval(`document.documentElement.scrollWidth <= innerWidth`), "true")
		lacks(t, selector, b.WaitFor("main", ""), "\x1b", "\x00", "\u202e")
		equal(t, "targets too small for a thumb with "+selector, b.Eval(smallTargets), "[]")
		equal(t, "controls with no name with "+selector, fmt.Sprint(b.Unnamed()), "[]")
	}
	p.reaches("T1", "blocked/approval/gate")
	b.WaitFor(card("T1"), "Needs approval")
	shows(card("T1"))
	b.Click(card("T1"), "")
	shows(".said")
	lacks(t, "the reason", b.WaitFor(".reason", "waits for your approval"), "ralph diff")
	for key, selector := range map[string]string{"l": ".entry", "c": ".following pre", "p": ".prompt"} {
		b.Type(key)
		shows(selector)
	}
	b.Click(".tabs a", "Diff")
	shows(".line ins")
	b.WaitFor(".file summary", "<img src=x onerror=alert(3)>.html")

	b.Click("nav a", "Inbox")
	shows(".reason")
	b.Click("button", "Answer")
	shows("dialog")
	submit(b, "Postgres")
	p.reaches("T2", "done")

	b.Click("nav a", "Jobs")
	submit(b, markup)
	b.WaitFor(`[data-task="job-1"]`, "Done")
	shows(`[data-task="job-1"]`)
	equal(t, "the job's work", p.sh("git show main:job-1.txt"), "job-1")
	submit(b, "Never end")
	b.Click(`[data-task="job-2"] a`, "Working")
	shows(".entry")
	b.Click("button", "Cancel job")
	b.Click("dialog button", "Cancel job")
	b.WaitFor(".heading .badge", "Cancelled")
	b.Until(`!document.querySelector("dialog")`, nil) // it closes once the job's process has gone
	p.ralph(0, "jobs", "show", "job-2").says("cancelled")
	equal(t, "the console", strings.Join(b.Console(), "\n"), "")
}

func TestThreeThousandTasksAndAHugeLogByKeyboardAlone(t *testing.T) {
	t.Parallel()
	tasks := []string{"T1: First | gate: manual"}
	for n := 2; n <= 3000; n++ {
		tasks = append(tasks, fmt.Sprintf("T%d: Part %d | needs: T%d", n, n, max(1, n-3)))
	}
	p := newProject(t, planOf(tasks...).configured(noBadFile))
	b := p.browse(p.serve().page + "#/plan")
	focusIsOn := func(id string) { t.Helper(); b.WaitFor(card(id)+":focus", "") }
	dialogCloses := func() { t.Helper(); b.Until(`!document.querySelector("dialog")`, nil) } // till then it takes the keys
	b.WaitFor(".figure", "0 of 3000")
	b.Type("j")
	focusIsOn("T1")
	b.Type(kb.ArrowDown)
	focusIsOn("T2")
	b.Type(kb.ArrowRight + kb.ArrowRight)
	focusIsOn("T4")
	b.Type(kb.End)
	focusIsOn("T3000")
	equal(t, "only what is near the screen is drawn", b.Eval(`document.querySelectorAll(".card").length < 100`), "true")
	b.Type(kb.Tab + kb.Enter) // the list of what waits has a way back
	focusIsOn("T1")

	b.Type("/part 777")
	b.WaitFor(".found", "1 task found")
	b.Type(kb.Enter)
	b.WaitFor("h1", "T777")
	b.Type("a")
	b.WaitFor(".toast", "T777 offers no approve now")
	b.Type("n")
	b.WaitFor("h1", "First")
	b.Type("o")
	b.WaitFor("dialog code", "attach --plan PLAN.md -- T1")
	b.Type(kb.Escape)
	dialogCloses()
	// The task's history stays as it was before the turn until the key for the log has been pressed.
	b.WaitFor(".story", "The ask")
	b.Eval(`void (window.fetch = (fetch => async (address, options) => {
		if (/tasks\/T1$/.test(address)) await window.held;
		return fetch(address, options);
	})(window.fetch), window.held = new Promise(resolve => window.release = resolve))`)
	b.Type("tBegin" + kb.Tab + kb.Tab + kb.Enter)
	dialogCloses()
	b.WaitFor(".reason", "Its work waits for your approval")
	contains(t, "the prompt", p.prompt("T1.1"), "\nBegin")
	p.buildEnds()
	p.sh(`log=$(ls .ralph/logs/*/*.jsonl); line='{"time":"2026-01-01T00:00:00Z","kind":"say","text":"%s"}\n'
		yes "$(printf "$line" "$(printf %0200d 0)")" | head -400000 >>$log; printf "$line" "the last words" >>$log`)
	b.Type("l")
	b.Eval(`requestAnimationFrame(() => requestAnimationFrame(release))`)
	b.WaitFor(".entry", "the last words")
	contains(t, "the log's size", b.WaitFor(".paging", "Earlier"), " of 102.")
	equal(t, "only the log's end is drawn", b.Eval(`document.querySelectorAll(".entry").length < 500`), "true")
	b.Type(kb.Tab + kb.Tab + kb.Tab + kb.Enter)
	b.WaitFor(".paging", "Later")
	lacks(t, "the earlier part", b.WaitFor(".following", "000"), "the last words")
	b.Type("d")
	b.WaitFor(".line ins", "T1")
	b.Type("a" + kb.Enter)
	dialogCloses()
	b.WaitFor(".heading .badge", "Done")
	p.buildEnds()
	b.Type("m")
	b.WaitFor(`[aria-pressed="true"]`, "Interactive")
	b.Type("?")
	b.WaitFor("dialog", "Switch the mode")

	const background = `getComputedStyle(document.body).backgroundColor`
	light := b.Eval(background)
	b.Prefer("dark")
	b.Until(background+" != "+light, nil)
	b.Type(kb.Escape)
	b.Click(`[title="Light or dark"]`, "")
	b.Reload()
	b.Until(background+" == "+light, nil)
}
