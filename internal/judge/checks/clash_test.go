package checks

import (
	"testing"
	"testing/synctest"
	"time"

	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestWhichOutputSuggestsAClash(t *testing.T) {
	for output, want := range map[string]bool{
		"OSError: [Errno 98] Address already in use":                                         true,
		"Error: listen EADDRINUSE :::3000":                                                   true,
		"Bind for 0.0.0.0:5432 failed: port is already allocated":                            true,
		"mkdir: cannot create directory '/tmp/build': File exists":                           true,
		"sqlite3.OperationalError: database is locked":                                       true,
		`ERROR: database "app_test" is being accessed by other users`:                        true,
		`ERROR: duplicate key value violates unique constraint "users_pkey"`:                 true,
		"Error: parallel golangci-lint is running":                                           true,
		"could not acquire the build lock":                                                   true,
		"thrown: \"Exceeded timeout of 5000 ms for a test.":                                  true,
		"Error: Timeout of 2000ms exceeded. For async tests":                                 true,
		"context deadline exceeded":                                                          true,
		"compile: signal: killed":                                                            true,
		"--- FAIL: TestSum\n    sum_test.go:9: got 3, want 4":                                false,
		"./main.go:7:2: undefined: lock":                                                     false,
		"plugins: timeout-2.3.1\ntimeout: 300.0s\nE  assert 1 == 2":                          false,
		"package-lock.json is out of date\n    at listOnTimeout (node:internal/timers:5:17)": false,
	} {
		run := &watchedRun{command: &usage{}}
		worktest.Equal(t, output, run.mayHaveClashed(&work.FailedCommand{}, output), want)
	}
}

func TestOtherSignsOfAClash(t *testing.T) {
	for name, sign := range map[string]func(*usage, *work.FailedCommand){
		"it timed out":             func(_ *usage, f *work.FailedCommand) { f.TimedOut = true },
		"it was killed":            func(_ *usage, f *work.FailedCommand) { f.Killed = true },
		"it has a port":            func(u *usage, _ *work.FailedCommand) { u.listens.Store(true) },
		"it uses a database":       func(u *usage, _ *work.FailedCommand) { u.connects.Store(true) },
		"another run of it did so": func(u *usage, _ *work.FailedCommand) { u.alone.Store(true) },
	} {
		run, failed := &watchedRun{command: &usage{}}, &work.FailedCommand{}
		sign(run.command, failed)
		worktest.Equal(t, name, run.mayHaveClashed(failed, "got 3, want 4"), true)
	}
}

func TestASilentFailureSuggestsAClashOnlyIfItCameFarSoonerThanAnotherRunsEnd(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		took, other time.Duration
		want        bool
	}{
		{10 * ms, time.Second, true}, {10 * ms, 30 * ms, false},
		{500 * ms, time.Second, false}, {time.Minute, time.Hour, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			command := &usage{}
			run, other := command.watch("one"), command.watch("other")
			time.AfterFunc(c.other, other.end)
			time.Sleep(c.took)
			run.end()
			worktest.Equal(t, c.took.String(), run.mayHaveClashed(&work.FailedCommand{}, ""), c.want)
			time.Sleep(c.other)
		})
	}
}
