package core

import (
	"slices"
	"strings"
	"testing"

	"ralph/internal/work"
)

// hardness holds escalation, tries and splits against their rules, and counts what the seeds reach.
type hardness struct{ escalated, picked, pickedFailure, triesKilled, splitsKilled, splitsRefused, joined int }

// The world's own rules hold too: no task lands twice or unchecked, and no turn starts past a cap.
func TestHardTasksKeepTheRulesThroughKills(t *testing.T) {
	seen := &hardness{}
	for seed := range seeds(400) {
		w := newWorld(t, seed)
		w.hard, w.rules.BestOf, w.rules.Model = seen, 1+w.rand.IntN(3), "small"
		w.rules.Escalate = []work.Author{{Agent: "main", Model: "big"}, {Agent: "strong"}}[:w.rand.IntN(3)]
		w.abuseAndFinish()
		for _, task := range w.state.Tasks {
			w.require(!task.IsTry() || task.Mark == work.Skipped && task.Workspace == nil && !w.onBranch[task.ID],
				"%s outlives its task", task.ID)
		}
		w.requireTriesKeptTheirWork()
	}
	t.Logf("%+v", *seen)
	rarest := min(seen.escalated, seen.picked, seen.pickedFailure,
		seen.triesKilled, seen.splitsKilled, seen.splitsRefused, seen.joined)
	if rarest == 0 {
		t.Errorf("the seeds miss a case: %+v", *seen)
	}
}

func (w *world) requireTriesKeptTheirWork() {
	for _, e := range w.journal {
		if saved, ok := e.(Collected); ok && saved.Work != nil {
			t := w.state.Tasks[saved.Task]
			w.require(!t.IsTry() || t.Ref != "" && (t.Work != nil || t.ReadOnly), "%s has lost its work", t.ID)
		}
	}
}

// splittable returns the place in the plan of a task that could take parts, or -1.
func (w *world) splittable(t *work.Task) int {
	at := slices.IndexFunc(w.plan, func(s work.Spec) bool { return s.ID == t.OwnID() })
	whole := w.plan[at]
	again := slices.ContainsFunc(w.plan, func(s work.Spec) bool { return s.ID == whole.ID+".1" })
	if again || whole.Mark != work.Open || whole.Title != t.Title || whole.ReadOnly || strings.Count(whole.ID, ".") > 1 {
		return -1
	}
	return at
}

// writeParts edits the plan as the engine would, once the journal has a split.
func (w *world) writeParts() {
	for _, id := range w.state.Order {
		t := w.state.Tasks[id]
		if t.Split.Unseen == nil || t.Mark != work.Open {
			continue
		}
		at := w.splittable(t)
		if at < 0 || w.mishap(10) {
			w.hard.splitsRefused++
			w.record(SplitRefused{On{id}, "whole?"})
			continue
		}
		for n, part := range t.Split.Parts {
			spec := work.Spec{ID: part, Mark: work.Open, Needs: w.plan[at+n].Needs, Gate: t.Gate}
			w.plan[at+n].Needs = []string{part}
			w.plan = slices.Insert(w.plan, at+n, spec)
		}
		w.look()
	}
}

// before is given each event, with the state that it is about to change.
func (h *hardness) before(w *world, event Event) {
	if h == nil {
		return
	}
	s := w.state
	switch t := s.Tasks[TaskOf(event)]; e := event.(type) {
	case RunStarted:
		for _, t := range s.Tasks {
			if t.IsTry() && t.Step != nil {
				h.triesKilled++
			} else if t.Split.Unseen != nil {
				h.splitsKilled++
			}
		}
	case Began:
		w.require(e.Kind != work.StepLand || !t.IsTry(), "%s is a try, and would land", t.ID)
		w.require(!t.Tries.Running, "%s has a step beside its tries", t.ID)
		if e.Kind == work.StepTurn {
			h.allowAuthor(w, t, work.Author{Agent: e.Agent, Model: e.Model})
		}
	case TriesBegan:
		w.require(len(e.Authors) == w.rules.BestOf && t.Turn == nil, "%s has the wrong tries", t.ID)
	case Picked:
		best := s.Tasks[e.Ranked[0]]
		if h.picked++; best.Failed() {
			h.pickedFailure++
		}
		proven := func(t *work.Task) bool {
			return t.Approval() == work.Due && len(t.Verdicts.Shown) == 0 &&
				t.Work != nil && w.proofs[t.Judged()].Evidence == work.Proven
		}
		w.require(len(e.Ranked) == len(t.Tries.IDs), "%s drops a try", t.ID)
		for _, id := range e.Ranked {
			try := s.Tasks[id]
			w.require(try.Step == nil && !try.Workspace.Is(work.Unsaved), "%s is ranked before it is over", id)
			w.require(try.Approval() != work.Due || best.Approval() == work.Due,
				"%s has passed, and loses to one that has not", id)
			w.require(!proven(try) || proven(best), "%s is proven, and loses to one that is not", id)
		}
	case Joined:
		h.joined++
		for _, part := range t.Split.Parts {
			w.require(s.Tasks[part].Mark == work.Done, "%s is judged without %s", t.ID, part)
		}
	}
}

func (h *hardness) allowAuthor(w *world, t *work.Task, got work.Author) {
	ladder := append([]work.Author{{Agent: "main", Model: "small"}}, w.rules.Escalate...)
	want := ladder[min(t.Attempts, len(ladder)-1)]
	if t.IsTry() {
		w.require(t.Attempts == t.Forgiven, "%s gets a second attempt unasked", t.ID)
		want = work.Author{Agent: t.Agent, Model: t.Model}
	} else if got != ladder[0] && got == want {
		h.escalated++
	}
	excused := !w.state.Pauses.Available(want.Agent) ||
		t.Repeats.Agents != nil && t.Attempts >= len(ladder) ||
		t.Repeats.Agents != nil && (t.Attempts == 0 || t.IsTry())
	w.require(got == want || excused, "%s goes to %s after %d attempts, not to %s", t.ID, got, t.Attempts, want)
	w.require(t.Split.Unseen == nil, "%s has a turn before the run has seen its parts", t.ID)
}
