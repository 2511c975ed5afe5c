package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// version is the id of a task's newest work.
func (p *project) version(id string) string {
	p.t.Helper()
	type one struct{ ID, Work string }
	for _, task := range decoded[struct{ Tasks []one }](p.t, p.ralph(0, "status", "--json").stdout.String()).Tasks {
		if task.ID == id {
			return task.Work
		}
	}
	return ""
}

func TestAnApprovalIsForTheVersionThatWasRead(t *testing.T) {
	t.Parallel()
	withAndWithoutABuild(t, planOf(approvalTask).configured(noBadFile), func(t *testing.T, p *project, rest func()) {
		p.agent(appendALine)
		rest()
		first := p.version("T1")
		p.ralph(0, "turn", "send", "T1", "More")
		p.reaches("T1", "blocked/approval/gate")
		second := p.version("T1")
		p.ralph(2, "approve", "T1", "--work", first).says("has changed since it was shown", second, "+line")
		p.ralph(2, "reject", "T1", "--work", first).says(second)
		p.ralph(2, "approve", "T1", "--work", "").says("is empty")

		workspace := p.task("T1").Workspace
		p.write(files{workspace + "/mine": "unread\n", workspace + "/PLAN.md": "an edit that cannot land\n"})
		p.ralph(2, "approve", "T1", "--work", second).says("+unread")
		equal(t, "commits", p.subjects("main"), "Start")

		third := p.version("T1")
		p.ralph(0, "diff", "T1").says(third)
		p.ralph(0, "approve", "T1", "--work", third)
		equal(t, "files, and the work once landed", p.filesIn("main")+p.version("T1"), "T1.txt mine")
	})
}

func TestAHooksRewriteNeedsANewApproval(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(manualTask).configured(noBadFile))
	p.write(files{".git/hooks/pre-commit": "#!/bin/sh\necho rewritten >>T1.txt\n"})
	p.sh("chmod +x .git/hooks/pre-commit")
	p.ralph(0, "turn", "send", "T1", "Go")

	p.ralph(3, "approve", "T1").says("needs a new approval")
	equal(t, "commits", p.subjects("main"), "Start")

	p.ralph(0, "diff", "T1").says("+rewritten")
	p.ralph(0, "approve", "T1", "--work", p.version("T1"))
	equal(t, "what landed", p.read("T1.txt"), "T1\nrewritten\n")
}

func TestTheAPIAndMCPRefuseWhatIsOutOfDate(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(approvalTask).configured(noBadFile).and("B.md", "- [ ] T1: One\n  - gate: approval\n"))
	p.ralph(3, "build", "PLAN.md")
	s, other := p.serve(), p.version("T1")
	p.ralph(3, "build", "B.md")
	c, read := p.connectMCP("--allow-approve"), p.version("T1")
	order := func(plan, work string) string { return fmt.Sprintf(`{"plan": %q, "work": %q}`, plan, work) }
	for _, stale := range []string{order("PLAN.md", read), order("B.md", other), `{"work": null}`} {
		contains(t, stale, s.ask(409, "POST /api/tasks/T1/approve", stale), `"stale":true`)
		s.ask(409, "POST /api/tasks/T1/reject", stale)
	}
	s.ask(409, "POST /api/tasks/T1/retry", `{"text": "Yes", "question_id": "0123"}`)

	contains(t, "the diff", c.call("diff", toolArgs{"task": "T1"}), read)
	p.write(files{p.task("T1").Workspace + "/mine": ""})
	for _, args := range []toolArgs{{"task": "T1"}, {"task": "T1", "work": read}} {
		contains(t, "the refusal", c.refusal("approve", args), p.version("T1"))
	}
	equal(t, "commits", p.subjects("main"), "Start")

	s.ask(200, "POST /api/tasks/T1/approve", order("B.md", p.version("T1")))
	p.reaches("T1", "done")
	p.buildEnds()
}

func TestWatchShowsWorkThatHasChangedInsteadOfApprovingIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(approvalTask).configured(noBadFile))
	p.ralph(3, "build")
	term := p.dashboard("watch")
	term.WaitFor(`a approve`)
	p.write(files{p.task("T1").Workspace + "/A.txt": "unread\n"})

	term.Press("Enter", "a")
	term.WaitFor(`\+unread(?s:.*)T1 has changed since it was shown`)
	equal(t, "commits", p.subjects("main"), "Start")

	term.Press("a")
	p.reaches("T1", "done")
	p.buildEnds()
}

func TestPartOfAProposalIsCheckedByItself(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	p.configure(`verify = ["test -e lib || ! test -e caller"]`)
	const propose, again = "echo x >caller; echo x >lib", "Apply what you took all the same?"

	got := p.sit(propose, "y", "v", "y", "n", "n", "v", "n", "y")
	contains(t, "the dialogue", got, "Checks fail", again, "Applied 1 file and left 1")
	equal(t, "showings of the whole", strings.Count(got, "Proposal: 2 files"), 2)
	equal(t, "questions after a check", strings.Count(got, again), 1)
	equal(t, "caller and lib", fmt.Sprint(p.exists("caller"), p.exists("lib")), "false true")
}

func TestADiffListsEveryPathAndLoadsTheRest(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(approvalTask).configured(noBadFile).and("a", "text\n").and("run", "true\n"))
	p.agent(`rm a; ln -s elsewhere a; seq 20000 >big; chmod +x run; echo hidden >z`)
	p.ralph(3, "build")

	c := p.connectMCP()
	type part struct {
		Files, Diff string
		Next        int `json:"next_offset"`
	}
	first := decoded[part](t, c.call("diff", toolArgs{"task": "T1"}))
	contains(t, "the list", words(first.Files), "file → link", "100644 → 100755", "z +1 -0 new")
	rest := decoded[part](t, c.call("diff", toolArgs{"task": "T1", "offset": first.Next}))
	equal(t, "the parts are the whole", first.Diff+rest.Diff == p.ralph(0, "diff", "T1").stdout.String(), true)

	b := p.browse(p.serve().page)
	b.Click(".item a", "Read the diff")
	contains(t, "the page's list", b.WaitFor(".paths", "z new"), "file → link", "100644 → 100755")
	contains(t, "the file that became a link", b.WaitFor(".file", "elsewhere"), "text")
	b.Eval(`[...document.querySelectorAll(".rest button")].at(-1).click() ?? true`)
	b.Until(`document.querySelector(".file:last-child").textContent.includes("hidden")`, nil)
}

func TestThePageLandsNothingByAStrayKeyOrADoubleClick(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two | needs: none", "T3: Asks | needs: none").configured(noBadFile))
	p.agent(writeOwnFile + `; [ $RALPH_TASK != T3 ] || echo "question: Drop the table?" >>"$RALPH_OUTBOX"`)
	p.ralph(0, "run", "mode", "interactive")
	for _, id := range []string{"T1", "T2", "T3"} {
		p.ralph(0, "turn", "send", id, "Go")
	}
	s := p.serve()
	b := p.browse(s.page)
	lacks(t, "the question's buttons", b.WaitFor(`[data-task="T3"] .actions`, "Answer"), "Approve")

	b.Type("m")
	b.WaitFor("dialog", "the work of 2 tasks, if it passes the checks: T1, T2")
	b.Type("\r")
	b.Until(`!document.querySelector("dialog")`, nil)
	s.ask(409, "POST /api/mode", `{"mode": "auto", "releases": ["T1"]}`)
	equal(t, "the mode", p.status().Mode, "interactive")

	b.Eval(`["T1", "T2"].forEach(id => document.querySelector("[data-task=" + id + "] .primary").click()) ?? true`)
	p.reaches("T1", "done")
	p.buildEnds()
	equal(t, "T2", p.task("T2").standing(), "blocked/mode/interactive")

	b.Until(`!document.querySelector('.item[data-task="T1"]')`, nil)
	b.Type("m")
	b.Click("dialog button", "Switch to auto")
	b.WaitFor(`[aria-pressed="true"]`, "Auto")
}
