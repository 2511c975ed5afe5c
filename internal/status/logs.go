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

// LogEntry is one piece of a task's history: a step's heading, a line of a turn's log, a command's
// output, or a moment of its story. A replay also has diffs and lines of dialogue.
type LogEntry struct {
	ID   string        `json:"id,omitempty"`
	Step work.StepKind `json:"step,omitempty"`
	By   string        `json:"by,omitempty"` // the agent of a turn or a review
	runner.Entry
	Moment  *Moment       `json:"moment,omitempty"`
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
	player := Player{View: v, Show: show, Follow: follow, asks: true}
	if former := formerView(v, id); former != nil {
		if err := former.Logs(ctx, id, false, show); err != nil {
			return err
		}
	}
	var seq int64
	for {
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
			if err := player.Play(ctx, r); err != nil {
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

// Player shows a task's events, with the log of each step that one begins.
type Player struct {
	View   *View
	Show   func(LogEntry)
	Follow bool // a step that goes on

	narrator
	asks  bool // the ask is yet to be shown
	tails bool // a command's output is shown as it comes
}

// Play shows the next event.
func (p *Player) Play(ctx context.Context, r journal.Record) error {
	if p.asks {
		if now, t, err := p.View.Find(core.TaskOf(r.Event)); err == nil { // a broken plan leaves the rest to read
			p.Show(now.ask(t).entry(r))
		}
		p.asks = false
	}
	if e, ok := r.Event.(core.Talked); ok {
		p.Show(LogEntry{ID: e.ID, Step: work.StepTurn, By: e.Agent, Entry: runner.Entry{Time: r.Time}})
		p.Show(Notice(strings.TrimSpace("A person talked with " + e.Agent + " by hand. " + e.Error)))
	}
	for _, m := range p.take(r) {
		p.Show(m.entry(r))
	}
	if e, ok := r.Event.(core.Began); ok && e.ID != "" {
		return p.step(ctx, r, e)
	}
	return nil
}

// Skip takes in an event and shows nothing of it.
func (p *Player) Skip(r journal.Record) { p.take(r) }

// SetLanded says whether the task's work is on the branch, so that its next landing is told as an undoing.
func (p *Player) SetLanded(landed bool) { p.landed = landed }

func (p *Player) step(ctx context.Context, r journal.Record, e core.Began) error {
	entry := LogEntry{ID: e.ID, Step: e.Kind, By: e.Agent, Entry: runner.Entry{Time: r.Time}}
	logs := p.View.Project.Logs(p.View.Scope)
	going := func() bool { return p.Follow && p.View.stepGoesOn(e.Task, r.Seq) }
	if e.Kind == work.StepTurn || e.Kind == work.StepRead {
		p.Show(entry)
		showLine := func(line runner.Entry) { p.Show(LogEntry{ID: e.ID, Entry: line}) }
		if err := runner.ReadLog(ctx, logs.Turn(e.ID), going, showLine); !errors.Is(err, os.ErrNotExist) {
			return err
		}
		return nil
	}
	if p.tails {
		return tailCommand(ctx, p.View, r, e, p.Show)
	}
	for going() {
		if wake.Sleep(ctx, 50*time.Millisecond) != nil {
			break
		}
	}
	if output, err := os.ReadFile(logs.Command(e.ID)); err == nil {
		entry.Output = string(output)
		p.Show(entry)
	}
	return nil
}

// entry is the moment of an event, with as much of it in words as the logs around it do not say.
func (m Moment) entry(r journal.Record) LogEntry {
	entry := LogEntry{Moment: &m}
	switch m.Kind {
	case TurnTaken:
	case TheAsk:
		entry.Said = &core.Said{Prompt: m.Summary, Text: strings.TrimRight("\n"+m.Words, "\n")}
	case SentBack:
		entry.Failure = new(r.Event.(core.FailureNoted).Failure)
	case Landing:
		entry.Commit = m.Commit
	case GuardSaid, ChecksPassed, ProofShown, ReviewerSaid, Aside:
		entry.Event = Notice(m.Summary).Event
		for _, f := range m.Findings {
			entry.Text += "\n  " + f.Text
		}
	default:
		entry.Said = &core.Said{Text: strings.TrimSpace(m.Summary + " " + m.Words)}
	}
	entry.Time = r.Time
	return entry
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
	player := Player{View: v, Show: show, Follow: true, asks: true, tails: true}
	var seq int64
	for {
		records, err := v.history(id, seq)
		if err != nil {
			return err
		}
		for _, r := range records {
			seq = r.Seq
			if err := cmp.Or(player.Play(ctx, r), ctx.Err()); err != nil {
				return err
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
