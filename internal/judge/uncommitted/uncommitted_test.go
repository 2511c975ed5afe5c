package uncommitted_test

import (
	"testing"

	"ralph/internal/judge/uncommitted"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func TestConformance(t *testing.T) {
	worktest.Judge{
		New: func(p *worktest.Project) work.Judge {
			p.Write(worktest.Files{"CLAUDE.md": "My own notes.\n"})
			return uncommitted.New(p.Env)
		},
		Bad:      `printf 'My own notes.\nAnd more.\n' >CLAUDE.md`,
		Decision: work.HoldForPerson, Evidence: "CLAUDE.md: edit of your uncommitted file",
	}.Test(t)
}
