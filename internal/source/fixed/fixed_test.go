package fixed_test

import (
	"testing"

	"ralph/internal/project"
	"ralph/internal/source/fixed"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func TestConformance(t *testing.T) {
	worktest.Source{New: func(p *worktest.Project) work.Source {
		return fixed.New(project.JobKind, p.Action(work.StepOpen).Def)
	}}.Test(t)
}
