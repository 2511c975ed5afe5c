package inspect_test

import (
	"fmt"
	"strings"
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

func TestASecretInANameIsHeldAndNotQuoted(t *testing.T) {
	const token = "npm" + "_m4deupq8zr2xk7vb1nt5wy9cl3hj6fd0sg4a"
	const held = ": has what looks like a secret in its name or target: npm-access-token"
	p := worktest.New(t, "", nil)
	for script, want := range map[string]string{
		"mv README " + token:              "[[npm-access-token]" + held + "] []",
		"ln -s /" + token + "/a link":     "[link" + held + "] []",
		"echo '# TODO' >" + token + ".py": "[[npm-access-token].py" + held + "] [[npm-access-token].py:1: ",
	} {
		w := p.Work(p.Tip(), script)
		d, err := inspect.Compare(p.Env.Repo, w.Base, w.Commit)
		worktest.Must(t, err)
		findings, err := d.Findings(inspect.Rules{})
		worktest.Must(t, err)
		doubts, err := d.Doubts("")
		worktest.Must(t, err)
		if got := fmt.Sprint(findings, doubts); !strings.HasPrefix(got, want) || !findings[0].IsSecret() {
			t.Errorf("%s: got %s, want %s", script, got, want)
		}
	}
}
