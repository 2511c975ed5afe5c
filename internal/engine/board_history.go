package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/runner"
)

// LogEntry is one piece of a task's history: a step's heading, a line of a
// turn's log, a command's output or a verdict. A replay also has diffs, and
// lines of dialogue and decisions as Said.
type LogEntry struct {
	ID   string    `json:"id,omitempty"`
	Step core.Step `json:"step,omitempty"`
	runner.Entry
	Output  string        `json:"output,omitempty"`
	Failure *core.Failure `json:"failure,omitempty"`
	Commit  string        `json:"commit,omitempty"`
	Said    *core.Said    `json:"said,omitempty"`
	Patch   string        `json:"patch,omitempty"`
}

// PaneCapture is the Step of the entry that holds all that a task's pane has shown.
const PaneCapture core.Step = "pane"

// AgentEntry is an agent's event as a log entry.
func AgentEntry(e agent.Event) LogEntry { return LogEntry{Entry: runner.Entry{Event: e}} }

// Logs plays a task's turns and checks, oldest first. With follow it goes on
// for as long as a running build may move the task.
func (b *Board) Logs(ctx context.Context, id string, follow bool, show func(LogEntry)) error {
	for seq := int64(0); ; {
		state, it, err := b.loadTask(id)
		if err != nil {
			return err
		}
		standing := state.Standing(it)
		more := follow && state.Live() && it.Mark == core.Open && standing.Status != core.Failed && !standing.NeedsPerson()

		var records []journal.Record
		if err := b.journal.History(string(b.scope), id, seq, func(r journal.Record) { records = append(records, r) }); err != nil {
			return err
		}
		for _, r := range records {
			seq = r.Seq
			if err := b.play(ctx, b.scope, r, follow, show); err != nil {
				return err
			}
		}
		if !more {
			if captured, err := os.ReadFile(b.paneLog(b.scope, id)); err == nil && len(captured) > 0 {
				show(LogEntry{Step: PaneCapture, Output: string(captured)})
			}
			return nil
		}
		if err := sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}

func (p *Project) play(ctx context.Context, s scope, r journal.Record, follow bool, show func(LogEntry)) error {
	entry := LogEntry{Entry: runner.Entry{Time: r.Time}}
	switch e := r.Event.(type) {
	case core.Faulted:
		entry.Failure = &e.Failure
		show(entry)
	case core.Talked:
		entry.ID, entry.Step = e.ID, core.StepTurn
		show(entry)
		show(AgentEntry(agent.Event{Kind: agent.Notice, Text: strings.TrimSpace("A person talked with " + e.Agent + " by hand. " + e.Error)}))
	case core.Received:
		entry.Event = agent.Event{Kind: agent.Notice, Text: e.Task + "'s work was fetched from " + e.From + ". Its logs are in the clone that pushed it."}
		show(entry)
	case core.Landed:
		entry.Commit = e.Commit
		show(entry)
	case core.Began:
		entry.ID, entry.Step = e.ID, e.Step
		going := func() bool { return follow && p.stepGoesOn(s, e.Task, r.Seq) }
		if e.Step == core.StepTurn || e.Step == core.StepReview {
			show(entry)
			err := runner.ReadLog(ctx, p.logPath(s, e.ID, turnLog), going, func(line runner.Entry) { show(LogEntry{ID: e.ID, Entry: line}) })
			if !errors.Is(err, os.ErrNotExist) {
				return err
			}
		} else if e.ID != "" {
			for going() && sleep(ctx, 50*time.Millisecond) == nil { //nolint:revive // the condition does the waiting
			}
			if output, err := os.ReadFile(p.logPath(s, e.ID, commandLog)); err == nil {
				entry.Output = string(output)
				show(entry)
			}
		}
	}
	return nil
}

// stepGoesOn reports whether the step that began at seq is still in flight.
func (p *Project) stepGoesOn(s scope, task string, seq int64) bool {
	ended := false
	err := p.journal.History(string(s), task, seq, func(r journal.Record) { ended = ended || core.EndsStep(r.Event) })
	return err == nil && !ended && p.journal.Owned(string(s))
}

// Diff writes what a task changed: as landed, or else its newest work. It
// reports whether there is any such work.
func (b *Board) Diff(w io.Writer, id string) (found bool, err error) {
	state, file, err := b.load()
	if err != nil {
		return false, err
	}
	it, err := b.find(state, id)
	if err != nil {
		return false, err
	}
	commit := it.Commit
	if commit == "" && it.Mark == core.Done && file != nil {
		landed, _ := b.Repo.LandedTasks(file.seen.tip, file.trailer())
		commit = landed[id]
	}
	var from, to string
	if commit == "" && it.Desk != nil {
		from, to, _ = b.pool.Peek(context.Background(), it.Desk.Path) // if it is gone, the last snapshot will do
	}
	switch {
	case to != "":
	case commit != "":
		from, to = commit+"^", commit+"^{tree}"
	case it.Work != nil:
		from, to = it.Work.Base, it.Work.Commit+"^{tree}"
	default:
		return false, nil
	}
	// The tick is ralph's doing, not the task's.
	if to, err = file.withPlanOf(from, to); err != nil {
		return false, err
	}
	if err := b.Repo.Diff(w, from, to); err != nil {
		return false, fmt.Errorf("%s: %w", id, err)
	}
	return true, nil
}
