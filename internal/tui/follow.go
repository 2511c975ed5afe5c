package tui

import (
	"context"
	"slices"
	"strings"
	"time"

	"ralph/internal/git"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/wake"
	"ralph/internal/work"
)

// followPlan reads the plan at each change, and now and then while agents are at
// work, for their latest doings. However large the plan, it rests four times as long as it reads.
func (f *feed) followPlan(ctx context.Context, view *status.View, open func() (*status.View, error)) {
	if first := view; open == nil {
		open = func() (*status.View, error) { return first, nil }
	}
	var again <-chan time.Time
	for views := status.Track(ctx, view, open); ; {
		select {
		case view = <-views:
		case <-again:
		}
		if ctx.Err() != nil {
			return
		}
		began := time.Now()
		o, err := view.Overview()
		f.post(func(n *news) { n.reading = &reading{view, o, err} })
		if again = nil; o.Running && slices.ContainsFunc(o.Tasks, busy) {
			again = time.After(2 * time.Second)
		}
		_ = wake.Sleep(ctx, min(4*time.Since(began), 2*time.Second))
	}
}

// passingThrough is how long a task must stay chosen before its files are read.
const passingThrough = 40 * time.Millisecond

func (f *feed) followLog(ctx context.Context, view *status.View, task string, out *render.Stream) {
	if wake.Sleep(ctx, passingThrough) != nil {
		return
	}
	checks := "" // the id of their latest run
	err := view.Tail(ctx, task, func(e status.LogEntry) {
		if e.Prompt != "" || ctx.Err() != nil {
			return
		}
		begins := e.Step == work.StepTest || e.Step == work.StepAmend
		if begins {
			checks = e.ID
		}
		e.Output = text.Tail(e.Output, scrollSize)
		var drawn strings.Builder
		render.LogEntry(out.Through(&drawn), task, e)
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
	f.postOn(ctx, func(n *news) { n.log.add(splitStyled(out.Paint(render.Red, text.Clean(err.Error())))) })
}

// followDiff reads a task's diff, and again when it is stale. That has git read a
// whole workspace, so it rests ten times as long as it took.
func (f *feed) followDiff(
	ctx context.Context, view *status.View, task string, out *render.Stream, stale <-chan struct{},
) {
	for pause := passingThrough; wake.Sleep(ctx, pause) == nil; {
		began := time.Now()
		lines, version := diffLines(view, task, out)
		f.postOn(ctx, func(n *news) { n.diff, n.version = lines, version })
		due := time.Now().Add(max(time.Second, 10*time.Since(began)))
		select {
		case <-stale:
		case <-ctx.Done():
		}
		pause = time.Until(due)
	}
}

func diffLines(view *status.View, task string, out *render.Stream) (lines []string, version string) {
	patch := text.HeadWriter{Limit: scrollSize}
	var drawn strings.Builder
	change, err := view.Change(task)
	var files []git.FileStat
	if err == nil {
		files, err = change.Files()
	}
	if err == nil {
		err = change.Patch(&patch)
	}
	if len(files) > 1 { // one file's heading says as much
		render.Stats(out.Through(&drawn), files)
		drawn.WriteString("\n")
	}
	if err == nil {
		version = change.Version
	}
	_ = render.BriefPatch(out.Through(&drawn), string(patch.Kept)) // into memory
	switch {
	case err != nil:
		drawn.WriteString(out.Paint(render.Red, text.Clean(err.Error())))
	case patch.Cut:
		drawn.WriteString(out.Paint(render.Yellow, "This is only the start. For all of it: ralph diff "+text.Line(task, 0)))
	case len(patch.Kept) == 0:
		drawn.WriteString(out.Paint(render.Dim, "No changes."))
	}
	return splitStyled(drawn.String()), version
}
