// Package replay lists the conversations, builds and jobs of a checkout, and plays one back from the journal.
package replay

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
	"ralph/internal/runner"
	"ralph/internal/status"
	"ralph/internal/text"
)

// buildKind is the kind of a recording that is one run of a plan or a loop.
const buildKind = "build"

// Recording is something that can be replayed.
type Recording struct {
	ID      string    `json:"id"`
	Kind    string    `json:"kind"` // build, job, or sitting for a conversation
	Title   string    `json:"title"`
	Started time.Time `json:"started"`

	scope    project.Scope
	from, to int64 // its events are those from the one and before the other
	last     int64 // says how recent it is
}

// Noun is its kind in the manual's words.
func (r Recording) Noun() string {
	if r.Kind == project.ChatKind {
		return "conversation"
	}
	return r.Kind
}

func (r Recording) String() string {
	started := r.Started.Local().Format("Jan 02 15:04")
	return fmt.Sprintf("%-20s  %-12s  %s  %s", r.ID, r.Noun(), started, text.Line(r.Title, 26))
}

// List returns the checkout's chats, builds and jobs, the latest first.
func List(p *status.Reader) ([]Recording, error) {
	spans, err := p.Journal.Spans()
	all := []Recording{}
	for _, span := range spans {
		s := project.Scope(span.Scope)
		whole := Recording{ID: s.Name(), Kind: p.KindOf(s), Started: span.Began, scope: s, to: math.MaxInt64, last: span.Last}
		var found []Recording
		switch {
		case whole.Kind == project.ChatKind:
			err = p.Journal.Named(span.Scope, core.Name(core.Said{}), func(r journal.Record) {
				if said := r.Event.(core.Said); said.Prompt != "" {
					whole.Title = cmp.Or(whole.Title, project.Title(said.Text))
				}
			})
			found = append(found, whole)
		case whole.Kind == project.JobKind:
			err = p.Journal.Named(span.Scope, core.Name(core.Planned{}), func(r journal.Record) {
				for _, spec := range r.Event.(core.Planned).Specs {
					whole.Title = spec.Title
				}
			})
			found = append(found, whole)
		case p.IsBuild(s), whole.Kind == project.IssueKind:
			found, err = buildsIn(p, whole)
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
func buildsIn(p *status.Reader, whole Recording) (builds []Recording, err error) {
	whole.Kind, whole.Title = buildKind, whole.ID
	err = p.Journal.Named(string(whole.scope), core.Name(core.RunStarted{}), func(r journal.Record) {
		started := r.Event.(core.RunStarted)
		build := whole
		build.ID, build.Started = started.ID, r.Time
		if len(builds) > 0 {
			if started.Rules.Passive {
				return
			}
			earlier := &builds[len(builds)-1]
			earlier.to, build.from = r.Seq, r.Seq
			earlier.last = earlier.from + 1
		}
		builds = append(builds, build)
	})
	return builds, err
}

// Find returns one by its id: with none, the latest other than except.
func Find(p *status.Reader, id, except string) (Recording, error) {
	all, err := List(p)
	if err != nil {
		return Recording{}, err
	}
	at := slices.IndexFunc(all, func(r Recording) bool { return r.ID == id || id == "" && r.ID != except })
	if at >= 0 {
		return all[at], nil
	}
	if id == "" || len(all) == 0 {
		return Recording{}, errors.New("there is nothing to replay: no earlier conversation, build or job")
	}
	var recent strings.Builder
	for _, r := range all[:min(len(all), 8)] {
		recent.WriteString("\n" + r.String())
	}
	return Recording{}, fmt.Errorf("there is no conversation, build or job %q. The latest are:%s", id, &recent)
}

// Play shows a recording's prompts, events, diffs and decisions.
func Play(ctx context.Context, p *status.Reader, rec Recording, show func(task string, e status.LogEntry)) error {
	var records []journal.Record
	err := p.Journal.Since(string(rec.scope), 0, func(r journal.Record) { records = append(records, r) })
	if err != nil {
		return err
	}
	pb := &playback{view: p.Of(rec.scope), Recording: rec, show: show, state: core.New()}
	pb.diffed, pb.players = map[string]bool{}, map[string]*status.Player{}
	pb.introduce()
	for _, r := range records {
		if r.Seq >= rec.to || ctx.Err() != nil {
			break
		}
		if r.Seq < rec.from {
			pb.player(core.TaskOf(r.Event)).Skip(r)
		} else if err := pb.record(ctx, r); err != nil {
			return err
		}
		pb.state.Apply(r.Event)
	}
	return ctx.Err()
}

// patchSize bounds one diff of a replay.
const patchSize = 1 << 20

// playback turns a recording's events into entries.
type playback struct {
	view *status.View
	Recording
	show    func(task string, e status.LogEntry)
	state   *core.State     // before the event at hand
	diffed  map[string]bool // the tasks whose work so far has been shown
	players map[string]*status.Player
}

func (pb *playback) player(task string) *status.Player {
	if pb.players[task] == nil {
		pb.players[task] = &status.Player{View: pb.view, Show: func(e status.LogEntry) {
			if e.Said == nil || pb.Kind != project.ChatKind { // a chat's dialogue has its decisions already
				pb.show(task, e)
			}
		}}
	}
	return pb.players[task]
}

func saidAt(at time.Time, said core.Said) status.LogEntry {
	return status.LogEntry{Entry: runner.Entry{Time: at}, Said: &said}
}

func (pb *playback) say(task string, at time.Time, said core.Said) { pb.show(task, saidAt(at, said)) }

func (pb *playback) introduce() {
	what := pb.ID
	switch pb.Kind {
	case buildKind:
		what = "build " + pb.ID + " of " + pb.Title
	case project.ChatKind:
		what = "conversation " + pb.ID
	}
	pb.say("", pb.Started, core.Said{Text: "Replay of " + what + ", from " + pb.Started.Local().Format(time.DateTime)})
	if v, err := pb.view.Job(pb.ID); err == nil {
		pb.say(pb.ID, pb.Started, core.Said{Prompt: pb.ID + ":", Text: v.Asked.Text})
	}
}

func (pb *playback) record(ctx context.Context, r journal.Record) error {
	task := core.TaskOf(r.Event)
	t := pb.state.Tasks[task]
	switch e := r.Event.(type) {
	case core.Said:
		pb.say("", r.Time, e)
	case core.Collected:
		if e.Work != nil && !t.ReadOnly && (t.Work == nil || e.Tree != t.Workspace.Tree) {
			pb.diffed[task] = pb.diff(task, r.Time, e.Work.Base, e.Work.Commit)
		}
	case core.Landed:
		if !pb.diffed[task] { // a revert, or work of an earlier build
			pb.diff(task, r.Time, e.Commit+"^", e.Commit)
		}
		delete(pb.diffed, task)
		pb.player(task).SetLanded(t.Undoing())
	case core.SetMode:
		pb.player("").Show(saidAt(r.Time, core.Said{Text: "The mode was set to " + string(e.Mode) + "."}))
	case core.Stopping:
		pb.player("").Show(saidAt(r.Time, core.Said{Text: "The run was stopped: " + e.Reason}))
	}
	return pb.player(task).Play(ctx, r)
}

// diff shows a change, and reports whether git still has it.
func (pb *playback) diff(task string, at time.Time, from, to string) bool {
	var patch strings.Builder
	if pb.view.Repo.Diff(&patch, from, to) != nil || patch.Len() == 0 {
		return false
	}
	pb.show(task, status.LogEntry{Entry: runner.Entry{Time: at}, Patch: text.Head(patch.String(), patchSize)})
	return true
}
