// Package status reads how plans and jobs stand, from any process, whether or not
// a run is going on. It changes nothing.
package status

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/project"
	"ralph/internal/source/planfile"
	"ralph/internal/text"
)

// ErrNoPlan is the error of a view whose file is missing.
var ErrNoPlan = planfile.ErrNoPlan

// Reader reads one project, and remembers enough to read only what is new the next time.
type Reader struct {
	*project.Project

	restingJobs sync.Map // a job's number → restingJob
	timelines   sync.Map // a scope → *keptTimeline
}

// Open opens the project that holds dir.
func Open(dir string) (*Reader, error) {
	p, err := project.Open(dir)
	if err != nil {
		return nil, err
	}
	return &Reader{Project: p}, nil
}

// View is one plan, loop or job.
type View struct {
	*Reader
	Scope project.Scope
	Path  string       // or the job's id
	Asked *journal.Job // nil unless it is a job

	by string // overrides the last build's --by
}

// Of returns the view of a scope that is no job.
func (p *Reader) Of(s project.Scope) *View { return &View{Reader: p, Scope: s, Path: s.Name()} }

// Plan returns a plan's view. File is absolute, or empty for the plan of the current or last build.
func (p *Reader) Plan(file string) (*View, error) {
	scopes, err := p.Scopes()
	if err != nil {
		return nil, err
	}
	builds := slices.DeleteFunc(scopes, func(s project.Scope) bool { return !p.IsBuild(s) })
	if file == "" {
		for _, isIt := range []func(project.Scope) bool{p.Owned, p.hasFile} {
			if at := slices.IndexFunc(builds, isIt); at >= 0 {
				return p.Of(builds[at]), nil
			}
		}
	}
	path, err := planfile.Find(p.Project, file)
	if err != nil {
		return nil, err
	}
	var loop project.Scope // the latest with that file as its prompt
	for _, s := range builds {
		if s.Name() != path {
			continue
		}
		if p.KindOf(s) == project.PlanKind {
			return p.Of(s), nil
		}
		loop = cmp.Or(loop, s)
	}
	name := project.WithTag(path, project.CurrentTag(p.Project, path))
	return p.Of(cmp.Or(loop, p.ScopeOf(project.PlanKind, name))), nil
}

func (p *Reader) hasFile(s project.Scope) bool {
	_, err := os.Stat(p.Path(s.Name()))
	return err == nil || p.KindOf(s) == project.IssuesKind
}

// Holding returns the view that has a task. Unless a plan is named, that may be a job's own, an issue's,
// or that of the latest work on the user's files. If none has the task, it is the plan's, which will say so.
func (p *Reader) Holding(file, task string) (*View, error) {
	if file != "" || task == "" {
		return p.Plan(file)
	}
	if strings.HasPrefix(task, project.JobMark) {
		return p.JobHolding(task)
	}
	plan, err := p.Plan("")
	inPlan := err == nil && plan.has(task)
	if strings.HasPrefix(task, project.JobPrefix) {
		job, err := p.JobHolding(task)
		if !inPlan {
			return job, err
		}
		if job != nil {
			return nil, fmt.Errorf("%s is both a task and a job. For the task, add: --plan %s\nFor the job, write: %s",
				task, text.Quote(plan.Path), project.OnlyJob(task))
		}
	}
	if inPlan {
		return plan, nil
	}
	if other := p.holdingOutsidePlan(task); other != nil {
		return other, nil
	}
	return plan, err
}

// holdingOutsidePlan returns the view of the issues, or of the work on the user's files, that has a task, or nil.
func (p *Reader) holdingOutsidePlan(task string) *View {
	if issues := buildOfIssue(p, task); issues != nil && issues.has(task) {
		return issues
	}
	scopes, _ := p.Scopes() // without them there is no such work
	for _, s := range scopes {
		if p.KindOf(s) != project.FilesKind {
			continue
		}
		if state, err := p.Load(s); err == nil && slices.Contains(state.Order, task) {
			return p.Of(s)
		}
	}
	return nil
}

func (v *View) has(task string) bool {
	_, _, err := v.Find(task)
	return err == nil
}

// As returns the view with its plan read in another way than the last build did.
func (v *View) As(reading project.Reading) *View {
	other := *v
	other.by = reading.By
	if reading.Tag != "" && v.Kind() == project.PlanKind {
		other.Scope = v.ScopeOf(project.PlanKind, project.WithTag(v.Path, reading.Tag))
	}
	return &other
}

// Kind is that of its scope.
func (v *View) Kind() string { return v.KindOf(v.Scope) }

// IsJob reports whether the view is a job's.
func (v *View) IsJob() bool { return v.Asked != nil }

// Running reports whether a process is at work on it.
func (v *View) Running() bool { return v.Owned(v.Scope) }

// Rivals returns the other plans that are being built at this moment.
func (v *View) Rivals() (plans []string) {
	scopes, _ := v.Scopes() // they have just been read, to find this view
	for _, s := range scopes {
		if s != v.Scope && s == v.ScopeOf(project.PlanKind, s.Name()) && v.Owned(s) {
			plans = append(plans, s.Name())
		}
	}
	return plans
}

// Flags returns those of the last build, as far as the view does not say otherwise.
func (v *View) Flags(state *core.State) project.Flags {
	flags := project.FlagsOf(state)
	flags.Tag = v.TagOf(v.Scope)
	if !state.Live() {
		flags.By = cmp.Or(v.by, flags.By)
	}
	return flags
}
