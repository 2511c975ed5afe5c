package checks

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"ralph/internal/clash"
	"ralph/internal/config"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestAFailureBesideAnotherCheckIsRunAgainOnlyIfInDoubt(t *testing.T) {
	common := []string{t.TempDir()}
	never := func() bool { return false }
	untried := func(s *series) { s.workspaces.Runs = &clash.Runs{} }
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
		"a server may be used unseen":      {"wrong", func(s *series) { s.workspaces.SeesServers = never }, 2},
		"evidence by a command that shares": {
			"wrong", func(s *series) { s.explains = func(string) bool { return false } }, 2,
		},
		"evidence that does not say why": {"wrong", evidence(false), 2},
		"evidence that does":             {"wrong", evidence(true), 1},
		"evidence with a lock taken":     {"database is locked", evidence(true), 2},
		"evidence whose port was taken":  {"EADDRINUSE", evidence(true), 2},
	} {
		t.Run(name, func(t *testing.T) {
			p, runs := worktest.New(t, "", nil), 0
			p.Env.Config.SandboxPaths = nil
			p.Workspaces.Timed = func(work.Command, time.Duration, bool) { runs++ }
			another, err := clash.Admit(t.Context(), p.Env.Repo.StateDir(), clash.ChecksAndHooks, false)
			worktest.Must(t, err)
			leave := sync.OnceValue(another.Leave)
			defer leave()
			a := p.Judging(work.StepTest, "echo "+c.output+" >one")
			a.Updates = func(work.Update) { leave() }
			lease, err := p.Workspaces.Acquire(t.Context(), a)
			worktest.Must(t, err)
			defer lease.End(&err)
			s := &series{Local: NewLocal(p.Env, p.Workspaces), lease: lease, commit: a.Task.Candidate.Commit}
			s.checks = []work.Command{{Shell: "cat one; false", Role: work.CheckRole}}
			s.workspaces.Runs.Of(s.checks[0].Shell).PassedTogether.Store(true)
			p.Workspaces.SeesServers = func() bool { return true }
			c.given(s)

			result, err := s.run(t.Context())

			worktest.Must(t, err)
			worktest.Equal(t, "the output", result.Failed.Output, c.output)
			worktest.Equal(t, "runs", runs, c.runs)
		})
	}
}

func TestARunForTheEvidenceStartsAloneIfItsFailureWouldBeVoid(t *testing.T) {
	p, runs := worktest.New(t, "", nil), 0
	a, dir := p.Judging(work.StepTest, "touch one"), p.Env.Repo.StateDir()
	another, err := clash.Admit(t.Context(), dir, clash.ChecksAndHooks, false)
	worktest.Must(t, err)
	leave := sync.OnceValue(another.Leave)
	defer leave()
	p.Workspaces.Timed = func(work.Command, time.Duration, bool) { runs++; leave() }
	j := New(&List{}, NewLocal(p.Env, p.Workspaces))
	// It says whether the lock would have let another check in.
	list := []work.Command{{Shell: "flock -ns " + dir + "/checks.lock echo beside; false", Role: work.CheckRole}}

	for script, wantRuns := range []int{2, 3} {
		commit := p.Work(a.Onto, fmt.Sprint("touch test_", script)).Commit
		failed, err := j.Try(t.Context(), a, commit, list, func(string) bool { return false })

		worktest.Must(t, err)
		worktest.Equal(t, "the output", failed.Output, "")
		worktest.Equal(t, "runs so far", runs, wantRuns)
	}
}
