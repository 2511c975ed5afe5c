package checks

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"ralph/internal/config"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func failing(output string) *work.FailedCommand {
	return &work.FailedCommand{Failure: work.Failure{Output: output}}
}

func TestWhichOutputSuggestsAClash(t *testing.T) {
	for output, want := range map[string]bool{
		"OSError: [Errno 98] Address already in use":                  true,
		"Bind for 0.0.0.0:5432 failed: port is already allocated":     true,
		"mkdir: cannot create directory '/tmp/build': File exists":    true,
		"sqlite3.OperationalError: database is locked":                true,
		`ERROR: database "app_test" is being accessed by other users`: true,
		"UNIQUE constraint failed: users.id":                          true,
		"Error: Timeout of 2000ms exceeded. For async tests":          true,
		"java.lang.OutOfMemoryError: Java heap space":                 true,
		"make: *** [test] Killed":                                     true,
		"--- FAIL: TestSum\n    sum_test.go:9: got 3, want 4":         false,
		`./main.go:7:2: duplicate key "a" in map literal`:             false,
		"fatal error: all goroutines are asleep - deadlock!":          false,
		"ok 1 - rejects an email that is already taken":               false,
		"plugins: timeout-2.3.1\n    except TimeoutError:":            false,
	} {
		worktest.Equal(t, output, trustedRun().mayHaveClashed(failing(output), nil), want)
	}
}

func trustedRun() *checkRun {
	run := &checkRun{command: &habits{}}
	run.command.passedTogether.Store(true)
	return run
}

func TestOtherSignsOfAClash(t *testing.T) {
	for name, sign := range map[string]func(*habits, *work.FailedCommand){
		"it timed out":             func(_ *habits, f *work.FailedCommand) { f.TimedOut = true },
		"it was killed":            func(_ *habits, f *work.FailedCommand) { f.Killed = true },
		"it has a port":            func(h *habits, _ *work.FailedCommand) { h.listens.Store(true) },
		"it uses a database":       func(h *habits, _ *work.FailedCommand) { h.connects.Store(true) },
		"it has been flaky":        func(h *habits, _ *work.FailedCommand) { h.flaky.Store(true) },
		"another run of it did so": func(h *habits, _ *work.FailedCommand) { h.runsAlone.Store(true) },
	} {
		run, failed := trustedRun(), failing("got 3, want 4")
		sign(run.command, failed)
		worktest.Equal(t, name, run.mayHaveClashed(failed, nil), true)
	}
}

func TestOnlyPassesSideBySideRuleOutAClash(t *testing.T) {
	type span struct {
		command  string
		from, to time.Duration
		passes   bool
	}
	test, lint := span{"test", 101, 111, true}, span{"lint", 101, 111, true}
	for name, c := range map[string]struct {
		others   []span // the run in question is of test, from 100 to 110
		mayClash bool
	}{
		"another ralph's check":       {nil, true},
		"nothing is known":            {[]span{test}, true},
		"two passed together":         {[]span{{"test", 0, 10, true}, {"test", 4, 14, true}, test}, false},
		"two barely met":              {[]span{{"test", 0, 10, true}, {"test", 8, 18, true}, test}, true},
		"one of two failed":           {[]span{{"test", 0, 10, true}, {"test", 1, 11, false}, test}, true},
		"it passed beside another":    {[]span{{"test", 0, 10, true}, {"lint", 1, 11, true}, test}, true},
		"the other keeps to itself":   {[]span{{"lint", 0, 10, true}, {"lint", 1, 11, true}, lint}, false},
		"only one of the others does": {[]span{{"lint", 0, 10, true}, {"lint", 1, 11, true}, lint, test}, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			var clashes Clashes
			perform := func(s span) (*checkRun, []*checkRun) {
				time.Sleep(s.from)
				run := clashes.begin(clashes.of(s.command), "step")
				time.Sleep(s.to - s.from)
				return run, clashes.end(run, s.passes)
			}
			for _, other := range c.others {
				go perform(other)
			}
			run, beside := perform(span{"test", 100, 110, false})
			worktest.Equal(t, name, run.mayHaveClashed(failing("wrong"), beside), c.mayClash)
			time.Sleep(time.Second)
		})
	}
}

func TestAFailureBesideAnotherCheckIsRunAgainOnlyIfInDoubt(t *testing.T) {
	common := []string{t.TempDir()}
	untried := func(s *series) { s.Clashes = &Clashes{} }
	evidence := func(explained bool) func(*series) {
		return func(s *series) { untried(s); s.explains = func(string) bool { return explained } }
	}
	for name, c := range map[string]struct {
		output string
		given  func(*series)
		runs   int
	}{
		"nothing suggests a clash":         {"wrong", func(*series) {}, 1},
		"its output does":                  {"database is locked", func(*series) {}, 2},
		"it has yet to pass beside itself": {"wrong", untried, 2},
		"it is the last attempt":           {"wrong", func(s *series) { s.checks[0].LastAttempt = true }, 2},
		"there is no sandbox":              {"wrong", func(s *series) { s.env.Config.Sandbox = config.Off }, 2},
		"checks have a folder in common":   {"wrong", func(s *series) { s.env.Config.SandboxPaths = common }, 2},
		"a server may be used unseen":      {"wrong", func(s *series) { s.seesServers = func() bool { return false } }, 2},
		"evidence by a command that shares": {
			"wrong", func(s *series) { s.explains = func(string) bool { return false } }, 2,
		},
		"evidence that does not say why": {"wrong", evidence(false), 2},
		"evidence that does":             {"wrong", evidence(true), 1},
		"evidence whose port was taken":  {"EADDRINUSE", evidence(true), 2},
	} {
		t.Run(name, func(t *testing.T) {
			p, runs := worktest.New(t, "", nil), 0
			p.Env.Config.SandboxPaths = nil
			p.Workspaces.Timed = func(work.Command, time.Duration, bool) { runs++ }
			another, err := admit(t.Context(), p.Env.Repo.StateDir(), false)
			worktest.Must(t, err)
			leave := sync.OnceValue(another.leave)
			defer leave()
			a := p.Judging(work.StepTest, "echo "+c.output+" >one")
			a.Updates = func(work.Update) { leave() }
			lease, err := p.Workspaces.Acquire(t.Context(), a)
			worktest.Must(t, err)
			defer lease.End(&err)
			s := &series{Local: NewLocal(p.Env, p.Workspaces), lease: lease, commit: a.Task.Candidate.Commit}
			s.checks = []work.Command{{Shell: "cat one; false", Role: work.CheckRole}}
			s.of(s.checks[0].Shell).passedTogether.Store(true)
			s.seesServers = func() bool { return true }
			c.given(s)

			result, err := s.run(t.Context())

			worktest.Must(t, err)
			worktest.Equal(t, "the output", result.Failed.Output, c.output)
			worktest.Equal(t, "runs", runs, c.runs)
		})
	}
}
