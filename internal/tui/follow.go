package tui

import (
	"context"
	"slices"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/engine"
	"ralph/internal/text"
	"ralph/internal/view"
)

// followPlan reads the plan at each change, and now and then while agents are at
// work, for their latest doings. However large the plan, it rests four times as long as it reads.
func (f *feed) followPlan(ctx context.Context, board *engine.Board, open func() (*engine.Board, error)) {
	if first := board; open == nil {
		open = func() (*engine.Board, error) { return first, nil }
	}
	var again <-chan time.Time
	for boards := engine.Track(ctx, board, open); ; {
		select {
		case board = <-boards:
		case <-again:
		}
		if ctx.Err() != nil {
			return
		}
		began := time.Now()
		o, err := board.Overview()
		f.post(func(n *news) { n.reading = &reading{board, o, err} })
		if again = nil; o.Running && slices.ContainsFunc(o.Tasks, busy) {
			again = time.After(2 * time.Second)
		}
		rest(ctx, min(4*time.Since(began), 2*time.Second))
	}
}

// passingThrough is how long a task must stay chosen before its files are read.
const passingThrough = 40 * time.Millisecond

func (f *feed) followLog(ctx context.Context, board *engine.Board, task string, out *view.Stream) {
	if !rest(ctx, passingThrough) {
		return
	}
	checks := "" // the id of their latest run
	err := board.Tail(ctx, task, func(e engine.LogEntry) {
		if e.Prompt != "" || ctx.Err() != nil {
			return
		}
		begins := e.Kind == work.StepTest || e.Kind == work.StepAmend
		if begins {
			checks = e.ID
		}
		e.Output = text.Tail(e.Output, scrollSize)
		var drawn strings.Builder
		view.LogEntry(out.Through(&drawn), task, e)
		lines := splitStyled(drawn.String())
		f.postOn(ctx, func(n *news) {
			if n.log.add(lines); begins {
				n.checks, n.newChecks = scroll{}, true
			}
			if e.ID == checks && checks != "" {
				n.checks.add(lines)
			}
		})
	})
	f.postOn(ctx, func(n *news) { n.log.add(splitStyled(out.Paint(view.Red, text.Clean(err.Error())))) })
}

// followDiff reads a task's diff, and again when it is stale. That has git read a
// whole workspace, so it rests ten times as long as it took.
func (f *feed) followDiff(ctx context.Context, board *engine.Board, task string, out *view.Stream, stale <-chan struct{}) {
	for pause := passingThrough; rest(ctx, pause); {
		began := time.Now()
		lines := diffLines(board, task, out)
		f.postOn(ctx, func(n *news) { n.diff = lines })
		due := time.Now().Add(max(time.Second, 10*time.Since(began)))
		select {
		case <-stale:
		case <-ctx.Done():
		}
		pause = time.Until(due)
	}
}

func diffLines(board *engine.Board, task string, out *view.Stream) []string {
	var patch head
	var drawn strings.Builder
	_, err := board.Diff(&patch, task)
	_ = view.BriefPatch(out.Through(&drawn), string(patch.kept)) // into memory
	switch {
	case err != nil:
		drawn.WriteString(out.Paint(view.Red, text.Clean(err.Error())))
	case patch.cut:
		drawn.WriteString(out.Paint(view.Yellow, "This is only the start. For all of it: ralph diff "+text.Line(task, 0)))
	case len(patch.kept) == 0:
		drawn.WriteString(out.Paint(view.Dim, "No changes."))
	}
	return splitStyled(drawn.String())
}

// head is a writer that keeps as much as a scroll holds.
type head struct {
	kept []byte
	cut  bool
}

func (h *head) Write(p []byte) (int, error) {
	n := min(len(p), scrollSize-len(h.kept))
	h.kept, h.cut = append(h.kept, p[:n]...), h.cut || n < len(p)
	return len(p), nil
}

// rest waits, and reports whether ctx has lasted.
func rest(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
