package status

import (
	"context"
	"fmt"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/project"
	"ralph/internal/runner"
	"ralph/internal/text"
	"ralph/internal/work"
)

// patchSize bounds one diff of a replay.
const patchSize = 1 << 20

// playback turns a recording's events into entries.
type playback struct {
	view *View
	Recording
	show   func(task string, e LogEntry)
	state  *core.State     // before the event at hand
	diffed map[string]bool // the tasks whose work so far has been shown
}

func (pb *playback) say(task string, at time.Time, said core.Said) {
	pb.show(task, LogEntry{Entry: runner.Entry{Time: at}, Said: &said})
}

func (pb *playback) introduce() {
	what := pb.ID
	switch pb.Kind {
	case buildKind:
		what = "build " + pb.ID + " of " + pb.Title
	case project.ChatKind:
		what = "sitting " + pb.ID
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
		if delete(pb.diffed, task); t.Undoing() {
			pb.say(task, r.Time, core.Said{Text: fmt.Sprintf("%s was undone by %.7s.", task, e.Commit)})
			return nil
		}
	default:
		// A chat's dialogue has its decisions already.
		if words := decision(r.Event, t); words != "" && pb.Kind != project.ChatKind {
			pb.say(task, r.Time, core.Said{Text: strings.TrimSpace(words)})
		}
	}
	return pb.view.Play(ctx, r, false, func(e LogEntry) { pb.show(task, e) })
}

// diff shows a change, and reports whether git still has it.
func (pb *playback) diff(task string, at time.Time, from, to string) bool {
	var patch strings.Builder
	if pb.view.Repo.Diff(&patch, from, to) != nil || patch.Len() == 0 {
		return false
	}
	pb.show(task, LogEntry{Entry: runner.Entry{Time: at}, Patch: text.Head(patch.String(), patchSize)})
	return true
}

// decision tells of what a person did, or of what was left to one.
func decision(event core.Event, t *work.Task) string {
	switch e := event.(type) {
	case core.SetMode:
		return "The mode was set to " + string(e.Mode) + "."
	case core.Stopping:
		return "The run was stopped: " + e.Reason
	case core.Approve:
		return e.Task + " was approved."
	case core.Reject:
		return e.Task + " was rejected. " + e.Feedback
	case core.Send:
		return e.Task + " was sent a message: " + e.Text
	case core.Undo:
		return e.Task + " is to be undone."
	case core.Redo:
		return e.Task + " is to be redone."
	case core.Held:
		return e.Task + " could not land: " + e.Hold.Reason
	case core.Retry:
		if e.Message != "" || t.Failed() || t.Hold() != nil { // a resumed job retries itself too
			return e.Task + " was retried. " + e.Message
		}
	case core.TurnEnded:
		if e.Question != "" {
			return e.Task + " asked: " + e.Question
		}
	}
	return ""
}
