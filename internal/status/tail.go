package status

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
	"ralph/internal/work"
)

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
