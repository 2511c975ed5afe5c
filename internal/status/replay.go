package status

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
	"ralph/internal/project"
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

	scope    project.Scope
	from, to int64 // its events are those from the one and before the other
	last     int64 // says how recent it is
}

func (r Recording) String() string {
	started := r.Started.Local().Format("Jan 02 15:04")
	return fmt.Sprintf("%-20s  %-7s  %s  %s", r.ID, r.Kind, started, text.Line(r.Title, 26))
}

// Recordings lists the checkout's chats, builds and jobs, the latest first.
func (p *Reader) Recordings() ([]Recording, error) {
	spans, err := p.Journal.Spans()
	all := []Recording{}
	for _, span := range spans {
		s := project.Scope(span.Scope)
		whole := Recording{ID: s.Name(), Started: span.Began, scope: s, to: math.MaxInt64, last: span.Last}
		var found []Recording
		switch kind := p.KindOf(s); {
		case kind == project.ChatKind:
			whole.Kind = project.ChatKind
			err = p.Journal.Named(span.Scope, core.Name(core.Said{}), func(r journal.Record) {
				if said := r.Event.(core.Said); said.Prompt != "" {
					whole.Title = cmp.Or(whole.Title, project.Title(said.Text))
				}
			})
			found = append(found, whole)
		case kind == project.JobKind:
			whole.Kind = project.JobKind
			err = p.Journal.Named(span.Scope, core.Name(core.Planned{}), func(r journal.Record) {
				for _, spec := range r.Event.(core.Planned).Specs {
					whole.Title = spec.Title
				}
			})
			found = append(found, whole)
		case p.IsBuild(s):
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
func (p *Reader) buildsIn(whole Recording) (builds []Recording, err error) {
	whole.Kind, whole.Title = buildKind, whole.ID
	err = p.Journal.Named(string(whole.scope), core.Name(core.RunStarted{}), func(r journal.Record) {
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
func (p *Reader) Recording(id, except string) (Recording, error) {
	all, err := p.Recordings()
	if err != nil {
		return Recording{}, err
	}
	at := slices.IndexFunc(all, func(r Recording) bool { return r.ID == id || id == "" && r.ID != except })
	if at >= 0 {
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

// Replay plays back a chat, build or job: its prompts, events, diffs and
// decisions. With no id it plays the latest other than except.
func (p *Reader) Replay(ctx context.Context, id, except string, show func(task string, e LogEntry)) error {
	rec, err := p.Recording(id, except)
	if err != nil {
		return err
	}
	var records []journal.Record
	err = p.Journal.Since(string(rec.scope), 0, func(r journal.Record) { records = append(records, r) })
	if err != nil {
		return err
	}
	pb := &playback{view: p.Of(rec.scope), Recording: rec, show: show, state: core.New(), diffed: map[string]bool{}}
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
