package e2e

import (
	"fmt"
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
