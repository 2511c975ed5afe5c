package files_test

import (
	"strings"
	"testing"

	"ralph/internal/target/files"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func TestConformance(t *testing.T) {
	worktest.Target{New: func(p *worktest.Project) work.Target { return files.New(p.Env.Project) }}.Test(t)
}

func TestWorkStartsFromUncommittedFilesAndStaysUncommitted(t *testing.T) {
	p := worktest.New(t, "", nil)
	p.Write(worktest.Files{"draft": "mine\n"})
	target, a := files.New(p.Env.Project), p.Action(work.StepMerge)
	var err error
	a.Onto, err = target.Tip()
	worktest.Must(t, err)
	a.Task.Work = p.Work(a.Onto, "echo theirs >>draft; echo noise >scratch")
	a.Def.Keeps = func(path string) bool { return path == "draft" }
	c, err := target.Candidate(a)
	worktest.Must(t, err)
	a.Task.Candidate = &c

	worktest.Must(t, target.Deliver(t.Context(), a))

	worktest.Equal(t, "the draft", p.Read("draft"), "mine\ntheirs\n")
	worktest.Equal(t, "what it says it changed", strings.Join(target.Changed, " "), "draft")
	worktest.Equal(t, "the checkout", p.Sh("git status --porcelain; git log --format=%s"), "?? draft\nStart")
}
