package inspect_test

import (
	"fmt"
	"testing"

	"ralph/internal/inspect"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func TestADiffReadsItsFilesAndTheOldTestsFromGit(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{"test_a.py": "def test_a():\n    assert mean([2, 4]) == 3\n"})
	w := p.Work(p.Tip(), `printf 'def mean(p):\n    return 3\n' >a.py; echo a >run.log`)
	d, err := inspect.Compare(p.Env.Repo, w.Base, w.Commit)
	worktest.Must(t, err)

	findings, err := d.Findings(inspect.Rules{})
	worktest.Must(t, err)
	worktest.Equal(t, "findings", fmt.Sprint(findings), "[run.log: scratch file or log]")
	doubts, err := d.Doubts("")
	worktest.Must(t, err)
	worktest.Equal(t, "doubts", fmt.Sprint(doubts),
		"[a.py:1: mean ignores its arguments and returns what test_a.py:2 expects]")
	edits, err := d.Edits()
	worktest.Must(t, err)
	worktest.Equal(t, "the first edit", fmt.Sprint(edits[0].Path, " ", edits[0].Kind, " ", edits[0].Old.Absent()),
		"a.py code true")
}
