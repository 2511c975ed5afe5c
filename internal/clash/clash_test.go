package clash

import (
	"testing"
	"testing/synctest"
	"time"

	"ralph/internal/work"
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
		if got := trustedRun().MayHaveClashed(failing(output)); got != want {
			t.Errorf("%s: got %v", output, got)
		}
	}
}

func trustedRun() *Run {
	run := &Run{command: &Habits{}}
	run.command.PassedTogether.Store(true)
	return run
}

func TestOtherSignsOfAClash(t *testing.T) {
	for name, sign := range map[string]func(*Habits, *work.FailedCommand){
		"it timed out":             func(_ *Habits, f *work.FailedCommand) { f.TimedOut = true },
		"it was killed":            func(_ *Habits, f *work.FailedCommand) { f.Killed = true },
		"it has a port":            func(h *Habits, _ *work.FailedCommand) { h.listens.Store(true) },
		"it uses a database":       func(h *Habits, _ *work.FailedCommand) { h.connects.Store(true) },
		"it has been flaky":        func(h *Habits, _ *work.FailedCommand) { h.Flaky.Store(true) },
		"another run of it did so": func(h *Habits, _ *work.FailedCommand) { h.RunsAlone.Store(true) },
	} {
		run, failed := trustedRun(), failing("got 3, want 4")
		sign(run.command, failed)
		if got := run.MayHaveClashed(failed); !got {
			t.Errorf("%s: got %v", name, got)
		}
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
			var clashes Runs
			perform := func(s span) *Run {
				time.Sleep(s.from)
				run := clashes.Begin(clashes.Of(s.command), "step")
				time.Sleep(s.to - s.from)
				clashes.End(run, s.passes)
				return run
			}
			for _, other := range c.others {
				go perform(other)
			}
			run := perform(span{"test", 100, 110, false})
			if got := run.MayHaveClashed(failing("wrong")); got != c.mayClash {
				t.Errorf("%s: got %v", name, got)
			}
			time.Sleep(time.Second)
		})
	}
}
