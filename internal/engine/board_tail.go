package engine

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/runner"
	"ralph/internal/wake"
)

// Tail plays a task's history as Logs does, and then all that comes, in this run
// or a later one, until ctx ends. A command's heading comes when it starts, and
// its output follows in entries that have only an ID and whole lines of Output.
func (b *Board) Tail(ctx context.Context, id string, show func(LogEntry)) error {
	w := wake.NewWatcher()
	defer w.Close()
	w.Watch(b.journal.NewsFolder())
	for seq := int64(0); ; {
		var records []journal.Record
		if err := b.journal.History(string(b.scope), id, seq, func(r journal.Record) { records = append(records, r) }); err != nil {
			return err
		}
		for _, r := range records {
			var err error
			if e, ok := r.Event.(core.Began); ok && e.ID != "" && e.Step != core.StepTurn && e.Step != core.StepReview {
				err = b.tailCommand(ctx, r, e, show)
			} else {
				err = b.play(ctx, b.scope, r, true, show)
			}
			if seq = r.Seq; err != nil || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
		}
		select {
		case <-w.Changed:
		case <-ctx.Done():
		}
		if err := sleep(ctx, burst); err != nil {
			return err
		}
	}
}

func (b *Board) tailCommand(ctx context.Context, r journal.Record, e core.Began, show func(LogEntry)) error {
	var log *os.File
	defer func() { _ = log.Close() }()
	var unshown []byte
	for {
		going := b.stepGoesOn(b.scope, e.Task, r.Seq) // asked first, so that the last output is still read
		if log == nil {
			if log, _ = os.Open(b.logPath(b.scope, e.ID, commandLog)); log != nil { // a step with no command has none
				show(LogEntry{ID: e.ID, Step: e.Step, Entry: runner.Entry{Time: r.Time}})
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
		if err := sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}
