package guard_test

import (
	"testing"

	"ralph/internal/judge/guard"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func TestConformance(t *testing.T) {
	worktest.Judge{
		Config: `protect = ["README"]`,
		New:    func(p *worktest.Project) work.Judge { return guard.New(p.Env, func(string) []string { return nil }) },
		Bad:    "echo more >>README", Decision: work.HoldForPerson, Evidence: "README",
	}.Test(t)
}
