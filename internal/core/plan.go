package core

import (
	"slices"

	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// Planned is a change to the source's tasks: only what differs, so that the
// journal does not grow with the square of a plan's size.
type Planned struct {
	Specs []work.Spec `json:"specs,omitempty"`
	Order []string    `json:"order,omitempty"` // nil: as before
	// Exact makes a task that says anything else another task. Only format 1 lacks it.
	Exact bool `json:"exact,omitempty"`
	// Formerly has the old id of each task that is reworded or renumbered. It keeps only what it was told.
	Formerly map[string]string `json:"formerly,omitempty"`
	// Earlier has those of the new tasks that were begun in another scope.
	Earlier map[string]*work.Record `json:"earlier,omitempty"`
}

// Replan returns the event that brings the state in line with a source, if one is needed.
func (s *State) Replan(defs []work.Definition) (Planned, bool) {
	change := Planned{Exact: true, Earlier: map[string]*work.Record{}}
	order := make([]string, len(defs))
	for i, def := range defs {
		spec, t := def.Spec, s.Tasks[def.ID]
		if t == nil && def.Earlier != nil {
			change.Earlier[def.ID] = def.Earlier
		}
		if spec.Mark == "" {
			if spec.Mark = work.Open; t != nil && t.Mark != work.Removed {
				spec.Mark = t.Mark
			}
		}
		if order[i] = spec.ID; t == nil || !t.Equal(spec) {
			spec.Described = work.DigestOfBody(def.Body)
			change.Specs = append(change.Specs, spec)
		}
	}
	if !slices.Equal(order, s.Order) {
		change.Order = order
	}
	change.Formerly = s.History().Formerly(defs, change.Specs)
	return change, change.Specs != nil || change.Order != nil
}

func (e Planned) apply(s *State) {
	told := map[string][]string{}
	for _, spec := range e.Specs {
		if was := s.Tasks[e.Formerly[spec.ID]]; was != nil {
			told[spec.ID] = phase.RemarksFor(was, spec)
		}
	}
	for _, spec := range e.Specs {
		if record := e.Earlier[spec.ID]; record != nil {
			t := record.Restore()
			s.Tasks[t.ID], s.Usage, s.Reviews = t, s.Usage.Plus(t.Usage), s.Reviews.Plus(t.Reviews)
		}
		if e.respecify(s, spec); told[spec.ID] != nil {
			s.Tasks[spec.ID].Remarks = told[spec.ID]
		}
	}
	if e.Order == nil {
		return
	}
	listed := make(map[string]bool, len(e.Order))
	for _, id := range e.Order {
		listed[id] = true
	}
	for _, id := range s.Order {
		if spec := s.Tasks[id].Spec; !listed[id] {
			spec.Mark = work.Removed
			e.respecify(s, spec)
		}
	}
	s.Order = slices.Clone(e.Order)
}

func (e Planned) respecify(s *State, spec work.Spec) {
	switch t := s.Task(spec.ID); {
	case t.Task == nil:
		s.Tasks[spec.ID] = &work.Task{Spec: spec, Progress: phase.Untouched(spec)}
	case t.Successor == nil && (e.Exact && isSame(t, spec) || !e.Exact && wasTakenForSame(t, spec)):
		if update(t, spec); t.NeedsItsParts() {
			t.Split.Unseen = nil
		}
		for _, try := range t.OpenTries() {
			update(try, t.TrySpec(try.ID, work.Author{Agent: try.Agent, Model: try.Model}))
		}
		settleTries(t)
	default:
		// People rewrite a plan for the next feature and start again from T1. The
		// new T1 must inherit nothing, so the old one is closed as if it had been removed.
		if t.Mark == work.Open {
			closeOut(t)
		}
		if t.Successor == nil || !t.Successor.Says(spec) {
			t.Remarks = nil
		}
		t.Mark, t.Successor = work.Removed, &spec
		succeed(t)
	}
}

// isSame reports whether spec says what the task does. No likeness is enough:
// "version 1" and "version 2" are nearer than a typo and its correction.
func isSame(t Task, spec work.Spec) bool {
	unknown := t.Digest == ""                                // format 1 kept only the title
	settled := t.Mark == work.Done && spec.Mark == work.Done // trackers add to a task as they close it
	return t.Title == spec.Title && (t.Digest == spec.Digest || unknown || settled)
}

// succeed puts a successor in the task's place, once its steps have ended and its workspace is saved.
func succeed(t Task) {
	if next := t.Successor; next != nil && t.Step == nil && t.Workspace == nil {
		if t.Ref != "" {
			t.Abandoned = append(slices.Clone(t.Abandoned), t.Ref)
		}
		t.Spec, t.Progress, t.Usage, t.Successor = *next, phase.Untouched(*next), work.Usage{}, nil
		t.Reviews, t.Wasted, t.Inherited, t.State.ranked = work.Usage{}, 0, true, nil
	}
}

// update follows a change to a task's mark or settings.
func update(t Task, spec work.Spec) {
	defer func() { t.Spec = spec }()
	if spec.Mark != work.Open && t.Mark == work.Open {
		closeOut(t)
	}
	switch {
	case t.Doing() == work.StepLand: // the plan may show either side of it
		return
	case spec.Mark == work.Open && (t.Commit() != "" || t.Undoing()):
		t.Progress = phase.Untouched(spec)
	case spec.Mark == work.Open && t.Mark != work.Open: // a person wants it after all
		phase.Revive(t.Task)
		t.Forgiven = t.Attempts
		phase.SetJudging(t.Task, t.Judging() || spec.Checkpoint && t.Turn == nil)
	case spec.Mark != work.Done:
		phase.KeepDone(t.Task)
	}
	if spec.Checkpoint != t.Checkpoint && t.Turn == nil && t.Work == nil {
		phase.SetJudging(t.Task, spec.Checkpoint && spec.Mark == work.Open)
	}
	if !slices.Equal(spec.Verify, t.Verify) {
		t.Verdicts.Tested, t.Candidate = work.Passed{}, nil
	}
	if spec.Allowed != t.Allowed {
		t.Verdicts.Shown, t.Verdicts.Proof, t.Candidate = nil, nil, nil
	}
}
