package status

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/project"
	"ralph/internal/work"
)

// BuildSummary is one build of a plan, with what was done by hand until the next.
type BuildSummary struct {
	ID      string    `json:"id"` // as replay takes it
	Plan    string    `json:"plan"`
	Branch  string    `json:"branch"`
	Started time.Time `json:"started"`
	Elapsed float64   `json:"elapsed_seconds"` // while ralph ran
	Running bool      `json:"running"`
	Crashed bool      `json:"crashed"`        // its process died
	Stop    string    `json:"stop,omitempty"` // why it ended early
	Turns   int       `json:"turns"`
	Landed  int       `json:"landed"`
	Counts  Counts    `json:"counts"` // of the plan, at its end
	Cost    *float64  `json:"cost_usd"`
	Tokens  int64     `json:"tokens"`
	Outcome string    `json:"outcome"` // running, crashed, finished, failed, stopped or unfinished

	runs []string // its own, and then those by hand
	last time.Time
}

// tally counts an event towards its build, once the state has taken it.
func (t *timeline) tally(r journal.Record) {
	started, starts := r.Event.(core.RunStarted)
	if starts && (len(t.builds) == 0 || !started.Rules.Passive) {
		t.builds = append(t.builds, BuildSummary{ID: started.ID, Branch: started.Branch, Started: r.Time})
	}
	if len(t.builds) == 0 {
		return
	}
	b := &t.builds[len(t.builds)-1]
	var spent work.Usage
	switch e := r.Event.(type) {
	case core.RunStarted:
		b.runs = append(slices.Clone(b.runs), e.ID) // a copy of the timeline may share it
		b.Running, b.last = true, r.Time
	case core.RunEnded:
		b.Running, b.Counts = false, CountTasks(t.state)
		for _, cut := range e.Cut {
			spent = spent.Plus(cut.Usage)
		}
		for task := range t.open { // a run that ends by itself sees its steps out
			b.Crashed = b.Crashed || t.state.Tasks[task].Step == nil
		}
	case core.Began:
		if e.Kind == work.StepTurn {
			b.Turns++
		}
	case core.TurnEnded:
		spent = e.Usage
	case core.Talked:
		spent = e.Usage
	case core.VerdictGiven:
		spent = cmp.Or(e.Verdict.Turn, &work.Outcome{}).Usage
	case core.Landed:
		if t.state.Tasks[e.Task].Mark == work.Done { // not an undo
			b.Landed++
		}
	}
	b.Cost = sumCosts(b.Cost, spent.Cost)
	b.Tokens += spent.Input + spent.Output
	if !b.Running {
		return
	}
	b.Elapsed += r.Time.Sub(b.last).Seconds()
	b.last = r.Time
	if stop := t.state.Run.Stop; stop != nil && len(b.runs) == 1 {
		b.Stop = stop.Reason
	}
}

// settle completes a view's builds, once the state says whether the last is alive.
func (t *timeline) settle(v *View) {
	for i := range t.builds {
		b := &t.builds[i]
		b.Plan = v.Path
		isLast := i == len(t.builds)-1
		if b.Running && isLast {
			b.Counts = CountTasks(t.state)
		}
		if b.Running && (!isLast || !t.state.Live()) {
			b.Running, b.Crashed = false, true
		}
		switch {
		case b.Running:
			b.Outcome = "running"
			b.Elapsed += time.Since(b.last).Seconds()
		case b.Crashed:
			b.Outcome = "crashed"
		case b.Counts.Finished():
			b.Outcome = "finished"
		case b.Counts.Failed > 0:
			b.Outcome = "failed"
		case b.Stop != "":
			b.Outcome = "stopped"
		default:
			b.Outcome = "unfinished"
		}
	}
}

// settled returns a view's timeline, with its builds complete.
func settled(v *View) (timeline, error) {
	owned := v.Running()
	t, err := v.timeline()
	if err != nil {
		return t, err
	}
	if t.state.Live() && !owned && !v.Running() {
		t.endRun()
	}
	t.settle(v)
	return t, nil
}

// eachBuilt visits the timeline of every plan and loop that has been built here.
func (p *Reader) eachBuilt(visit func(timeline)) error {
	scopes, err := p.Scopes()
	for _, s := range scopes {
		if !p.IsBuild(s) && p.KindOf(s) != project.IssueKind {
			continue
		}
		t, err := settled(p.Of(s))
		if err != nil {
			return err
		}
		visit(t)
	}
	return err
}

// Builds lists the checkout's builds, the latest first.
func (p *Reader) Builds() ([]BuildSummary, error) {
	all := []BuildSummary{}
	err := p.eachBuilt(func(t timeline) { all = append(all, t.builds...) })
	slices.SortStableFunc(all, func(a, b BuildSummary) int { return b.Started.Compare(a.Started) })
	return all, err
}

// BuildRecord is where a build's time and money went.
type BuildRecord struct {
	BuildSummary
	Spans  []Span            `json:"spans"`
	Titles map[string]string `json:"titles"` // by task

	At       time.Time        `json:"at"` // when the spans were summed
	InTurns  Spent            `json:"in_turns"`
	InChecks Spent            `json:"in_checks"` // and in reviews and commit hooks
	ByTask   map[string]Spent `json:"by_task"`
}

// Spent is the sum of some spans.
type Spent struct {
	Spans   int      `json:"spans"`
	Failed  int      `json:"failed"`
	Going   int      `json:"going"` // have yet to end
	Seconds float64  `json:"seconds"`
	Cost    *float64 `json:"cost_usd"`
}

func (s Spent) plus(span Span, now time.Time) Spent {
	s.Spans++
	if span.End.IsZero() {
		s.Going++
		span.End = now
	} else if span.Verdict == string(core.Failed) {
		s.Failed++
	}
	s.Seconds += max(0, span.End.Sub(span.Start).Seconds())
	s.Cost = sumCosts(s.Cost, span.Cost)
	return s
}

// sumCosts is nil only if neither is known.
func sumCosts(a, b *float64) *float64 { return work.Usage{Cost: a}.Plus(work.Usage{Cost: b}).Cost }

// record gathers and sums the spans of one of its builds.
func (t *timeline) record(b BuildSummary, now time.Time) BuildRecord {
	r := BuildRecord{BuildSummary: b, Spans: []Span{}, Titles: map[string]string{}, At: now, ByTask: map[string]Spent{}}
	for _, span := range t.spans() {
		if !slices.Contains(b.runs, span.Run) {
			continue
		}
		r.Spans = append(r.Spans, span)
		r.Titles[span.Task] = t.state.Tasks[span.Task].Title
		r.ByTask[span.Task] = r.ByTask[span.Task].plus(span, now)
		if span.Step == work.StepTurn {
			r.InTurns = r.InTurns.plus(span, now)
		} else {
			r.InChecks = r.InChecks.plus(span, now)
		}
	}
	return r
}

// BuildRecord returns the build that a run was part of.
func (p *Reader) BuildRecord(run string) (record BuildRecord, err error) {
	err = p.eachBuilt(func(t timeline) {
		at := slices.IndexFunc(t.builds, func(b BuildSummary) bool { return slices.Contains(b.runs, run) })
		if at >= 0 {
			record = t.record(t.builds[at], time.Now())
		}
	})
	if err == nil && record.ID == "" {
		err = fmt.Errorf("there is no run %q", run)
	}
	return record, err
}
