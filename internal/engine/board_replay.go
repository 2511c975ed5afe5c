package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/text"
)

// buildKind is the kind of a recording that is one run of a plan or a loop.
const buildKind = "build"

// Recording is something that can be replayed.
type Recording struct {
	ID      string    `json:"id"`
	Kind    string    `json:"kind"` // sitting, build or job
	Title   string    `json:"title"`
	Started time.Time `json:"started"`

	scope    scope
	from, to int64 // its events are those from the one and before the other
	last     int64 // says how recent it is
}

func (r Recording) String() string {
	return fmt.Sprintf("%-20s  %-7s  %s  %s", r.ID, r.Kind, r.Started.Local().Format("Jan 02 15:04"), text.Line(r.Title, 26))
}

// Recordings lists the checkout's sittings, builds and jobs, the latest first.
func (p *Project) Recordings() ([]Recording, error) {
	spans, err := p.journal.Spans()
	all := []Recording{}
	for _, span := range spans {
		s := scope(span.Scope)
		whole := Recording{ID: s.name(), Started: span.Began, scope: s, to: math.MaxInt64, last: span.Last}
		var found []Recording
		switch s {
		case p.scopeOf(sittingKind, s.name()):
			whole.Kind = sittingKind
			err = p.journal.Named(span.Scope, core.Name(core.Said{}), func(r journal.Record) {
				if said := r.Event.(core.Said); said.Prompt != "" {
					whole.Title = cmp.Or(whole.Title, jobTitle(said.Text))
				}
			})
			found = append(found, whole)
		case p.scopeOf(jobKind, s.name()):
			whole.Kind = jobKind
			err = p.journal.Named(span.Scope, core.Name(core.Planned{}), func(r journal.Record) {
				for _, spec := range r.Event.(core.Planned).Specs {
					whole.Title = spec.Title
				}
			})
			found = append(found, whole)
		case p.scopeOf(planKind, withTag(s.name(), s.tag())), p.scopeOf(loopKind, s.name()):
			found, err = p.buildsIn(whole)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	slices.SortFunc(all, func(a, b Recording) int { return cmp.Compare(b.last, a.last) })
	return all, err
}

// buildsIn cuts a plan's history into builds. What was done by hand goes with
// the build before it.
func (p *Project) buildsIn(whole Recording) (builds []Recording, err error) {
	whole.Kind, whole.Title = buildKind, whole.ID
	err = p.journal.Named(string(whole.scope), core.Name(core.RunStarted{}), func(r journal.Record) {
		started, build := r.Event.(core.RunStarted), whole
		build.ID, build.Started = started.ID, r.Time
		if n := len(builds); n > 0 && started.Rules.Passive {
			return
		} else if n > 0 {
			build.from, builds[n-1].to, builds[n-1].last = r.Seq, r.Seq, builds[n-1].from+1
		}
		builds = append(builds, build)
	})
	return builds, err
}

// Recording finds one by its id: with none, the latest other than except.
func (p *Project) Recording(id, except string) (Recording, error) {
	all, err := p.Recordings()
	if err != nil {
		return Recording{}, err
	}
	if at := slices.IndexFunc(all, func(r Recording) bool { return r.ID == id || id == "" && r.ID != except }); at >= 0 {
		return all[at], nil
	}
	if id == "" || len(all) == 0 {
		return Recording{}, errors.New("there is nothing to replay: no earlier sitting, build or job")
	}
	var recent strings.Builder
	for _, r := range all[:min(len(all), 8)] {
		recent.WriteString("\n" + r.String())
	}
	return Recording{}, fmt.Errorf("there is no sitting, build or job %q. The latest are:%s", id, &recent)
}

// Replay plays back a sitting, build or job: its prompts, events, diffs and
// decisions. With no id it plays the latest other than except.
func (p *Project) Replay(ctx context.Context, id, except string, show func(task string, e LogEntry)) error {
	rec, err := p.Recording(id, except)
	if err != nil {
		return err
	}
	var records []journal.Record
	if err := p.journal.Since(string(rec.scope), 0, func(r journal.Record) { records = append(records, r) }); err != nil {
		return err
	}
	pb := &playback{Project: p, Recording: rec, show: show, state: core.New(), diffed: map[string]bool{}}
	pb.introduce()
	for _, r := range records {
		if r.Seq >= rec.to || ctx.Err() != nil {
			break
		}
		if r.Seq >= rec.from {
			if err := pb.record(ctx, r); err != nil {
				return err
			}
		}
		pb.state.Apply(r.Event)
	}
	return ctx.Err()
}
