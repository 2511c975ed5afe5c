package checks

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"ralph/internal/work"
	"ralph/internal/worktest"
)

func failing(output string) *work.FailedCommand {
	return &work.FailedCommand{Failure: work.Failure{Output: output}}
}

func TestWhichOutputShowsAClash(t *testing.T) {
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
		worktest.Equal(t, output, (&checkRun{command: &habits{}, failed: failing(output)}).showsClash(), want)
	}
}

func TestOtherSignsOfAClash(t *testing.T) {
	for name, sign := range map[string]func(*checkRun){
		"it timed out":             func(r *checkRun) { r.failed.TimedOut = true },
		"it was killed":            func(r *checkRun) { r.failed.Killed = true },
		"it has a port":            func(r *checkRun) { r.command.listens.Store(true) },
		"it uses a database":       func(r *checkRun) { r.command.connects.Store(true) },
		"it has been flaky":        func(r *checkRun) { r.command.flaky.Store(true) },
		"another run of it did so": func(r *checkRun) { r.command.runsAlone.Store(true) },
	} {
		run := &checkRun{command: &habits{}, failed: failing("got 3, want 4")}
		sign(run)
		worktest.Equal(t, name, run.showsClash(), true)
	}
}

func TestWhatRulesOutAClash(t *testing.T) {
	const wrong, cutShort = "wrong after 1.5s", "cut short"
	type other struct {
		from, to int    // in seconds; the run in question fails from 100 to 110
		output   string // "" is a pass
		command  string
		mayFail  bool
	}
	for name, c := range map[string]struct {
		others []other
		want   bool
	}{
		"another ralph's check":           {nil, false},
		"one passes":                      {[]other{{from: 101, to: 111}}, false},
		"one fails alike":                 {[]other{{from: 105, to: 115, output: "wrong after 2.25s"}}, true},
		"one fails otherwise":             {[]other{{from: 105, to: 115, output: "no such file"}}, false},
		"one fails alike, but far sooner": {[]other{{from: 105, to: 106, output: wrong}}, false},
		"one is too long to wait for":     {[]other{{from: 109, to: 125, output: wrong}}, false},
		"one that may well fail does":     {[]other{{from: 105, to: 115, output: wrong, mayFail: true}}, false},
		"one is cut short":                {[]other{{from: 105, to: 112, output: cutShort}}, false},
		"one fails alike, and one passes": {[]other{{from: 105, to: 115, output: wrong}, {from: 95, to: 105}}, false},
		"two pass together":               {[]other{{from: 101, to: 111}, {from: 102, to: 112}}, true},
		"two have passed together":        {[]other{{from: 0, to: 10}, {from: 4, to: 14}, {from: 101, to: 111}}, true},
		"two have barely met":             {[]other{{from: 0, to: 10}, {from: 8, to: 18}, {from: 101, to: 111}}, false},
		"another command passes":          {[]other{{from: 101, to: 111, command: "lint"}}, false},
		"another command that shares": {
			[]other{{to: 10, command: "lint"}, {to: 10, command: "lint"}, {from: 101, to: 111, command: "lint"}}, true,
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			var clashes Clashes
			perform := func(o other) (*checkRun, []*checkRun) {
				time.Sleep(time.Duration(o.from) * time.Second)
				run := clashes.begin(clashes.of(o.command), "step", !o.mayFail)
				time.Sleep(time.Duration(o.to-o.from) * time.Second)
				switch o.output {
				case "":
					return run, clashes.end(run, nil, nil)
				case cutShort:
					return run, clashes.end(run, nil, context.Canceled)
				}
				return run, clashes.end(run, failing(o.output), nil)
			}
			for _, o := range c.others {
				go perform(o)
			}
			run, beside := perform(other{from: 100, to: 110, output: wrong})
			worktest.Equal(t, name, run.failedByItself(t.Context(), beside), c.want)
			time.Sleep(time.Minute)
		})
	}
}

func TestAFailureBesideAnotherCheckIsRunAgainOnlyWhileInDoubt(t *testing.T) {
	const check = worktest.Hold + `; echo ran >>"$SIDE/notes"; cat one; false`
	for name, c := range map[string]struct {
		shares       bool
		output, runs string
		plain        func(string) bool
	}{
		"nothing is known of the command":  {false, "wrong", "ran ran", nil},
		"it shares":                        {true, "wrong", "ran", nil},
		"it shares, but shows a clash":     {true, "database is locked", "ran ran", nil},
		"evidence that does not say why":   {false, "wrong", "ran ran", func(string) bool { return false }},
		"evidence that does":               {false, "wrong", "ran", func(string) bool { return true }},
		"evidence whose port was not free": {false, "EADDRINUSE", "ran ran", func(string) bool { return true }},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", nil)
			local, a := NewLocal(p.Env, p.Workspaces), p.Judging(work.StepTest, "echo "+c.output+" >one")
			local.of(check).shares.Store(c.shares)
			lease, err := p.Workspaces.Acquire(t.Context(), a)
			worktest.Must(t, err)
			defer lease.End(&err)
			s := series{Local: local, lease: lease, commit: a.Task.Candidate.Commit, plain: c.plain}
			s.checks = []work.Command{{Shell: check, Role: work.CheckRole}}
			ended := make(chan error)
			go func() {
				_, err := s.run(t.Context())
				ended <- err
			}()

			p.Held()
			another, err := admit(t.Context(), p.Env.Repo.StateDir(), false)
			worktest.Must(t, err)
			another.leave()
			p.Release()
			p.Release()

			worktest.Must(t, <-ended)
			worktest.Equal(t, "runs", p.Notes(), c.runs)
		})
	}
}
