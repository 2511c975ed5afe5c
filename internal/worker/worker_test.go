package worker_test

import (
	"testing"

	"ralph/internal/worker"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func TestAWorkerPushesOnlyToWhereItFetchesFrom(t *testing.T) {
	p := worktest.New(t, "", nil)
	start := func() error {
		_, err := worker.New(p.Env.Project, "one", []string{worktest.Agent}, 1, t.Logf)
		return err
	}
	p.Sh("git remote add origin ../remote")
	worktest.Must(t, start())
	p.Sh("git remote set-url --push origin ../public")
	worktest.Fails(t, start(), "does not fetch from")
}
