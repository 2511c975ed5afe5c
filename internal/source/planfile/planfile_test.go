package planfile_test

import (
	"strings"
	"testing"

	"ralph/internal/plan"
	"ralph/internal/prompt"
	"ralph/internal/source/planfile"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

var planOfTwo = worktest.Files{"PLAN.md": "- [ ] T1: One\n- [ ] T2: Two\n  - gate: manual\n"}

func open(p *worktest.Project) work.Source {
	source, err := planfile.Source(p.Env, "PLAN.md")
	worktest.Must(p.T, err)
	return source
}

func TestConformance(t *testing.T) {
	worktest.Source{
		Files: planOfTwo, New: open, File: "PLAN.md",
		Tick:  `printf '%s\n' '- [x] T1: One' '- [ ] T2: Two' >PLAN.md`,
		Add:   `echo '- [ ] T3: Three' >>PLAN.md`,
		Break: `echo '  - needs: T9' >>PLAN.md`,
	}.Test(t)
}

func TestApprovalAlwaysGatesTheTasksThatHaveNoGate(t *testing.T) {
	p := worktest.New(t, `approval = "always"`, planOfTwo)
	f := worktest.Follow(p, open(p))
	worktest.Equal(t, "T1's gate", f.Tasks["T1"].Gate, work.ApprovalGate)
	worktest.Equal(t, "T2's gate", f.Tasks["T2"].Gate, work.ManualGate)
}

func TestATitleIsProposedOnlyOnce(t *testing.T) {
	p := worktest.New(t, "", planOfTwo)
	for _, want := range []string{"T3", ""} {
		id, err := open(p).(*planfile.File).Propose(plan.Draft{Title: "Tidy up"})
		worktest.Must(t, err)
		worktest.Equal(t, "the id", id, want)
	}
	worktest.Equal(t, "tasks with the title", strings.Count(p.Read("PLAN.md"), "Tidy up"), 1)
}

// A run keeps a task's state while its title and its digest stay the same.
func TestATaskIsTheSameOnlyWhileItSaysTheSame(t *testing.T) {
	const login = "- [ ] T1: Add login\n  Use a form.\n"
	p := worktest.New(t, "", nil)
	identity := func(plan string) string {
		p.Write(worktest.Files{"PLAN.md": plan})
		task := worktest.Follow(p, planfile.Open(p.Env.Project, "PLAN.md", "main", p.Env.Flags)).Defs[0]
		return task.Title + " " + task.Digest
	}
	was := identity(login)
	for plan, same := range map[string]bool{
		"- [ ] T1: Add logout\n  Use a form.\n":                       false,
		"# Admin\n" + login:                                           false,
		"- [ ] T1: Add login\n  Use OAuth.\n":                         false,
		"- [ ] T1: Add billing\n- [ ] T2: Add login\n  Use a form.\n": false,
		"- [ ] T1: Add login\n  Use\n  a form.\n":                     true,
		login + "  - verify: true\n":                                  true,
	} {
		worktest.Equal(t, plan, identity(plan) == was, same)
	}
}

func TestABriefFollowsTicksAndKeepsItsTaskThroughAnEdit(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{"PLAN.md": "- [ ] T1.1: Part\n- [ ] T1: Whole\n"})
	f := worktest.Follow(p, open(p))
	first, whole := &f.Defs[0], f.Defs[1]
	briefAfter := func(plan string) string {
		p.Write(worktest.Files{"PLAN.md": plan})
		_, err := f.Look()
		worktest.Must(t, err)
		var c prompt.Context
		whole.Brief(&c, nil)
		return c.Then("")
	}
	worktest.Contains(t, "the brief", briefAfter("- [x] T1.1: Part\n- [ ] T1: Whole\n"), "T1.1: Part (done)")
	worktest.Equal(t, "the marks", f.Marks(), "T1.1=done T1=open")
	worktest.Equal(t, "the definitions are kept", first == &f.Defs[0], true)
	worktest.Contains(t, "the brief", briefAfter("- [ ] T7: Other\n"), "T1: Whole")
	worktest.Equal(t, "the task that has left", first.ID, "T1.1")
}
