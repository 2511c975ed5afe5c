package planfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/config"
	"ralph/internal/plan"
	"ralph/internal/project"
	"ralph/internal/text"
)

// Default is the plan of a project that has no other.
const Default = "PLAN.md"

// Choice is a plan in one of the usual places.
type Choice struct {
	Path     string
	Progress string
}

// SeveralPlans is the error of a command that names no plan where there is more than one.
type SeveralPlans []Choice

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

// Find returns the path of the given plan, or else of the configured one,
// or else of the only one in the usual places.
func Find(p *project.Project, file string) (string, error) {
	if file != "" {
		return p.PlanPath(plan.Inside(p.Path(file))), nil
	}
	cfg, err := p.LoadConfig(nil)
	if err != nil {
		return p.PlanPath(cfg.Plan), err
	} else if cfg.Plan != "" {
		return Find(p, cfg.Plan)
	}
	switch plans := choices(p); len(plans) {
	case 0:
		return p.PlanPath(Default), nil
	case 1:
		return plans[0].Path, nil
	default:
		return "", plans
	}
}

// choices keeps a plan that has a fault, so that the fault is reported and no other plan is built instead.
func choices(p *project.Project) (found SeveralPlans) {
	paths := usualPlans(p)
	if len(paths) == 1 && paths[0] == Default { // the answer whatever it holds
		return nil
	}
	var unmarked SeveralPlans // as a specification with phases is, so any other plan comes first
	for _, path := range paths {
		f := Open(p, path, p.CheckedOut(), project.Flags{Independent: true})
		f.Options.SkipReadings = true
		switch _, err := f.Read(""); {
		case errors.Is(err, plan.ErrNoTasks), errors.Is(err, ErrNoPlan):
		case err != nil:
			found = append(found, Choice{path, "has a fault"})
		default:
			done := 0
			for _, task := range f.Parsed.Tasks {
				if task.Mark == plan.Done {
					done++
				}
			}
			progress := fmt.Sprintf("%s, %d of %d done", f.Parsed.Format, done, len(f.Parsed.Tasks))
			if f.Parsed.Unmarked && path != Default {
				unmarked = append(unmarked, Choice{path, progress})
			} else {
				found = append(found, Choice{path, progress})
			}
		}
	}
	if found == nil {
		return unmarked
	}
	return found
}

func usualPlans(p *project.Project) (paths []string) {
	for _, place := range plan.Places {
		names, _ := fs.Glob(os.DirFS(p.Repo.Checkout), place) // the patterns are valid
		if place == plan.BeadsExport && names == nil && trackerOf(p, place) != nil {
			names = []string{place} // bd need not keep an export
		}
		for _, name := range names {
			info, err := os.Stat(p.Path(name))
			isPlan := err != nil || info.Mode().IsRegular() || info.IsDir() && filepath.Base(place) == "tasks"
			if path := p.PlanPath(name); isPlan && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// Known lists the plans in the repository that are configured, or have been built.
func Known(p *project.Project, cfg config.Config) []string {
	paths := []string{cmp.Or(cfg.Plan, Default)}
	scopes, _ := p.Scopes() // whoever asks has read the journal by now
	for _, s := range scopes {
		if p.KindOf(s) == project.PlanKind {
			paths = append(paths, s.Name())
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), filepath.IsAbs)
}

// Convert returns a plan as a native one, with the warnings of its reading. File is absolute.
func Convert(p *project.Project, file string, reading project.Reading) (native string, warnings []string, err error) {
	path, err := Find(p, file)
	if err != nil {
		return "", nil, err
	}
	f := Open(p, path, p.CheckedOut(), project.Flags{Reading: reading})
	if _, err := f.Read(""); err != nil {
		return "", nil, err
	}
	return plan.Convert(path, f.data, f.Options)
}
