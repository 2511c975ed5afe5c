package checks_test

import (
	"syscall"
	"testing"

	"ralph/internal/work"
	"ralph/internal/worktest"
)

// failsAfter requires that a check fails on the work of each of two turns, and returns the last failure.
func failsAfter(p *worktest.Project, script string) (failure *work.Failure) {
	p.T.Helper()
	j := newJudge(p)
	for _, attempt := range []string{"1", "2"} {
		task, _ := p.Wrote("T1", nil, "echo "+attempt+" >one; "+script)
		v, err := j.Judge(p.T.Context(), p.Judging(work.StepTest, "git read-tree -u --reset "+task.Work.Commit))
		worktest.Must(p.T, err)
		if failure = v.Failure; v.Decision != work.SendBack {
			p.T.Fatalf("attempt %s: the verdict is %+v", attempt, v)
		}
		worktest.Contains(p.T, "the failure", failure.Summary, "check failed")
	}
	return failure
}

func TestChecksGetOnlyWhatSetupMade(t *testing.T) {
	for name, c := range map[string]struct{ agent, check string }{
		"a patched dependency":     {"echo pass >node_modules/dep/index.js", "grep pass node_modules/dep/index.js"},
		"one patched in its store": {"echo pass >node_modules/dep/linked.js", "grep pass node_modules/dep/linked.js"},
		"an added dependency":      {"mkdir -p node_modules/pass", "test -d node_modules/pass"},
		"a built file":             {"mkdir -p target; touch target/pass", "test -f target/pass"},
		"a cached file":            {"mkdir -p warm; touch warm/pass", "test -f warm/pass"},
		"an earlier check's patch": {
			"true", "grep pass node_modules/dep/index.js || ! echo pass >node_modules/dep/index.js",
		},
		"an earlier check's output": {"true", "test -f node_modules/pass || ! touch node_modules/pass"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "verify = ['"+c.check+`']
cache = ["warm/"]
setup = ['mkdir -p node_modules/dep; echo fail >node_modules/dep/index.js; `+
				`ln "$SIDE/store" node_modules/dep/linked.js']`,
				worktest.Files{".gitignore": "warm/\n"})
			p.Write(worktest.Files{p.Side + "/store": "fail\n"})
			failsAfter(p, c.agent)
		})
	}
}

func TestLeftoversCannotPassACheck(t *testing.T) {
	for name, c := range map[string]struct{ agent, check string }{
		"an ignored file":       {"touch pass.log", "test -f pass.log"},
		"a newly ignored file":  {"echo pass >>.gitignore; touch pass", "test -f pass"},
		"an empty folder":       {"mkdir pass", "test -d pass"},
		"an ignored repository": {"git init -q pass.log", "test -d pass.log"},
		"a plan edit":           {"echo pass >>PLAN.md", "grep pass PLAN.md"},
		"a hidden plan edit":    {"git update-index --skip-worktree PLAN.md; echo pass >>PLAN.md", "grep pass PLAN.md"},
		"a sparse checkout":     {"git sparse-checkout set --no-cone /one", "! test -f f"},
		"an earlier check's":    {"true", "grep pass f || { git update-index --skip-worktree f; echo pass >f; false; }"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "verify = ['"+c.check+"']",
				worktest.Files{"PLAN.md": "- [ ] T1: One\n", "f": "", ".gitignore": "*.log\n"})
			p.Env.Plan = "PLAN.md"
			worktest.Equal(t, "it fails on the base too", failsAfter(p, c.agent).Preexisting, true)
		})
	}
}

func TestACheckThatTimesOutFailsAndLeavesNoProcess(t *testing.T) {
	p := worktest.New(t, "verify_timeout = '1s'", nil)

	v, err := ask(p, newJudge(p), worktest.Hold)

	worktest.Must(t, err)
	worktest.Equal(t, "the decision", v.Decision, work.SendBack)
	worktest.Contains(t, "the evidence", worktest.Evidence(v), "verify_timeout is 1s")
	worktest.Equal(t, "a look for the check", syscall.Kill(p.Held(), 0), error(syscall.ESRCH))
}
