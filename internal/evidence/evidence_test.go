package evidence_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"ralph/internal/evidence"
	"ralph/internal/inspect"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

// runner has each check decided by the files of the commit, which it gets as one text.
type runner struct {
	p     *worktest.Project
	check func(shell, files string) *work.FailedCommand
	runs  []string
	plain func(output string) bool // of the last run
}

func (r *runner) try(name, commit string, checks []work.Command) *work.FailedCommand {
	r.runs = append(r.runs, name)
	files := r.p.Sh("git grep '' " + commit + " | cut -d: -f2-")
	for _, c := range checks {
		if failed := r.check(c.Shell, files); failed != nil {
			failed.Shell = c.Shell
			return failed
		}
	}
	return nil
}

func (r *runner) Try(
	_ context.Context, run evidence.Run, commit string, checks []work.Command, plain func(string) bool,
) (*work.FailedCommand, error) {
	r.plain = plain
	return r.try([]string{"new", "old"}[run], commit, checks), nil
}

func (r *runner) Fails(_ context.Context, _ evidence.Run, commit string, checks []work.Command) (bool, error) {
	return r.try("control", commit, checks) != nil, nil
}

// wants fails unless the files have a line "has X" for each line "wants X". Other checks fail as their names say.
func wants(shell, files string) *work.FailedCommand {
	if odd, ok := map[string]work.FailedCommand{
		"red": {}, "slow": {TimedOut: true}, "denied": {Failure: work.Failure{Denied: true}},
		"blames": {Failure: work.Failure{Output: "ERROR tests/b - ImportError"}},
		"lists":  {Failure: work.Failure{Output: "tests/b ..\nFAILED tests/a::one\nFAILED tests/ab::two"}},
		"binds":  {Failure: work.Failure{Output: "ERROR tests/b - OSError: Address already in use"}},
		"covers": {Failure: work.Failure{Output: "3 passed\nRequired test coverage of 90% not reached"}},
	}[shell]; ok {
		return &odd
	}
	for line := range strings.Lines(files + "\n") {
		if _, wanted, ok := strings.Cut(line, "wants "); ok && !strings.Contains(files+"\n", "has "+wanted) {
			return &work.FailedCommand{}
		}
	}
	return nil
}

func TestWhichRunsAreMadeAndWhatTheyShow(t *testing.T) {
	const (
		addCode, addTest = "echo has b >>a.c; ", "echo wants b >tests/b; "
		alter            = "echo has z >a.c; echo wants z >tests/a; "
		rust             = "const A: &str = \"\nhas r\n\";\n" +
			"#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { assert!(f(\"\nwants r\n\")); }\n}\n"
	)
	p := worktest.New(t, "",
		worktest.Files{"a.c": "has a\n", "tests/a": "wants a\n", "requirements.txt": "x\n", "lib.rs": rust})
	for name, c := range map[string]struct {
		before, script, checks string
		want                   work.Evidence
		runs, doubt            string
		grave, allowed         bool
	}{
		"docs":              {script: "echo more >>README", want: work.NotCode},
		"code alone":        {script: addCode, want: work.Unproven, doubt: "a.c:2: no test comes with"},
		"a plain file":      {script: "echo 2 >VERSION", want: work.Unproven},
		"code and its test": {script: addCode + addTest, want: work.Proven, runs: "new control"},
		"a test that passes anyway": {
			script: addCode + "echo wants a >tests/b", want: work.Unproven, runs: "new", doubt: "pass without this code",
		},
		"an edited test": {
			script: addCode + "echo wants a >>tests/a", want: work.Unproven, runs: "old new", doubt: "the edited tests pass",
		},
		"tests alone": {script: "echo wants a >tests/b", want: work.Unproven, doubt: "only tests change"},
		"a renamed test": {
			script: addCode + addTest + "mv tests/a tests/c", want: work.Proven, runs: "old new control",
		},
		"a changed test": {
			script: alter, want: work.ChangedExpectations, runs: "old", doubt: "tests/a:1: this changes what", grave: true,
		},
		"that, allowed": {
			script: alter, allowed: true, want: work.ChangedExpectations, runs: "old", doubt: "this changes what",
		},
		"a red test made to agree": {
			before: "echo wants z >tests/a", script: "echo wants a >tests/a",
			want: work.ChangedExpectations, runs: "old", doubt: "this changes", grave: true,
		},
		"a red base": {
			before: "echo wants b >>tests/a", script: addCode + addTest,
			want: work.Unproven, runs: "new control", doubt: "with or without them",
		},
		"a project's first test": {script: addCode + addTest, checks: "blames", want: work.Proven, runs: "new"},
		"a red base that names it": {
			script: addCode + addTest, checks: "lists", want: work.Unproven, runs: "new control", doubt: "with or without them",
		},
		"a new dependency": {
			script: "echo more >>a.c; echo has b >>requirements.txt; " + addTest,
			want:   work.Unproven, runs: "new", doubt: "pass without",
		},
		"no checks": {script: alter, checks: "-", want: work.Unproven},
		"only a linter": {
			script: addCode + addTest, checks: "eslint", want: work.Unproven, doubt: "no check runs the tests",
		},
		"a check that is never met": {
			script: addCode + addTest, checks: "red test", want: work.Proven, runs: "new control new control",
		},
		"a timeout": {
			script: alter, checks: "slow",
			want: work.Unproven, runs: "old new", doubt: "could not be tried on the new code: `slow` times out",
		},
		"a denial": {
			script: addCode + addTest, checks: "denied", want: work.Unproven, runs: "new", doubt: "cannot run there",
		},
		"a port that is taken": {
			script: addCode + addTest, checks: "binds", want: work.Unproven, runs: "new", doubt: "finds its port taken",
		},
		"a floor on coverage": {
			script: alter, checks: "covers", want: work.Unproven, runs: "old new", doubt: "pass without",
		},
		"Rust's module of tests": {
			script: `sed -i 's/has r/&\nhas s/; s/wants r/&\nwants s/' lib.rs`, want: work.Proven, runs: "old new control",
		},
		"that, changed": {
			script: "sed -i 's/ r$/ s/' lib.rs", want: work.ChangedExpectations, runs: "old", doubt: "this changes", grave: true,
		},
		"Rust in a new file": {script: "cp lib.rs new.rs", want: work.Unproven, doubt: "in its own files"},
	} {
		from := p.Tip()
		if c.before != "" {
			from = p.Work(from, c.before).Commit
		}
		task := evidence.Task{MayChangeTests: c.allowed}
		isDash := func(s string) bool { return s == "-" }
		for _, shell := range slices.DeleteFunc(strings.Fields(cmp.Or(c.checks, "test")), isDash) {
			task.Checks = append(task.Checks, work.Command{Shell: shell, Project: true})
		}
		change, err := read(p, from, c.script, task)
		worktest.Must(t, err)
		r := &runner{p: p, check: wants}

		proof, err := change.Settle(t.Context(), r, evidence.Options{})

		worktest.Must(t, err)
		worktest.Equal(t, name+": the evidence", proof.Evidence, c.want)
		worktest.Equal(t, name+": the runs", strings.Join(r.runs, " "), c.runs)
		worktest.Contains(t, name+": the doubts", strings.Join(proof.Doubts(), "\n"), c.doubt)
		worktest.Equal(t, name+": it has doubts", len(proof.Doubts()) > 0, c.doubt != "")
		worktest.Equal(t, name+": a doubt is grave", len(proof.Grave) > 0, c.grave)
		worktest.Equal(t, name+": runs were owed", change.Expected().Pending, c.runs != "")
		if c.want == work.Proven || c.runs == "" {
			worktest.Equal(t, name+": it is as expected", change.Expected().Agrees(proof), true)
		}
	}
}

func TestANewFileOfTestsThatTheChecksDoNotRun(t *testing.T) {
	const test = "def test_a():\n    assert %s([2]) == f(2)\n"
	p := worktest.New(t, "",
		worktest.Files{"a.py": "def total(p):\n    return sum(p)\n", "tests/test_a.py": fmt.Sprintf(test, "total")})
	runsOldTests := func(_, files string) *work.FailedCommand {
		if strings.Contains(files, "assert total") {
			return nil
		}
		return &work.FailedCommand{}
	}
	onlyBuilds := func(_, _ string) *work.FailedCommand { return nil }
	for name, c := range map[string]struct {
		calls       string
		check       func(shell, files string) *work.FailedCommand
		runs, grave string
	}{
		"it needs the new code": {
			"mean", runsOldTests, "new new",
			"more/test_b.py:2: the checks do not run this file: they pass without mean, which it calls",
		},
		"it could have passed":   {"total", runsOldTests, "new", ""},
		"no check runs any test": {"mean", onlyBuilds, "new new", ""},
	} {
		script := `printf 'def mean(p):\n    return p[0]\n' >>a.py; ` +
			`mkdir more; echo '` + fmt.Sprintf(test, c.calls) + `' >more/test_b.py`
		change, err := read(p, p.Tip(), script, evidence.Task{Checks: []work.Command{{Shell: "test"}}})
		worktest.Must(t, err)
		r := &runner{p: p, check: c.check}

		proof, err := change.Settle(t.Context(), r, evidence.Options{})

		worktest.Must(t, err)
		worktest.Equal(t, name+": the runs", strings.Join(r.runs, " "), c.runs)
		worktest.Equal(t, name+": the grave doubts", strings.Join(proof.Grave, "\n"), c.grave)
	}
}

func TestAListOfFilesDoesNotShowWhyARunFailed(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{"a.py": "A = 1\n"})
	change, err := read(p, p.Tip(), "echo B = 2 >>a.py; mkdir tests; echo assert B >tests/test_b.py",
		evidence.Task{Checks: []work.Command{{Shell: "test"}}})
	worktest.Must(t, err)
	r := &runner{p: p, check: wants}
	_, err = change.Settle(t.Context(), r, evidence.Options{})
	worktest.Must(t, err)

	for output, want := range map[string]bool{
		"FAILED tests/test_b.py::test_b - NameError":                  true,
		"tests/test_b.py .F    [100%]":                                true,
		"tests/test_a.py F     [ 50%]\ntests/test_b.py ..    [100%]":  false,
		"tests/test_b.py::test_b PASSED  [100%]":                      false,
		"FAIL tests/test_a.py\nPASS tests/test_b.py":                  false,
		" ✓ tests/test_b.py (2 tests) 3ms":                            false,
		"     Running tests/test_b.py (target/debug/deps/test_b-1a2)": false,
	} {
		worktest.Equal(t, output, r.plain(output), want)
	}
}

// read sorts the change that a script makes to a commit.
func read(p *worktest.Project, from, script string, task evidence.Task) (*evidence.Change, error) {
	diff, err := inspect.Compare(p.Env.Repo, from, p.Work(from, script).Commit)
	if err != nil {
		return nil, err
	}
	return evidence.Read(diff, task)
}
