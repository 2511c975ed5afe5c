package e2e

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"

	"ralph/e2e/rig"
	"ralph/internal/executor/temporal"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

// It is here, where ralph-fleet is built anyway. It is isolated because the suite
// replaces the environment of its process.
func TestTheFleetsExecutorConforms(t *testing.T) {
	if !isolatedWithAFleet(t) {
		return
	}
	server, served := rig.StartTemporal(t), map[*worktest.Project]bool{}
	worktest.Executor{Config: `runner = "temporal"`, Outlives: true, New: func(p *worktest.Project) work.Executor {
		if !served[p] {
			served[p] = true
			hireFor(p, server)
		}
		x := temporal.New(p.Env, p.Workspaces)
		p.T.Cleanup(x.Close)
		worktest.Must(p.T, x.Join(false))
		return x
	}}.Test(t)
}

// hireFor gives a project a remote, and a worker on queues of its own.
func hireFor(p *worktest.Project, server *rig.Temporal) {
	f := &fleet{project: &project{t: p.T, dir: p.Dir, side: p.Side}, server: server, workers: map[string]*worker{}}
	f.remote = filepath.Join(p.Side, rand.Text()+".git")
	p.Sh("git clone -q --bare . '" + f.remote + "'; git remote add origin '" + f.remote + "'; git fetch -q origin")
	p.T.Setenv("TEMPORAL_ADDRESS", server.Address)
	worktest.Must(p.T, os.Symlink(rig.FleetBinary(p.T), filepath.Join(os.Getenv("PATH"), "ralph-fleet")))
	f.hire("ann")
}
