package status

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/runner"
	"ralph/internal/wake"
	"ralph/internal/work"
)

// LogEntry is one piece of a task's history: a step's heading, a line of a
// turn's log, a command's output or a verdict. A replay also has diffs, and
// lines of dialogue and decisions as Said.
type LogEntry struct {
	ID   string        `json:"id,omitempty"`
	Step work.StepKind `json:"step,omitempty"`
	runner.Entry
	Output  string        `json:"output,omitempty"`
	Failure *work.Failure `json:"failure,omitempty"`
	Commit  string        `json:"commit,omitempty"`
	Said    *core.Said    `json:"said,omitempty"`
	Patch   string        `json:"patch,omitempty"`
}

// PaneCapture is the Step of the entry that holds all that a task's pane has shown.
const PaneCapture work.StepKind = "pane"

// AgentEntry is an agent's event as a log entry.
func AgentEntry(e agent.Event) LogEntry { return LogEntry{Entry: runner.Entry{Event: e}} }

// Logs plays a task's turns and checks, oldest first. With follow it goes on
// for as long as a running build may move the task.
func (v *View) Logs(ctx context.Context, id string, follow bool, show func(LogEntry)) error {
	for seq := int64(0); ; {
		state, t, err := v.Find(id)
		if err != nil {
			return err
		}
		more := follow && state.Live() && t.Mark == work.Open && !state.Standing(t).Rests()

		records, err := v.history(id, seq)
		if err != nil {
			return err
		}
		for _, r := range records {
			seq = r.Seq
			showTold(r, show)
			if err := v.Play(ctx, r, follow, show); err != nil {
				return err
			}
		}
		if !more {
			if captured, err := os.ReadFile(v.Project.Logs(v.Scope).Pane(id)); err == nil && len(captured) > 0 {
				show(LogEntry{Step: PaneCapture, Output: string(captured)})
			}
			return nil
		}
		if err := wake.Sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}

// showTold shows the words that an event has from a person, if any.
func showTold(r journal.Record, show func(LogEntry)) {
	var words string
	switch e := r.Event.(type) {
	case core.Note:
		words = e.Text
	case core.Send:
		words = e.Text
	case core.Retry:
		words = e.Message
	case core.Reject:
		words = e.Feedback
	}
	if words != "" {
		entry := Notice(core.TaskOf(r.Event) + " was told: " + words)
		entry.Time = r.Time
		show(entry)
	}
}

// Play shows one event, with the log of any step that it begins.
func (v *View) Play(ctx context.Context, r journal.Record, follow bool, show func(LogEntry)) error {
	entry, logs := LogEntry{Entry: runner.Entry{Time: r.Time}}, v.Project.Logs(v.Scope)
	switch e := r.Event.(type) {
	case core.FailureNoted:
		entry.Failure = &e.Failure
		show(entry)
	case core.Talked:
		entry.ID, entry.Step = e.ID, work.StepTurn
		show(entry)
		show(Notice(strings.TrimSpace("A person talked with " + e.Agent + " by hand. " + e.Error)))
	case core.Received:
		words := e.Task + "'s work was fetched from " + e.From + ". Its logs are in the clone that pushed it."
		entry.Event = Notice(words).Event
		show(entry)
	case core.TriesBegan, core.Picked, core.Joined:
		entry.Event = Notice(core.TaskOf(e) + ": " + DescribeEffort(e)).Event
		show(entry)
	case core.Landed:
		entry.Commit = e.Commit
		show(entry)
	case core.Began:
		entry.ID, entry.Step = e.ID, e.Kind
		going := func() bool { return follow && v.stepGoesOn(e.Task, r.Seq) }
		if e.Kind == work.StepTurn || e.Kind == work.StepRead {
			show(entry)
			showLine := func(line runner.Entry) { show(LogEntry{ID: e.ID, Entry: line}) }
			if err := runner.ReadLog(ctx, logs.Turn(e.ID), going, showLine); !errors.Is(err, os.ErrNotExist) {
				return err
			}
		} else if e.ID != "" {
			for going() && wake.Sleep(ctx, 50*time.Millisecond) == nil { //nolint:revive // the condition does the waiting
			}
			if output, err := os.ReadFile(logs.Command(e.ID)); err == nil {
				entry.Output = string(output)
				show(entry)
			}
		}
	}
	return nil
}

// Notice is ralph's own words as a log entry.
func Notice(words string) LogEntry { return AgentEntry(agent.Event{Kind: agent.Notice, Text: words}) }

// history returns a task's events after seq.
func (v *View) history(task string, seq int64) (records []journal.Record, err error) {
	err = v.Journal.History(string(v.Scope), task, seq, func(r journal.Record) { records = append(records, r) })
	return records, err
}

// stepGoesOn reports whether the step that began at seq is still in flight.
func (v *View) stepGoesOn(task string, seq int64) bool {
	since, err := v.history(task, seq)
	ended := slices.ContainsFunc(since, func(r journal.Record) bool { return core.EndsStep(r.Event) })
	return err == nil && !ended && v.Running()
}

// Tail plays a task's history as Logs does, and then all that comes, in this run
// or a later one, until ctx ends. A command's heading comes when it starts, and
// its output follows in entries that have only an ID and whole lines of Output.
func (v *View) Tail(ctx context.Context, id string, show func(LogEntry)) error {
	w := wake.NewWatcher()
	defer w.Close()
	w.Watch(v.Journal.NewsFolder())
	for seq := int64(0); ; {
		records, err := v.history(id, seq)
		if err != nil {
			return err
		}
		for _, r := range records {
			var err error
			showTold(r, show)
			if e, ok := r.Event.(core.Began); ok && e.ID != "" && e.Kind != work.StepTurn && e.Kind != work.StepRead {
				err = tailCommand(ctx, v, r, e, show)
			} else {
				err = v.Play(ctx, r, true, show)
			}
			if seq = r.Seq; err != nil || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
		}
		select {
		case <-w.Changed:
		case <-ctx.Done():
		}
		if err := wake.Sleep(ctx, burst); err != nil {
			return err
		}
	}
}

func tailCommand(ctx context.Context, v *View, r journal.Record, e core.Began, show func(LogEntry)) error {
	var log *os.File
	defer func() { _ = log.Close() }()
	var unshown []byte
	for {
		going := v.stepGoesOn(e.Task, r.Seq) // asked first, so that the last output is still read
		if log == nil {                      // a step with no command has none
			if log, _ = os.Open(v.Project.Logs(v.Scope).Command(e.ID)); log != nil {
				show(LogEntry{ID: e.ID, Step: e.Kind, Entry: runner.Entry{Time: r.Time}})
			}
		}
		more, _ := io.ReadAll(log)
		unshown = append(unshown, more...)
		whole := len(unshown)
		if going {
			whole = bytes.LastIndexByte(unshown, '\n') + 1
		}
		if whole > 0 {
			show(LogEntry{ID: e.ID, Output: string(unshown[:whole])})
			unshown = slices.Clone(unshown[whole:])
		}
		if !going {
			return nil
		}
		if err := wake.Sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}
