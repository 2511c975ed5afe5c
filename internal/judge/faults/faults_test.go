package faults_test

import (
	"fmt"
	"io/fs"
	"testing"

	"ralph/internal/judge/faults"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func TestConformance(t *testing.T) {
	emptyFiles := func(files fs.FS, changed []string) (found []string) {
		for _, path := range changed {
			if data, _ := fs.ReadFile(files, path); len(data) == 0 {
				found = append(found, path+" is empty")
			}
		}
		return found
	}
	worktest.Judge{
		New:    func(p *worktest.Project) work.Judge { return faults.Judge{Env: p.Env, Workspaces: p.Workspaces} },
		Define: func(def *work.Definition) { def.Faults = emptyFiles },
		Bad:    "touch bad", Decision: work.SendBack, Evidence: "bad is empty",
	}.Test(t)
}

func TestNoLinkLeadsOutOfTheWorkspace(t *testing.T) {
	p := worktest.New(t, "", nil)
	a := p.Judging(work.StepTest, `echo hidden >"$SIDE/login"; ln -s "$SIDE/login" plan`)
	a.Def.Faults = func(files fs.FS, _ []string) []string {
		_, err := fs.ReadFile(files, "plan")
		return []string{fmt.Sprint(err)}
	}
	v, err := faults.Judge{Env: p.Env, Workspaces: p.Workspaces}.Judge(t.Context(), a)
	worktest.Must(t, err)
	worktest.Contains(t, "the evidence", worktest.Evidence(v), "path escapes")
}
