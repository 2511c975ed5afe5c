package status

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/work"
)

// spansKept bounds a timeline. The oldest spans go first.
const spansKept = 20_000

// Span is one turn, review, run of the commit hooks or run of the checks.
type Span struct {
	Task  string        `json:"task"`
	Step  work.StepKind `json:"step"`
	ID    string        `json:"id"` // as in the task's log entries
	Run   string        `json:"run"`
	Agent string        `json:"agent,omitempty"`
	Start time.Time     `json:"start"`
	End   time.Time     `json:"end,omitzero"` // zero while it goes on
	// Verdict is how a turn ended, or else "passed", "failed", "unreadable" or "interrupted".
	Verdict string   `json:"verdict,omitempty"`
	Cost    *float64 `json:"cost_usd"`
	Tokens  int64    `json:"tokens"`
}

// Passed is the verdict of a check or a review that found no fault.
const Passed = "passed"

// timeline is the fold of a scope's events, with when they happened.
type timeline struct {
	state   *core.State
	seq     int64
	latest  time.Time            // the last run's last sign of life
	started time.Time            // the current or last run
	touched map[string]time.Time // when each task last had an event
	open    map[string]Span      // by task
	closed  []Span
	builds  []BuildSummary
}

func newTimeline() timeline {
	return timeline{state: core.New(), touched: map[string]time.Time{}, open: map[string]Span{}}
}

// keptTimeline lets each reading start where the last one ended.
type keptTimeline struct {
	sync.Mutex
	timeline
}

// timeline returns the scope's timeline as of now, for the caller to keep.
func (v *View) timeline() (timeline, error) {
	found, _ := v.timelines.LoadOrStore(v.Scope, &keptTimeline{timeline: newTimeline()})
	kept := found.(*keptTimeline)
	kept.Lock()
	defer kept.Unlock()
	if err := v.Journal.Since(string(v.Scope), kept.seq, kept.take); err != nil {
		return timeline{}, err
	}
	t := kept.timeline
	t.state, t.touched, t.open = t.state.Clone(), maps.Clone(t.touched), maps.Clone(t.open)
	t.closed, t.builds = slices.Clone(t.closed), slices.Clone(t.builds)
	return t, nil
}

func (t *timeline) take(r journal.Record) {
	t.seq = r.Seq
	t.state.Apply(r.Event)
	t.tally(r)
	task := core.TaskOf(r.Event)
	switch e := r.Event.(type) {
	case core.RunStarted:
		t.closeCutShort()
		t.started = r.Time
	case core.RunEnded:
		t.closeCutShort()
	case core.Began:
		if e.ID != "" && e.Kind != work.StepOpen {
			t.open[task] = Span{Task: task, Step: e.Kind, ID: e.ID, Run: t.state.Run.ID, Agent: e.Agent, Start: r.Time}
		}
	default:
		if span, ok := t.open[task]; ok && core.EndsStep(e) {
			t.close(span, r.Time, e)
		}
	}
	// RunEnded does not count: after a crash it is the next command that writes it.
	if t.state.Live() {
		t.latest = r.Time
	}
	if task != "" {
		t.touched[task] = r.Time
	}
}

// endRun is for a run that has died, and so has left no event to say that it is over.
func (t *timeline) endRun() {
	t.state.Apply(core.RunEnded{})
	t.closeCutShort()
}

// closeCutShort ends the spans that died with their run.
func (t *timeline) closeCutShort() {
	for _, task := range slices.Sorted(maps.Keys(t.open)) {
		if t.state.Tasks[task].Step == nil {
			t.close(t.open[task], t.latest, nil)
		}
	}
}

func (t *timeline) close(span Span, at time.Time, ending core.Event) {
	var usage work.Usage
	span.End, span.Verdict = at, string(work.Interrupted)
	switch e := ending.(type) {
	case core.TurnEnded:
		span.Verdict, usage = string(e.Ending), e.Usage
	case core.VerdictGiven:
		turn := cmp.Or(e.Verdict.Turn, &work.Outcome{Ending: work.Finished})
		usage = turn.Usage
		switch {
		case turn.Ending != work.Finished:
			span.Verdict = string(turn.Ending)
		case e.Verdict.Failure != nil:
			span.Verdict = string(core.Failed)
		case e.Verdict.Unread:
			span.Verdict = "unreadable"
		default:
			span.Verdict = Passed
		}
	case core.StepAbandoned:
		if e.Error != "" {
			span.Verdict = string(core.Failed)
		}
	}
	span.Cost, span.Tokens = usage.Cost, usage.Input+usage.Output
	delete(t.open, span.Task)
	t.closed = append(t.closed[max(0, len(t.closed)+1-spansKept):], span)
}

// spans returns them all, by their start.
func (t *timeline) spans() []Span {
	spans := append([]Span{}, t.closed...)
	for _, task := range slices.Sorted(maps.Keys(t.open)) {
		spans = append(spans, t.open[task])
	}
	slices.SortStableFunc(spans, func(a, b Span) int { return a.Start.Compare(b.Start) })
	return spans
}
