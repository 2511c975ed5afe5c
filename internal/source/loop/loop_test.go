package loop_test

import (
	"testing"

	"ralph/internal/source/loop"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

var promptFile = worktest.Files{"PROMPT.md": "Improve one thing.\n"}

func open(p *worktest.Project) work.Source {
	source, err := loop.Open(p.Env.Project, "PROMPT.md", "")
	worktest.Must(p.T, err)
	return source
}

func TestConformance(t *testing.T) { worktest.Source{Files: promptFile, New: open}.Test(t) }

func TestRoundsGoOnUntilOneThatEndsTheLoopHasLanded(t *testing.T) {
	p := worktest.New(t, "", promptFile)
	f := worktest.Follow(p, open(p))
	want := func(when, marks string) {
		t.Helper()
		_, err := f.Look()
		worktest.Must(t, err)
		worktest.Equal(t, when, f.Marks(), marks)
	}

	f.Land("R1")
	want("after a round", "R1=done R2=open")
	f.Tasks["R2"].Turn = &work.Turn{Outbox: work.Outbox{Final: true}}
	f.Land("R2")
	want("after the last round", "R1=done R2=done")
	f.Source = open(p)
	want("in a later run", "R1=done R2=done R3=open")
}

func TestALoopThatCouldDoNothingIsRefused(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{"PROMPT.md": "Go.\n", "empty.md": "\n", work.CompletionFile: ""})
	for file, why := range map[string]string{
		"empty.md": "empty.md is empty", "absent.md": "no such file", "PROMPT.md": "git rm PROJECT_COMPLETE",
	} {
		_, err := loop.Open(p.Env.Project, file, "")
		worktest.Fails(t, err, why)
	}
}
