package final_test

import (
	"strings"
	"testing"

	"ralph/internal/source/final"
	"ralph/internal/source/planfile"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func over(p *worktest.Project, path string) work.Source {
	file := planfile.Open(p.Env.Project, path, "main", p.Env.Flags)
	return &final.Source{Source: file, Commands: []string{"make slow"}, Propose: file.Propose}
}

func TestConformance(t *testing.T) {
	worktest.Source{
		Files: worktest.Files{"PLAN.md": "- [ ] T1: One\n"}, File: "PLAN.md",
		New:   func(p *worktest.Project) work.Source { return over(p, "PLAN.md") },
		Tick:  `echo '- [x] T1: One' >PLAN.md`,
		Add:   `echo '- [ ] T2: Two' >>PLAN.md`,
		Break: `echo '  - needs: T9' >>PLAN.md`,
	}.Test(t)
}

func TestTheFinalChecksAreDueOnceNoTaskIsOpen(t *testing.T) {
	for plan, want := range map[string]string{
		"- [x] T1: One\n- [ ] T2: Two\n": "T1=done T2=open",
		"- [x] T1: One\n- [x] T2: Two\n": "T1=done T2=done verify_final=open",
	} {
		p := worktest.New(t, "", worktest.Files{"PLAN.md": plan})
		worktest.Equal(t, "tasks", worktest.Follow(p, over(p, "PLAN.md")).Marks(), want)
	}
}

func look(t *testing.T, f *worktest.Follower) string {
	t.Helper()
	_, err := f.Look()
	worktest.Must(t, err)
	return f.Marks()
}

func failFinalChecks(f *worktest.Follower) {
	checks := f.Tasks[work.FinalChecks]
	checks.Phase = work.Failed{Then: work.Judging{}}
	checks.Failure = &work.Failure{Summary: "check failed", Output: "wanted 2"}
}

func TestTheFinalChecksPassOnceForEachTip(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{"PLAN.md": "- [x] T1: One\n"})
	f := worktest.Follow(p, over(p, "PLAN.md"))
	f.Land(work.FinalChecks)
	passed := f.Tasks[work.FinalChecks]
	worktest.Equal(t, "after a pass", look(t, f), "T1=done")

	f.Tasks[work.FinalChecks], f.Tip = passed, p.Sh("git commit -q --allow-empty -m Newer; git rev-parse main")
	worktest.Equal(t, "on a newer tip", look(t, f), "T1=done verify_final=open")
}

func TestAFailureBecomesARepairTaskThatMustPassThemAndNeedChangeNothing(t *testing.T) {
	for _, c := range []struct{ path, plan, want string }{
		{"PLAN.md", "- [x] T1: One\n", "T1=done T2=open"},
		// This format cannot hold a check.
		{"prd.json", `{"userStories": [{"id": "US-001", "title": "One", "priority": 1, "passes": true}]}`,
			"US-001=done US-002=open"},
	} {
		t.Run(c.path, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{c.path: c.plan})
			f := worktest.Follow(p, over(p, c.path))
			failFinalChecks(f)

			worktest.Equal(t, "tasks", look(t, f), c.want)
			repair := f.Defs[1]
			worktest.Equal(t, "its title", repair.Title, "Repair the final checks, which fail at "+f.Tip[:7])
			worktest.Equal(t, "its checks", strings.Join(repair.Verify, ", "), "make slow")
			worktest.Equal(t, "it may change nothing", repair.MayNotChange, true)
			worktest.Contains(t, "its body", repair.Body, "wanted 2")
		})
	}
}

func TestARepairThatWasSkippedIsNotAddedAgain(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{"PLAN.md": "- [x] T1: One\n"})
	f := worktest.Follow(p, over(p, "PLAN.md"))
	failFinalChecks(f)
	look(t, f)
	p.Write(worktest.Files{"PLAN.md": strings.Replace(p.Read("PLAN.md"), "[ ]", "[-]", 1)})

	later := worktest.Follow(p, over(p, "PLAN.md"))
	failFinalChecks(later)
	worktest.Equal(t, "tasks", look(t, later), "T1=done T2=skipped verify_final=open")
}

func TestARunThatIsStoppingAddsNoRepair(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{"PLAN.md": "- [x] T1: One\n"})
	f := worktest.Follow(p, over(p, "PLAN.md"))
	failFinalChecks(f)
	f.Stopping = true
	worktest.Equal(t, "tasks", look(t, f), "T1=done verify_final=open")
}
