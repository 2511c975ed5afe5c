package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"ralph/internal/config"
	"ralph/internal/plan"
	"ralph/internal/text"
)

const defaultPlan = "PLAN.md"

// Candidate is a plan in one of the usual places.
type Candidate struct {
	Path     string
	Progress string
}

// SeveralPlans is the error of a command that names no plan where there is more than one.
type SeveralPlans []Candidate

// List numbers the plans, one on each line.
func (plans SeveralPlans) List() string {
	var list strings.Builder
	for i, c := range plans {
		fmt.Fprintf(&list, "  %d. %s (%s)\n", i+1, text.Line(c.Path, 0), c.Progress)
	}
	return list.String()
}

func (plans SeveralPlans) Error() string {
	return fmt.Sprintf("there are %d plans here:\n%sName one, as in: ralph build %s\nor set plan in %s",
		len(plans), plans.List(), text.Quote(plans[0].Path), config.File)
}

// findPlan returns the path of the given plan, or else of the configured one,
// or else of the only one in the usual places.
func (p *Project) findPlan(file string) (string, error) {
	if file != "" {
		return p.planPath(file), nil
	}
	cfg, err := p.Config(nil)
	if err != nil || cfg.Plan != "" {
		return p.planPath(cfg.Plan), err
	}
	switch found := p.candidates(); len(found) {
	case 0:
		return p.planPath(defaultPlan), nil
	case 1:
		return found[0].Path, nil
	default:
		return "", found
	}
}

// candidates keeps a plan that has a fault, so that the fault is reported and no other plan is built instead.
func (p *Project) candidates() (found SeveralPlans) {
	paths := p.usualPlans()
	if len(paths) == 1 && paths[0] == defaultPlan { // the answer whatever it holds
		return nil
	}
	for _, path := range paths {
		f := p.openPlan(path, p.CheckedOut(), Flags{Independent: true})
		switch _, err := f.read(""); {
		case errors.Is(err, plan.ErrNoTasks), errors.Is(err, errNoPlan):
		case err != nil:
			found = append(found, Candidate{path, "has a fault"})
		default:
			done := 0
			for _, task := range f.parsed.Tasks {
				if task.Mark == plan.Done {
					done++
				}
			}
			found = append(found, Candidate{path, fmt.Sprintf("%s, %d of %d done", f.parsed.Format, done, len(f.parsed.Tasks))})
		}
	}
	return found
}

func (p *Project) usualPlans() (paths []string) {
	for _, place := range plan.Places {
		names, _ := fs.Glob(os.DirFS(p.Repo.Checkout), place) // the patterns are valid
		if place == plan.BeadsExport && names == nil && p.trackerOf(place) != nil {
			names = []string{place} // bd need not keep an export
		}
		for _, name := range names {
			info, err := os.Stat(p.path(name))
			if path := p.planPath(name); (err != nil || info.Mode().IsRegular()) && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
