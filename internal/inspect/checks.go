package inspect

import (
	"path"
	"slices"

	"ralph/internal/checkdef"
)

// alteredChecks finds changes to what the checks do.
func (r Rules) alteredChecks(f File, old *source) []Finding {
	// The go command does not enter another module.
	if path.Base(f.Path) == "go.mod" && f.Added && f.Path != "go.mod" && r.hadGoTests != nil &&
		r.hadGoTests(path.Dir(f.Path)) {
		return []Finding{{File: f.Path, What: "new module takes tests out of the one above it"}}
	}
	file := checkdef.File{Path: f.Path, Old: f.Old, New: f.New, Added: f.Added}
	isTest := func(c *testCase) bool { return c.line > 0 } // a file of tests may grow, even if a check runs it
	if r.checks.Configures(file) || !f.Added && r.checks.Run(f.Path) && !slices.ContainsFunc(casesIn(old), isTest) {
		return []Finding{firstChange(f, checkdef.Definition)}
	}
	return findingsIn(f.Path, r.checks.Altered(file, r.orders.swaps))
}

// madeOptional finds a check whose failure no longer counts.
func madeOptional(f File) []Finding {
	if f.Added {
		return nil
	}
	in := func(contents string) []Finding { return findingsIn(f.Path, checkdef.Optional(f.Path, contents)) }
	return gained(in(f.Old), in(f.New))
}

func removedFromCI(pipelines []checkdef.File) (found []Finding) {
	for file, changes := range checkdef.RemovedFromCI(pipelines) {
		found = append(found, findingsIn(file, changes)...)
	}
	return found
}

func findingsIn(file string, changes []checkdef.Change) (found []Finding) {
	for _, c := range changes {
		found = append(found, Finding{file, c.Line, c.What, c.Text})
	}
	return found
}
