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
	var found project.Scope
	for _, s := range builds {
		if s.Name() == path && p.KindOf(s) == project.PlanKind {
			return p.Of(s), nil
		} else if s.Name() == path {
			found = cmp.Or(found, s)
		}
	}
	name := project.WithTag(path, project.CurrentTag(p.Project, path))
	return p.Of(cmp.Or(found, p.ScopeOf(project.PlanKind, name))), nil
}

func (p *Reader) hasFile(s project.Scope) bool {
	_, err := os.Stat(p.Path(s.Name()))
	return err == nil || p.KindOf(s) == project.IssuesKind
}

// Holding returns the view that has a task. Unless a plan is named, that may be
// a job's own, or that of the latest work on the user's files.
func (p *Reader) Holding(file, task string) (*View, error) {
	if file != "" || task == "" {
		return p.Plan(file)
	}
	if strings.HasPrefix(task, project.JobMark) {
		return p.Job(task)
	}
	var job *View
	var noJob error
	if strings.HasPrefix(task, project.JobPrefix) {
		job, noJob = p.Job(task)
	}
	v, err := p.Plan("")
	if err == nil {
		if _, _, unknown := v.Find(task); unknown == nil && job != nil {
			return nil, fmt.Errorf("%s is both a task and a job. For the task, add: --plan %s\nFor the job, write: %s",
				task, text.Quote(v.Path), project.OnlyJob(task))
		} else if unknown == nil {
			return v, nil
		}
	}
	if job != nil {
		return job, noJob
	}
	if issues := buildOfIssue(p, task); issues != nil {
		if _, unknown := issues.Task(task); unknown == nil {
			return issues, nil
		}
	}
	if noJob != nil {
		return nil, noJob
	}
	scopes, _ := p.Scopes() // without them there is no such work
	for _, s := range scopes {
		if p.KindOf(s) != project.FilesKind {
			continue
		}
		if state, err := p.Load(s); err == nil && slices.Contains(state.Order, task) {
			return p.Of(s), nil
		}
	}
	return v, err
}

// As returns the view with its plan read in another way than the last build did.
func (v *View) As(reading project.Reading) *View {
	other := *v
	if other.by = reading.By; reading.Tag != "" && v.Kind() == project.PlanKind {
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
	if flags.Tag = v.TagOf(v.Scope); !state.Live() {
		flags.By = cmp.Or(v.by, flags.By)
	}
	return flags
}

// Open opens the project that holds dir.
func Open(dir string) (*Reader, error) {
	p, err := project.Open(dir)
	if err != nil {
		return nil, err
	}
	return &Reader{Project: p}, nil
}
